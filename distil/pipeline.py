"""The main job, its cost, and the mentions that it would use."""

from wordstill.db import requirements
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import steady_corpus
from wordstill.db.spaces import set_default
from wordstill.db.store import Store
from wordstill.distil.job import Job
from wordstill.distil.plan import make_plan
from wordstill.distil.pooled import Estimate, RunReport, build_pooled, estimate_pooled
from wordstill.distil.recipe import Recipe
from wordstill.distil.selection import Mention, Selector
from wordstill.ingest.spelling import require_term


def run(
    store: Store,
    recipe: Recipe | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    device: str = "auto",
    precision: str = "auto",
) -> RunReport:
    """Build a space for each encoding, and make the last the default. A rerun resumes an interrupted run."""
    report = build_pooled(store, recipe or Recipe(), name, replace, device, precision)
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
    return estimate_pooled(store, recipe or Recipe(), name, replace, device, precision)


def select(store: Store, word: str, recipe: Recipe | None = None) -> list[Row]:
    """The mentions of `word` that a run of `recipe` would encode, best first."""
    recipe, connection = recipe or Recipe(), store.connection
    requirements.check_right_to_write(connection)
    mentions: list[Mention] = []
    with steady_corpus(connection, recipe.corpus) as corpus:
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
