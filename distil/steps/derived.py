"""What every step does round its method: hold its inputs still, skip finished work, and publish."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from wordstill.db import locks
from wordstill.db.connection import Connection, scalar
from wordstill.db.corpora import LONGEST_NAME
from wordstill.db.errors import InputError
from wordstill.db.spaces import Draft, Space, claim_name, draft_space, find_space
from wordstill.db.store import Store
from wordstill.db.vectors import Vectors, write_vectors
from wordstill.distil.outputs import Output, Role
from wordstill.distil.steps.settings import GENERALISING, Settings

# Fills a draft from its parents, and returns its dimensions: None for a thesaurus alone.
Fill = Callable[[Store, Draft, Sequence[Space], Settings], int | None]

# The default recipe ends in `ground`, and programs read these from the recipe of a plain run.
SHOWN_OF_FIRST_INPUT = (
    "corpus",
    "corpus_revision",
    "top",
    "strategy",
    "params",
    "n",
    "seed",
    "model",
    "model_revision",
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StepReport:
    """`built` is false if the space had this recipe already."""

    space: str
    built: bool
    words: int


def name_after(inputs: Sequence[str], method: str) -> str:
    return f"{'+'.join(inputs)}-{method}"[-LONGEST_NAME:]


def with_parents(settings: Settings, parents: Sequence[tuple[str, Settings]]) -> Settings:
    """A recipe holds those of its parents whole, so that it outlives them. They must suit the step."""
    name, recipe = parents[0]
    if settings["method"] in GENERALISING and "encoding" not in recipe and recipe.get("step") != "fuse":
        raise InputError(
            f"{settings['method']} moves token vectors, and {name} is not pooled from any. "
            f"Name a space that is{_pooled_ancestor(recipe)}, or choose another --method."
        )
    for name, recipe in {"refine": parents[:1], "combine": parents}.get(settings["step"], []):
        if recipe.get("step") == "fuse":
            raise InputError(f"{name} is a fused thesaurus, and has no vectors. Use one of its inputs.")
    shown = {key: value for key, value in parents[0][1].items() if key in SHOWN_OF_FIRST_INPUT}
    return (
        (shown if settings["method"] == "ground" else {})
        | settings
        | {"from": [{"space": name, "recipe": recipe} for name, recipe in parents]}
    )


def _pooled_ancestor(recipe: Settings) -> str:
    for parent in recipe.get("from", []):
        if "encoding" in parent["recipe"]:
            return f", such as {parent['space']}"
        if found := _pooled_ancestor(parent["recipe"]):
            return found
    return ""


def derive(
    store: Store,
    name: str,
    parents: Sequence[str],
    settings: Settings,
    fill: Fill,
    role: Role,
    *,
    replace: bool,
) -> StepReport:
    connection = store.connection
    if name in parents:
        raise InputError(f"A step cannot replace its own input, {name}. Give another --name.")
    with holding(connection, name, parents):
        found = [find_space(connection, parent) for parent in parents]
        recipe = with_parents(settings, [(parent.name, parent.recipe) for parent in found])
        output = Output(name, recipe, role)
        built = not output.is_built(connection, replace=replace) or has_new_parents(connection, name, found)
        if built:
            with draft_space(connection, name, recipe) as draft:
                _link(draft, found)
                output.publish(store, draft, fill(store, draft, found, recipe))
        else:
            built = output.complete(store)
    return StepReport(name, built, find_space(connection, name).words)


@contextmanager
def holding(connection: Connection, name: str, parents: Sequence[str]) -> Iterator[None]:
    """Be the only writer of `name`, and keep its parents as they are."""
    with ExitStack() as held:
        for subject in sorted({name, *parents}):  # One order for all writers, so that they cannot deadlock.
            held.enter_context(
                claim_name(connection, name)
                if subject == name
                else locks.hold(connection, f"the space {subject}", shared=True)
            )
        yield


def store_vectors(draft: Draft, vectors: Vectors) -> int:
    """Return their dimensions."""
    dimensions: int = vectors.values.shape[1]
    draft.vectors.create(draft.connection, draft.name, dimensions)
    write_vectors(draft, vectors)
    return dimensions


def has_new_parents(connection: Connection, name: str, parents: Sequence[Space]) -> bool:
    """A parent can be replaced under the same recipe: by `add_space`, or by a strategy of the user's own."""
    linked = "SELECT array_agg(parent_id ORDER BY position) FROM wordstill.space_parent WHERE space_id = %s"
    return bool(scalar(connection, linked, [find_space(connection, name).id]) != [p.id for p in parents])


def _link(draft: Draft, parents: Sequence[Space]) -> None:
    draft.connection.execute(
        """
        WITH linked AS (
            INSERT INTO wordstill.space_parent (space_id, position, parent_id)
            SELECT %(space)s, place - 1, id
            FROM unnest(%(parents)s::integer[]) WITH ORDINALITY AS given (id, place)
            RETURNING position, parent_id
        )
        UPDATE wordstill.space SET (corpus_id, corpus_words) = (
            SELECT corpus_id, corpus_words FROM linked JOIN wordstill.space AS parent ON parent.id = parent_id
            WHERE corpus_id IS NOT NULL ORDER BY position LIMIT 1
        ) WHERE id = %(space)s
        """,
        {"space": draft.id, "parents": [parent.id for parent in parents]},
    )
