"""Bring a space up to date with its corpus, and say which entries changed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from wordstill.db import locks
from wordstill.db.connection import Connection, Row
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, current_build, find_space, recipes_within
from wordstill.db.store import Store
from wordstill.distil.outputs import Role
from wordstill.distil.planning.recipe_file import chain_of_space
from wordstill.distil.planning.running import run_chain
from wordstill.distil.upkeep.following import NextRecipes

NEIGHBOURS_COMPARED = 10


@dataclass(frozen=True)
class UpdateReport:
    """`changes` has word, change (added, removed or changed), gained and lost, the greatest first."""

    space: str
    built: bool
    words: int
    encoded: int
    changes: list[Row]


def update(
    store: Store,
    space: str | None = None,
    *,
    top: int | None = None,
    fresh: bool = False,
    device: str = "auto",
    precision: str = "auto",
) -> UpdateReport:
    """Rerun the space's recipe. With `fresh`, no earlier choice is kept, and the result is a new build's."""
    connection = store.connection
    name = find_space(connection, space).name
    with upkeep_of(connection, name):
        earlier = find_space(connection, name)
        planned = NextRecipes(connection, earlier)
        chain, before = chain_of_space(connection, earlier, planned.by_name), _entries(connection, earlier)
        if top and any("words" in step and "corpus" in step for step in recipes_within(earlier.recipe)):
            raise InputError(f"The words of {name} follow a list, so --top does not apply. Use `distil add`.")
        role = Role.AS_BEFORE | (Role.NEW_BUILD if fresh else Role.UNCHANGED_WORDS)
        report = run_chain(store, chain, name, True, device, precision, {"top": top}, role)
        # Or else a chosen size would start to grow when the default one passed through it.
        connection.execute(
            "UPDATE wordstill.space SET corpus_words = NULL WHERE name = ANY (%s::text[])",
            [report.spaces if top else list(planned.of_chosen_size)],
        )
        changes = _changes(before, _entries(connection, find_space(connection, name)))
    return UpdateReport(name, report.built, report.words, report.encoded, changes)


@contextmanager
def upkeep_of(connection: Connection, name: str) -> Iterator[None]:
    """Updates and additions take turns, so that neither starts from a recipe that the other is changing."""
    steps = recipes_within(find_space(connection, name).recipe)
    with ExitStack() as held:
        for subject in sorted(
            {name, *(parent["space"] for step in steps for parent in step.get("from", []))}
        ):
            held.enter_context(locks.hold(connection, f"the upkeep of {subject}"))
        yield


def _entries(connection: Connection, space: Space) -> dict[str, list[str]]:
    """Most frequent first. A space with no thesaurus has empty entries."""
    listed = connection.execute(
        """
        SELECT word, coalesce((
            SELECT neighbours[:%(depth)s] FROM wordstill.thesaurus_entry AS entry
            WHERE entry.word = space_word.word AND build_id = %(build)s
        ), '{}')
        FROM wordstill.space_word WHERE space_id = %(space)s ORDER BY frequency DESC NULLS LAST, word
        """,
        {"space": space.id, "build": current_build(connection, space), "depth": NEIGHBOURS_COMPARED},
    )
    return dict(listed.fetchall())


def _changes(before: dict[str, list[str]], after: dict[str, list[str]]) -> list[Row]:
    rows = []
    for word in after | before:
        old, new = before.get(word, []), after.get(word, [])
        change = "added" if word not in before else "removed" if word not in after else "changed"
        gained, lost = (
            [other for other in new if other not in old],
            [other for other in old if other not in new],
        )
        if gained or lost or change != "changed":
            rows.append({"word": word, "change": change, "gained": gained, "lost": lost})
    return sorted(
        rows, key=lambda row: (["added", "removed", "changed"].index(str(row["change"])), -len(row["gained"]))
    )
