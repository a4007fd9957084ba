"""Summarise the scores of items as result rows, with confidence intervals and paired tests."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from wordstill.db.connection import Row

Scores = NDArray[np.float64]

RESAMPLES = 1000


@dataclass(frozen=True)
class Group:
    """A set of items on which several spaces are scored."""

    dataset: str
    name: str
    spaces: Sequence[str]
    items: int
    coverage: float
    notes: Mapping[str, str] = field(default_factory=dict)  # A remark for a space's rows, by its name.

    def resamples(self, seed: int) -> Iterator[NDArray[np.int64]]:
        """Yield the item indexes of each bootstrap resample.

        They are the same for every space, so that comparisons are paired, and independent between datasets.
        """
        rng = np.random.default_rng([seed, zlib.crc32(self.dataset.encode())])
        return (rng.integers(self.items, size=self.items) for _ in range(RESAMPLES))

    def row(
        self,
        space: str,
        metric: str,
        value: float | None = None,
        resampled: Scores | None = None,
        p: float | None = None,
    ) -> Row:
        """Return one result row, with a 95% interval if `resampled` is given.

        Values are multiplied by 100, as the papers print them.
        """
        low, high = (
            (None, None) if resampled is None else np.percentile(100 * resampled, [2.5, 97.5]).tolist()
        )
        return {
            "dataset": self.dataset,
            "group": self.name,
            "space": space,
            "metric": metric,
            "value": None if value is None else 100 * float(value),
            "low": low,
            "high": high,
            "items": self.items,
            "coverage": self.coverage,
            "p": p,
            "note": self.notes.get(space),
        }

    def means(self, metrics: Sequence[str], scores: Scores, seed: int) -> list[Row]:
        """Return a row for the mean of each metric in each space, tested against the first space.

        `scores` has the shape (spaces, items, metrics).
        """
        if not self.items:
            return [self.row(space, metric) for space in self.spaces for metric in metrics]
        counts = (np.bincount(drawn, minlength=self.items).astype(float) for drawn in self.resamples(seed))
        resampled = np.array([count @ scores for count in counts]) / self.items
        return [
            self.row(
                space,
                metric,
                scores[index, :, column].mean(),
                resampled[:, index, column] if self.items > 1 else None,
                wilcoxon(scores[index, :, column] - scores[0, :, column]) if index else None,
            )
            for index, space in enumerate(self.spaces)
            for column, metric in enumerate(metrics)
        ]


def wilcoxon(differences: Scores) -> float:
    """Return the two-sided p-value of Wilcoxon's signed-rank test."""
    differences = differences.round(12)  # Floating-point error must not break ties.
    differences = differences[differences != 0]
    return float(stats.wilcoxon(differences).pvalue) if differences.size > 1 else 1.0


def bootstrap_p(differences: Scores) -> float:
    """Return the two-sided p-value of a paired statistic, from its differences in bootstrap resamples."""
    tail = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    return min(1.0, 2 * (tail + 1) / (len(differences) + 1))
