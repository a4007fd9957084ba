"""Vectors from the words round a word's mentions: positive PMI, reduced by SVD.

Three views of the context count alike. The two places on each side tell what kind of word it is, a near
window what it does, and a wide one its topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordstill.db.vectors import Matrix

REACH = 10  # A window has this many places before the word, then as many after it.
IGNORED = -1  # Stands in a window for a token that is too rare to tell anything.
SMOOTHING = 0.75  # Of the contexts' frequencies, against PMI's liking for rare ones.
DISCOUNT = 0.5  # A context seen c times keeps c / (c + DISCOUNT) of its PMI.
AXIS_POWER = 0.35  # Of each axis's eigenvalue. Plain SVD has 0.5, and lets the first axes dominate.
MOST_CONTEXTS = 3_000  # Of one word, the strongest.

Windows = NDArray[np.int32]  # (mentions, 2 REACH) numbers of context words
Sparse = Any

_DISTANCES = np.abs(np.r_[-REACH:0, 1 : REACH + 1])
# Each part is a weight for every place in the window.
_PARTS = np.array(
    [np.arange(2 * REACH) == place for place in range(REACH - 2, REACH + 2)]
    + [(1 - (_DISTANCES - 1) / width).clip(min=0) for width in (3, REACH)]
)
_VIEW_OF_PART = np.array([0, 0, 0, 0, 1, 2])


def count_contexts(windows: Sequence[Windows], contexts: int) -> Sparse:
    """One row for each word, with `contexts` columns for each part."""
    parts, places = np.nonzero(_PARTS)
    rows = []
    for own in windows:
        # A repeated formula counts once.
        near = own[:, REACH - 4 : REACH + 4].astype(np.uint64) @ _MIXERS
        seen = own[np.unique(near, return_index=True)[1]][:, places]
        known = seen != IGNORED
        columns, repeats = np.unique((seen + parts * contexts)[known], return_inverse=True)
        counts = np.bincount(repeats, np.broadcast_to(_PARTS[parts, places], seen.shape)[known])
        rows.append((counts.astype(np.float32), columns.astype(np.int32)))
    return _from_rows(rows, len(_PARTS) * contexts)


_MIXERS = np.random.default_rng(0).integers(2**63, size=8, dtype=np.uint64)


def context_shares(totals: NDArray[np.floating[Any]]) -> Matrix:
    """Each column's smoothed share of its part, from the column sums of `count_contexts`."""
    smoothed = (totals.reshape(len(_PARTS), -1) + 1e-3) ** SMOOTHING
    shares: Matrix = (smoothed / smoothed.sum(axis=1, keepdims=True)).ravel().astype(np.float32)
    return shares


def associations(counts: Sparse, shares: Matrix) -> Sparse:
    """Discounted positive PMI, with each view of a row at length 1."""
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
    """Places a word by its likeness to the words that it was fitted on."""

    fitted: Sparse
    mean_likeness: Matrix
    axes: Matrix

    def __call__(self, rows: Sparse) -> Matrix:
        placed: Matrix = (_products(rows, self.fitted) - self.mean_likeness) @ self.axes
        return placed


def reduce(rows: Sparse, dimensions: int, seed: int) -> tuple[Reduction, Matrix]:
    """Randomised PCA through the rows' products with each other. Also return their places."""
    likeness = _products(rows, rows)
    mean = likeness.mean(axis=0)
    likeness -= mean
    likeness -= likeness.mean(axis=1, keepdims=True)
    basis = np.random.default_rng(seed).standard_normal((len(mean), dimensions + 50), dtype=np.float32)
    for _ in range(3):
        basis = np.linalg.qr(likeness @ basis)[0]
    values, axes = np.linalg.eigh(basis.T @ (likeness @ basis))
    kept = np.flatnonzero(values > 1e-4)[::-1][:dimensions]
    axes = basis @ axes[:, kept] * values[kept] ** (AXIS_POWER - 1) if len(kept) else np.zeros((len(mean), 1))
    return Reduction(rows, mean, axes.astype(np.float32)), (likeness @ axes).astype(np.float32)


def _products(rows: Sparse, others: Sparse) -> Matrix:
    """Columns that many words share are multiplied as dense ones, which is many times faster."""
    if rows.shape[0] * 50 < others.shape[0]:  # Too few to repay sorting the columns.
        few: Matrix = (others @ rows.T).toarray().T
        return few
    uses = np.bincount(others.indices, minlength=others.shape[1])
    is_common = uses > max(others.shape[0] // 40, 50)
    common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common & (uses > 0))
    dense, scattered = others[:, common].toarray().T, others[:, rare].T.tocsr()
    products = np.empty((rows.shape[0], others.shape[0]), dtype=np.float32)
    for start in range(0, len(products), 1000):
        block = rows[start : start + 1000]
        products[start : start + 1000] = (
            block[:, common].toarray() @ dense + (block[:, rare] @ scattered).toarray()
        )
    return products


def _from_rows(rows: Sequence[tuple[Matrix, NDArray[np.int32]]], width: int) -> Sparse:
    values, columns = (np.concatenate(part) for part in zip(*rows, strict=True))
    bounds = np.cumsum([0, *(len(row) for row, _ in rows)], dtype=np.int32)
    return sparse.csr_array((values, columns, bounds), shape=(len(rows), width))
