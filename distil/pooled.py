"""Build spaces from a language model: select, encode, pool, build the thesaurus, publish."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.distil.job import started_job
from wordstill.distil.options import Recipe
from wordstill.distil.planning.plan import Wanted
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH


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


def build_pooled(
    store: Store,
    recipe: Recipe,
    naming: str | Sequence[Wanted] | None,
    replace: bool,
    device: str,
    precision: str,
) -> RunReport:
    with started_job(store, recipe, naming, replace, device, precision) as job:
        for group in job.groups():
            vectors = job.encode(group)
            for output in group:
                dimensions = job.pool(output, vectors)
                with job.stage("thesaurus"):
                    output.publish(store, job.drafts[output.name], dimensions)
        names = [output.name for output in job.plan.outputs]
    words = find_space(store.connection, names[-1]).words
    return RunReport(
        names[-1], names, bool(job.drafts), words, job.mentions, job.padding, job.encoded, dict(job.seconds)
    )


def estimate_pooled(
    store: Store,
    recipe: Recipe,
    naming: str | Sequence[Wanted] | None,
    replace: bool,
    device: str,
    precision: str,
) -> Estimate:
    work: Counter[str] = Counter()
    with started_job(store, recipe, naming, replace, device, precision, dry=True) as job:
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
