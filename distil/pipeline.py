"""The main job: select, encode, pool, build the thesaurus, publish."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from wordstill.db import bulk
from wordstill.db.connection import Connection
from wordstill.db.corpora import steady_corpus
from wordstill.db.errors import InputError
from wordstill.db.progress import counted, some_of
from wordstill.db.spaces import Draft, claim_name, draft_space, find_space, set_default
from wordstill.db.store import Store
from wordstill.distil.plan import Plan, make_plan
from wordstill.distil.pooling import pool
from wordstill.distil.recipe import Recipe
from wordstill.distil.selection import Mention
from wordstill.distil.thesaurus import DEFAULT_DEPTH, fill_thesaurus
from wordstill.distil.token_vectors import Backlog, TokenVectors
from wordstill.ingest.terms import Term

_SELECTION_COLUMNS = {
    **dict.fromkeys(["sentence_id", "sentence_hash"], "int8"),
    **dict.fromkeys(["space_id", "rank"], "int4"),
    **dict.fromkeys(["span_start", "span_end"], "int2"),
    **dict.fromkeys(["word", "strategy"], "text"),
    "padding": "bool",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunReport:
    """`built` is false if the space already had this recipe, and nothing was done."""

    space: str
    built: bool
    words: int
    mentions: int = 0
    padding: int = 0
    encoded: int = 0
    seconds: dict[str, float] = field(default_factory=dict)  # by stage


@dataclass(frozen=True)
class Estimate:
    space: str
    words: int
    mentions: int = 0
    to_encode: int = 0
    forward_passes: int = 0
    encoding_seconds: int = 0
    disk_bytes: int = 0


@dataclass(frozen=True)
class _Selected:
    draft: Draft
    terms: list[Term]
    mentions: int
    padding: int
    vectors: TokenVectors
    backlog: Backlog


def run(
    store: Store,
    recipe: Recipe | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    device: str = "auto",
    precision: str = "auto",
) -> RunReport:
    """Build a space and its thesaurus, and make it the default. An interrupted run resumes when repeated."""
    connection, clock = store.connection, _Clock()
    with _selected(store, recipe or Recipe(), name, replace, device, precision) as (name, job):
        if job is None:
            set_default(connection, name)
            return RunReport(name, built=False, words=find_space(connection, name).words)
        clock.lap("select")
        encoded = job.vectors.encode(job.backlog)
        clock.lap("encode")
        dimensions = job.vectors.width()
        pooled = pool(job.draft, job.vectors.encoder_id, dimensions, job.terms) if dimensions else set()
        _report_losses(job, pooled, encoded)
        job.draft.vectors.index(connection, dimensions)
        clock.lap("pool")
        fill_thesaurus(store, job.draft.vectors, dimensions, DEFAULT_DEPTH)
        job.draft.publish(dimensions, as_default=True)
        clock.lap("thesaurus")
    return RunReport(name, True, len(pooled), job.mentions, job.padding, encoded, clock.laps)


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
    with _selected(store, recipe or Recipe(), name, replace, device, precision) as (name, job):
        if job is None:
            return Estimate(name, find_space(store.connection, name).words)
        seconds, dimensions = job.vectors.measure(job.backlog)
    # A vector is stored once as a token vector, or twice for a word: in its table and in the index.
    vector_bytes = 2.2 * dimensions + 100
    disk = (
        job.backlog.missing * vector_bytes
        + len(job.terms) * (2.4 * vector_bytes + 16 * DEFAULT_DEPTH)
        + job.mentions * 130
    )
    return Estimate(name, len(job.terms), job.mentions, *job.backlog, round(seconds), round(disk))


@contextmanager
def _selected(
    store: Store, recipe: Recipe, name: str | None, replace: bool, device: str, precision: str
) -> Iterator[tuple[str, _Selected | None]]:
    """The space's name, and a draft that holds its selection; or no draft, if the space is already built."""
    connection = store.connection
    with ExitStack() as whole_run:
        with steady_corpus(connection, recipe.corpus) as corpus:
            plan = make_plan(corpus, recipe)
            name = plan.default_name if name is None else name
            plan.announce(name)
            whole_run.enter_context(claim_name(connection, name))
            job = None
            if not plan.is_built(connection, name, replace=replace):
                draft = whole_run.enter_context(draft_space(connection, name, plan.resolved, corpus.id))
                vectors = TokenVectors(connection, plan.model, plan.encoding, device, precision, store.jobs)
                job = _select_into(draft, store, plan, vectors)
        yield name, job


def _select_into(draft: Draft, store: Store, plan: Plan, vectors: TokenVectors) -> _Selected:
    terms, sizes = plan.terms(store.connection), []
    mentioned: set[str] = set()

    def keep(connection: Connection, mentions: list[Mention]) -> None:
        rows = (
            (m.sentence_id, m.sentence_hash, draft.id, m.rank, m.start, m.end, m.word, m.strategy, m.padding)
            for m in mentions
        )
        bulk.copy_rows(connection, "wordstill.selection", _SELECTION_COLUMNS, rows)
        mentioned.update(mention.word for mention in mentions)
        sizes.append((len(mentions), sum(mention.padding for mention in mentions)))

    with vectors.warming_up():
        plan.selector.select(store, terms, keep)
    if not mentioned:
        raise InputError(
            "The strategy selected no sentence for any word. Leave out --no-pad, or choose another."
        )
    if unselected := [term.text for term in terms if term.text not in mentioned]:
        log.warning(
            "No sentence was selected for %s: %s.", counted(len(unselected), "word"), some_of(unselected)
        )
    store.connection.execute("ANALYZE wordstill.selection")
    mentions, padding = map(sum, zip(*sizes, strict=True))
    backlog = vectors.list_backlog(draft)
    log.info(
        "Selected %s of %s (%.0f%% padding). %s to encode.",
        *(
            counted(mentions, "mention"),
            counted(len(mentioned), "word"),
            100 * padding / mentions,
            f"{backlog.missing:,}",
        ),
    )
    kept = [term for term in terms if term.text in mentioned]
    return _Selected(draft, kept, mentions, padding, vectors, backlog)


def _report_losses(job: _Selected, pooled: set[str], encoded: int) -> None:
    if not pooled:
        raise InputError(
            "The model knows no piece of any of the words. Use another --model, or --encoding mask."
        )
    if unknown := job.backlog.missing - encoded:
        log.warning(
            "The model knows no piece of the word in %s. They were left out.", counted(unknown, "mention")
        )
    if lost := [term.text for term in job.terms if term.text not in pooled]:
        log.warning(
            "No vector for %s: %s. --encoding mask can place them.", counted(len(lost), "word"), some_of(lost)
        )


class _Clock:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        now = time.perf_counter()
        self.laps[stage], self._last = now - self._last, now
