"""Evaluate word similarity, as Spearman's correlation between cosines and human scores (Wang 2023)."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import stats

from wordstill.db.connection import Row
from wordstill.db.spaces import Space, require_vectors
from wordstill.db.store import Store
from wordstill.db.vectors import unit
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import Pair, read_scored_pairs
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import SharedWords
from wordstill.query.evaluation.statistics import Group, Scores, bootstrap_p

FEWEST_PAIRS = 3


def _pairs(dataset: Dataset) -> list[Pair]:
    file = dataset.path / "SimLex-999.txt" if dataset.path.is_dir() else dataset.path
    return read_scored_pairs(file, nouns_only=dataset.is_known)


def words(dataset: Dataset) -> set[str]:
    """Return the words of every pair."""
    return {word for pair in _pairs(dataset) for word in (pair.first, pair.second)}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Return each space's correlation on each dataset, on each of its parts of speech, and on average."""
    listed = [[pair for pair in _pairs(one) if settings.keeps(pair.first, pair.second)] for one in datasets]
    needed = (word for pairs in listed for pair in pairs for word in (pair.first, pair.second))
    shared = SharedWords(spaces, needed)
    matrices = [unit(shared.vectors(require_vectors(space))) for space in spaces]
    names = [space.name for space in spaces]
    scored, items = [], 0
    for dataset, pairs in zip(datasets, listed, strict=True):
        parts = sorted({pair.pos for pair in pairs} - {""})
        groups = {part: [pair for pair in pairs if pair.pos == part] for part in parts if len(parts) > 1}
        for name, members in ({"all": pairs} | groups).items():
            kept = [pair for pair in members if pair.first in shared.rows and pair.second in shared.rows]
            group = Group(dataset.name, name, names, len(kept), len(kept) / max(len(members), 1))
            if len(kept) < FEWEST_PAIRS or len({pair.score for pair in kept}) == 1:
                yield from (group.row(space, "spearman") for space in names)
                continue
            first, second = [shared.rows[p.first] for p in kept], [shared.rows[p.second] for p in kept]
            cosines = [(matrix[first] * matrix[second]).sum(1, dtype=float) for matrix in matrices]
            samples = np.array([np.arange(len(kept)), *group.resamples(settings.seed)])
            human = _ranks(np.array([pair.score for pair in kept])[samples])
            found = np.array([(_ranks(cosine[samples]) * human).sum(1) for cosine in cosines])
            yield from _rows(group, found)
            if name == "all":
                scored.append(found)
                items += len(kept)
    if len(datasets) > 1 and scored:
        note = f"the mean of {len(scored)} of the {len(datasets)} sets"
        notes = dict.fromkeys(names, note) if len(scored) < len(datasets) else {}
        group = Group("mean", "all", names, items, items / sum(map(len, listed)), notes)
        yield from _rows(group, np.mean(scored, 0))


def _ranks(samples: Scores) -> Scores:
    """Return the ranks within each sample, centred and scaled to length 1.

    The dot product of two such rows is Spearman's correlation. A constant sample gives zeros.
    """
    centred = stats.rankdata(samples, axis=1) - (samples.shape[1] + 1) / 2
    scaled: Scores = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-9)
    return scaled


def _rows(group: Group, found: Scores) -> list[Row]:
    """Return a result row for each space.

    `found` has a row for each space: first its correlation, and then those of the bootstrap resamples.
    """
    return [
        group.row(name, "spearman", own[0], own[1:], bootstrap_p(own[1:] - found[0, 1:]) if index else None)
        for index, (name, own) in enumerate(zip(group.spaces, found, strict=True))
    ]
