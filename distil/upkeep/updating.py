"""Bring a space up to date with its corpus, and say which entries changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from wordstill.db.connection import Connection, Row, column
from wordstill.db.corpora import corpus_named
from wordstill.db.drafts import claim_spaces
from wordstill.db.errors import InputError
from wordstill.db.lineage import IMPORT, Input, StoredRecipe
from wordstill.db.spaces import Space, current_thesaurus, find_space, space_or_none, words_in
from wordstill.db.store import Store
from wordstill.distil.build import build
from wordstill.distil.planning.plan import Search, plan
from wordstill.distil.planning.printing import choices_of, recipe_file_of
from wordstill.distil.steps.corpus_step import CorpusStep
from wordstill.distil.steps.registry import step_of
from wordstill.distil.steps.run import Run
from wordstill.distil.vocabulary.words import default_size, resolve_vocabulary
from wordstill.ingest.corpus.index import recount_corpora

NEIGHBOURS_COMPARED = 10


@dataclass(frozen=True)
class UpdateReport:
    """What an update did. `changes` has word, change (added, removed or changed), gained and lost."""

    space: str
    built: bool
    words: int
    encoded: int
    changes: list[Row]
    cosine_to_earlier: float | None  # The mean, over a sample of the words. None if nothing was built.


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
    run = Run(store, replace=True, device=device, precision=precision, reuse=not fresh, fresh=fresh)
    with claim_with_inputs(store.connection, space) as earlier:
        name, before = earlier.name, _entries(earlier)
        run.earlier_phrases = frozenset(() if fresh or top else before)
        if top and any(step.corpus and "words" in step.settings for step in earlier.recipe.steps()):
            raise InputError(f"The words of {name} follow a list, so --top does not apply. Use `distil add`.")
        recount_corpora(store.connection, [step.corpus for step in earlier.recipe.steps() if step.corpus])
        planned: dict[str, StoredRecipe] = {}
        _next_recipe(run, earlier, Input(name, earlier.recipe), planned)
        nodes = plan(run, recipe_file_of(earlier, planned), {"top": top}, name)
        report = build(run, [replace(node, search=Search.AS_BEFORE) for node in nodes])
        changes = _changes(before, _entries(find_space(store.connection, name)))
    return UpdateReport(name, report.built, report.words, report.encoded, changes, run.cosine_to_earlier)


@contextmanager
def claim_with_inputs(connection: Connection, name: str | None) -> Iterator[Space]:
    """Yield a space, and be the only writer of it and of all that it was made from."""
    space = find_space(connection, name)
    inputs = [one.name for step in space.recipe.steps() for one in step.inputs]
    with claim_spaces(connection, {space.name, *inputs}):
        yield find_space(connection, space.name)


def _next_recipe(run: Run, result: Space, recorded: Input, planned: dict[str, StoredRecipe]) -> StoredRecipe:
    """Return the recipe that an update runs for the result or for one of its inputs.

    An input that has only been updated or added to is followed: it keeps those changes, and enters `planned`.
    One that has since been given other settings is left alone, and is built again as it was recorded.
    """
    space = space_or_none(run.connection, recorded.name)
    followed = space if space and _fixed_settings(space.recipe) == _fixed_settings(recorded.recipe) else None
    recipe = (followed or recorded).recipe
    inputs = tuple(Input(one.name, _next_recipe(run, result, one, planned)) for one in recipe.inputs)
    recipe = replace(recipe, inputs=inputs) if inputs else _follow_corpus(run, recipe, followed or result)
    if followed:
        planned[recorded.name] = recipe
    return recipe


def _follow_corpus(run: Run, recipe: StoredRecipe, owner: Space) -> StoredRecipe:
    """Let a vocabulary of the default size grow, and drop included words that have left the corpus."""
    corpus = corpus_named(run.connection, recipe.corpus or "")
    if corpus is None or not isinstance(step := step_of(recipe), CorpusStep):
        return recipe
    settings = dict(recipe.settings)
    if owner.corpus_words and step.top == default_size(owner.corpus_words):
        del settings["top"]
    if step.include:  # A name that was added must not outlive the erasure of its documents.
        listed = (
            "SELECT word FROM wordstill.space_word WHERE space_id = %s AND frequency > 0 AND word = ANY (%s)"
        )
        mentioned = column(run.connection, listed, [owner.id, step.include])
        gone = resolve_vocabulary(run.connection, corpus, mentioned, step.matching(run, corpus)).absent
        settings["include"] = [word for word in step.include if word not in gone]
    return replace(recipe, settings=settings)


def _fixed_settings(recipe: StoredRecipe) -> object:
    """Return the part of a recipe that neither an update nor an added word changes."""
    choices = {} if recipe.kind == IMPORT else choices_of(recipe)
    own = {key: value for key, value in choices.items() if key not in ("top", "include")}
    return recipe.kind, recipe.method, own, [(name, _fixed_settings(one)) for name, one in recipe.inputs]


def _entries(space: Space) -> dict[str, list[str]]:
    """Return each word's nearest neighbours, most frequent word first. Without a thesaurus they are empty."""
    connection, thesaurus = space.connection, current_thesaurus(space.connection, space.id)
    entries = "SELECT word, neighbours[:%s] FROM wordstill.thesaurus_entry WHERE build_id = %s"
    nearest = dict(connection.execute(entries, [NEIGHBOURS_COMPARED, thesaurus]).fetchall())
    return {word: nearest.get(word, []) for word in words_in(connection, space.name)}


def _changes(before: dict[str, list[str]], after: dict[str, list[str]]) -> list[Row]:
    """List the entries that differ, the greatest changes first."""
    rows = []
    for word in after | before:
        old, new = before.get(word, []), after.get(word, [])
        change = "added" if word not in before else "removed" if word not in after else "changed"
        gained = [other for other in new if other not in old]
        lost = [other for other in old if other not in new]
        if gained or lost or change != "changed":
            rows.append({"word": word, "change": change, "gained": gained, "lost": lost})
    return sorted(
        rows, key=lambda row: (["added", "removed", "changed"].index(str(row["change"])), -len(row["gained"]))
    )
