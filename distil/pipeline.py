"""The main job: select, encode, pool, build the thesaurus, publish."""

import logging
from collections import Counter
from dataclasses import dataclass

from wordstill.db import requirements
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import steady_corpus
from wordstill.db.progress import counted
from wordstill.db.spaces import find_space, set_default
from wordstill.db.store import Store
from wordstill.distil.job import Job, started_job
from wordstill.distil.plan import make_plan
from wordstill.distil.recipe import Recipe
from wordstill.distil.selection import Mention, Selector
from wordstill.distil.thesaurus import DEFAULT_DEPTH
from wordstill.ingest.spelling import require_term

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunReport:
    """`space` is the last of the run's `spaces`. `built` is false if all had their recipe already."""

    space: str
    spaces: list[str]
    built: bool
    words: int
    mentions: int
    padding: int
    encoded: int
    seconds: dict[str, float]  # by stage


@dataclass(frozen=True)
class Estimate:
    space: str
    words: int = 0
    mentions: int = 0
    to_encode: int = 0
    forward_passes: int = 0
    encoding_seconds: int = 0
    disk_bytes: int = 0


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
    with started_job(store, recipe or Recipe(), name, replace, device, precision) as job:
        for group in job.groups():
            vectors = job.token_vectors([output.encoding for output in group])
            backlog = vectors.list_backlog(job.drafts[group[0].name])
            log.info("%s to encode.", f"{backlog.missing:,}")
            with job.stage("encode"):
                job.encoded += (encoded := vectors.encode(backlog))
            if unknown := backlog.missing - encoded:
                log.warning(
                    "The model knows no piece of the word in %s. They are left out.",
                    counted(unknown, "mention"),
                )
            for output in group:
                job.finish(output, vectors)
        names = [output.name for output in job.plan.outputs]
        set_default(store.connection, names[-1])
    words = find_space(store.connection, names[-1]).words
    return RunReport(
        names[-1], names, bool(job.drafts), words, job.mentions, job.padding, job.encoded, dict(job.seconds)
    )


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
    work: Counter[str] = Counter()
    with started_job(store, recipe or Recipe(), name, replace, device, precision, dry=True) as job:
        for group in job.groups():
            vectors = job.token_vectors([output.encoding for output in group])
            backlog = vectors.list_backlog(job.drafts[group[0].name])
            seconds, dimensions = vectors.measure(backlog)
            # A word's vector is stored twice: in its table and in the index.
            vector = 2.2 * dimensions + 100
            space = (
                backlog.missing * vector
                + len(job.terms) * (2.4 * vector + 16 * DEFAULT_DEPTH)
                + job.mentions * 130
            )
            work.update(to_encode=backlog.missing, forward_passes=backlog.passes)
            work.update(encoding_seconds=round(seconds), disk_bytes=round(len(group) * space))
    return Estimate(job.plan.outputs[-1].name, len(job.terms), job.mentions, **work)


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
