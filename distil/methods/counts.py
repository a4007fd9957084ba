"""Build word vectors from co-occurrence counts: positive PMI, reduced by SVD.

Three views of the context have equal weight. The two positions on each side show what kind of word it is, a
narrow window shows what it does, and a wide window shows its topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.vectors import Matrix

REACH = 10  # A window has this many positions before the word, then as many after it.
IGNORED = -1  # Marks a token in a window that is too rare to be informative.
SMOOTHING = 0.75  # The exponent on context frequencies, which offsets PMI's bias towards rare contexts.
DISCOUNT = 0.5  # A context seen c times keeps c / (c + DISCOUNT) of its PMI.
AXIS_POWER = 0.35  # The exponent on each eigenvalue. Plain SVD uses 0.5, which lets the first axes dominate.
MOST_CONTEXTS = 3_000  # Each word keeps at most this many contexts, the strongest.

Windows = NDArray[np.int32]  # The indices of context words, with shape (mentions, 2 * REACH).
Sparse = Any

_DISTANCES = np.abs(np.r_[-REACH:0, 1 : REACH + 1])
# A part of the window is a weight for each position: four single positions, then two tapered windows.
_PARTS = np.array(
    [np.arange(2 * REACH) == place for place in range(REACH - 2, REACH + 2)]
    + [(1 - (_DISTANCES - 1) / width).clip(min=0) for width in (3, REACH)]
)
_VIEW_OF_PART = np.array([0, 0, 0, 0, 1, 2])


def count_contexts(windows: Sequence[Windows], contexts: int) -> Sparse:
    """Return a sparse matrix of weighted co-occurrence counts.

    It has one row for each word, and `contexts` columns for each part of the window.
    """
    parts, places = np.nonzero(_PARTS)
    rows = []
    for word_windows in windows:
        # Mentions with the same four tokens on each side, as in boilerplate, count once.
        hashes = word_windows[:, REACH - 4 : REACH + 4].astype(np.uint64) @ _HASH_MULTIPLIERS
        seen = word_windows[np.unique(hashes, return_index=True)[1]][:, places]
        known = seen != IGNORED
        columns, repeats = np.unique((seen + parts * contexts)[known], return_inverse=True)
        counts = np.bincount(repeats, np.broadcast_to(_PARTS[parts, places], seen.shape)[known])
        rows.append((counts.astype(np.float32), columns.astype(np.int32)))
    return _from_rows(rows, len(_PARTS) * contexts)


_HASH_MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=8, dtype=np.uint64)


def context_shares(totals: NDArray[np.floating[Any]]) -> Matrix:
    """Return each context's smoothed probability within its part of the window.

    `totals` are the column sums of `count_contexts`.
    """
    smoothed = (totals.reshape(len(_PARTS), -1) + 1e-3) ** SMOOTHING
    shares: Matrix = (smoothed / smoothed.sum(axis=1, keepdims=True)).ravel().astype(np.float32)
    return shares


def associations(counts: Sparse, shares: Matrix) -> Sparse:
    """Convert counts to discounted positive PMI, and normalise each view of a row to length 1."""
    rows = []
    for start, end in zip(counts.indptr, counts.indptr[1:], strict=False):
        seen, columns = counts.data[start:end], counts.indices[start:end]
        parts = columns // (len(shares) // len(_PARTS))
        pmi = np.log(seen / (np.bincount(parts, seen)[parts] * shares[columns])) * seen / (seen + DISCOUNT)
        kept = np.flatnonzero(pmi > 0)
        kept = np.sort(kept[np.argsort(-pmi[kept] * np.sqrt(seen[kept]), kind="stable")[:MOST_CONTEXTS]])
        views = _VIEW_OF_PART[parts[kept]]
        lengths = np.sqrt(np.bincount(views, pmi[kept] ** 2))
        rows.append(((pmi[kept] / lengths[views]).astype(np.float32), columns[kept]))
    return _from_rows(rows, len(shares))


@dataclass(frozen=True)
class Reduction:
    """Projects a word to few dimensions, by its similarity to the words that the PCA was fitted on."""

    fitted: Sparse
    mean_likeness: Matrix
    axes: Matrix

    def __call__(self, rows: Sparse) -> Matrix:
        """Return the dense vectors for rows of PMI values."""
        vectors: Matrix = (_products(rows, self.fitted) - self.mean_likeness) @ self.axes
        return vectors


def reduce(rows: Sparse, dimensions: int, seed: int) -> tuple[Reduction, Matrix]:
    """Fit randomised PCA on the rows' Gram matrix, and return the reduction and the rows' vectors."""
    gram_matrix = _products(rows, rows)
    mean = gram_matrix.mean(axis=0)
    gram_matrix -= mean
    gram_matrix -= gram_matrix.mean(axis=1, keepdims=True)
    basis = np.random.default_rng(seed).standard_normal((len(mean), dimensions + 50), dtype=np.float32)
    for _ in range(3):
        basis = np.linalg.qr(gram_matrix @ basis)[0]
    values, axes = np.linalg.eigh(basis.T @ (gram_matrix @ basis))
    kept = np.flatnonzero(values > 1e-4)[::-1][:dimensions]
    axes = basis @ axes[:, kept] * values[kept] ** (AXIS_POWER - 1) if len(kept) else np.zeros((len(mean), 1))
    return Reduction(rows, mean, axes.astype(np.float32)), (gram_matrix @ axes).astype(np.float32)


def _products(rows: Sparse, others: Sparse) -> Matrix:
    """Return the dot product of each of `rows` with each of `others`.

    Columns that many words share are multiplied as dense matrices, which is many times faster.
    """
    if rows.shape[0] * 50 < others.shape[0]:  # Too few to repay sorting the columns.
        few: Matrix = (others @ rows.T).toarray().T
        return few
    uses = np.bincount(others.indices, minlength=others.shape[1])
    is_common = uses > max(others.shape[0] // 40, 50)
    common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common & (uses > 0))
    dense, sparse_part = others[:, common].toarray().T, others[:, rare].T.tocsr()
    products = np.empty((rows.shape[0], others.shape[0]), dtype=np.float32)
    for start in range(0, len(products), 1000):
        block = rows[start : start + 1000]
        products[start : start + 1000] = (
            block[:, common].toarray() @ dense + (block[:, rare] @ sparse_part).toarray()
        )
    return products


def _from_rows(rows: Sequence[tuple[Matrix, NDArray[np.int32]]], width: int) -> Sparse:
    values, columns = (np.concatenate(part) for part in zip(*rows, strict=True))
    bounds = np.cumsum([0, *(len(row) for row, _ in rows)], dtype=np.int32)
    return scipy.sparse.csr_array((values, columns, bounds), shape=(len(rows), width))
