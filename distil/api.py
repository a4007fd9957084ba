"""The main job, its cost, and the mentions that it would use."""

import logging
from dataclasses import fields
from typing import Any

from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus, find_corpus, steady_corpus
from wordstill.db.server import requirements
from wordstill.db.spaces import all_spaces, set_default
from wordstill.db.store import Store
from wordstill.distil.job import Job
from wordstill.distil.mentions.selection import Mention, Selector
from wordstill.distil.options import Recipe
from wordstill.distil.planning.grids import first_selection
from wordstill.distil.planning.plan import default_name, make_plan
from wordstill.distil.planning.recipe_file import DEFAULT, for_language, read_chain
from wordstill.distil.pooled import Estimate, RunReport, build_pooled, estimate_pooled
from wordstill.ingest.files.word_lists import read_words as read_words
from wordstill.ingest.words.spelling import require_term

log = logging.getLogger(__name__)


def run(
    store: Store,
    recipe: Recipe | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    device: str = "auto",
    precision: str = "auto",
) -> RunReport:
    """Run the default chain; or one encoding if the recipe has a model, encoding or pooling."""
    from wordstill.distil.planning.running import run_recipe

    recipe = recipe or Recipe()
    if (chained := _name_if_chained(store.connection, recipe, name, replace)) is not None:
        return run_recipe(
            store,
            DEFAULT,
            name=chained,
            replace=replace,
            device=device,
            precision=precision,
            **_changes(recipe),
        )
    report = build_pooled(store, recipe, name, replace, device, precision)
    set_default(store.connection, report.space)
    return report


def estimate(
    store: Store,
    recipe: Recipe | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    device: str = "auto",
    precision: str = "auto",
) -> Estimate:
    """What `run` would do. It selects the mentions and times a sample, but stores no vector and no space."""
    from wordstill.distil.planning.running import estimate_recipe

    recipe = recipe or Recipe()
    if (chained := _name_if_chained(store.connection, recipe, name, replace)) is not None:
        return estimate_recipe(
            store,
            DEFAULT,
            name=chained,
            replace=replace,
            device=device,
            precision=precision,
            **_changes(recipe),
        )
    return estimate_pooled(store, recipe, name, replace, device, precision)


def _name_if_chained(connection: Connection, recipe: Recipe, name: str | None, replace: bool) -> str | None:
    """The result's name if the default chain applies, and None for one encoding."""
    if _is_one_encoding(recipe):
        return None
    corpus = find_corpus(connection, recipe.corpus)
    selector = Selector(corpus, recipe)
    if selector.check(connection):  # Topic vectors are what was asked for.
        return None
    name = default_name(corpus, selector) if name is None else name
    stored = next((space.recipe for space in all_spaces(connection) if space.name == name), {})
    if (
        "encoding" in stored
        and not replace
        and stored == make_plan(connection, corpus, recipe, name).resolved
    ):
        log.info("%s is one encoding, as the default once was. --replace gives it today's default.", name)
        return None
    return name


def _is_one_encoding(recipe: Recipe) -> bool:
    return (recipe.model, recipe.encoding, recipe.pooling) != (None, None, None)


def _changes(recipe: Recipe) -> dict[str, Any]:
    given = {field.name: getattr(recipe, field.name) for field in fields(Recipe)}
    return {key: value for key, value in given.items() if value != getattr(Recipe(), key)}


def _selecting(corpus: Corpus, recipe: Recipe) -> Recipe:
    """The step of a run that selects sentences."""
    if _is_one_encoding(recipe):
        return recipe
    return first_selection(read_chain(for_language(DEFAULT, corpus.language)), _changes(recipe))


def select(store: Store, word: str, recipe: Recipe | None = None) -> list[Row]:
    """The mentions of `word` that a run of `recipe` would encode, best first."""
    recipe, connection = recipe or Recipe(), store.connection
    requirements.check_right_to_write(connection)
    mentions: list[Mention] = []
    with steady_corpus(connection, recipe.corpus) as corpus:
        recipe = _selecting(corpus, recipe)
        selector = Selector(corpus, recipe)
        selector.check(connection)
        term = require_term(connection, corpus, word, selector.matching)

        def keep(_: Connection, batch: list[Mention]) -> None:
            mentions.extend(mention for mention in batch if mention.word == term.text)

        if "token_pool" in selector.preparations or any(
            s.needs_whole_vocabulary for s in selector.strategies
        ):
            job = Job(store, make_plan(connection, corpus, recipe, None), "auto", "auto")
            others = job.plan.terms(connection) if "token_pool" not in selector.preparations else []
            job.select(list({other.text: other for other in [*others, term]}.values()), keep)
        else:
            selector.select(store, [term], keep)
    hidden = ("sentence_id", "sentence_hash")
    return [
        {key: value for key, value in mention._asdict().items() if key not in hidden} for mention in mentions
    ]
