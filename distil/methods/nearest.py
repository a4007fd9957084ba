"""Find exact nearest neighbours among the rows of a matrix, for methods that learn from them."""

import numpy as np
from numpy.typing import NDArray

from wordstill.db.vectors import Matrix

SCORES_AT_ONCE = 20_000_000


def nearest_rows(units: Matrix, k: int) -> tuple[NDArray[np.intp], Matrix]:
    """Return the indices of each unit row's `k` nearest other rows, unsorted, and their cosines."""
    k, step = min(k, len(units) - 1), max(SCORES_AT_ONCE // len(units), 1)
    nearest, cosines = np.empty((len(units), k), dtype=np.intp), np.empty((len(units), k), dtype=np.float32)
    for start in range(0, len(units), step):
        scores = units[start : start + step] @ units.T
        np.fill_diagonal(scores[:, start:], -np.inf)
        nearest[start : start + step] = best = np.argpartition(-scores, k)[:, :k]
        cosines[start : start + step] = np.take_along_axis(scores, best, axis=1)
    return nearest, cosines
