"""Build word vectors from co-occurrence counts: positive PMI, reduced by SVD.

Three views of the context have equal weight. The two positions on each side show what kind of word it is, a
narrow window shows what it does, and a wide window shows its topic.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.db.vectors import Matrix

REACH = 10  # A window has this many positions before the word, then as many after it.
IGNORED = -1  # Marks a token in a window that is too rare to be informative.
SMOOTHING = 0.75  # The exponent on context frequencies, which offsets PMI's bias towards rare contexts.
DISCOUNT = 0.5  # A context seen c times keeps c / (c + DISCOUNT) of its PMI.
AXIS_POWER = 0.35  # The exponent on each eigenvalue. Plain SVD uses 0.5, which lets the first axes dominate.
POWER_ITERATIONS, SPARE_AXES = 3, 50
LEAST_EIGENVALUE = 1e-13  # Over the largest. Below it lies only the rounding of single precision.
MOST_CONTEXTS = 3_000  # Each word keeps at most this many contexts, the strongest.
# A common context is given a vector of its own, which is quicker than going through each word that has it.
FEWEST_USES_TO_PROJECT, MOST_PROJECTED = 20, 50_000

Windows = NDArray[np.int32]  # The indices of context words, with shape (mentions, 2 * REACH).
Sparse = Any

_DISTANCES = np.abs(np.r_[-REACH:0, 1 : REACH + 1])
# A part of the window is a weight for each position: four single positions, then two tapered windows.
_PARTS = np.array(
    [np.arange(2 * REACH) == place for place in range(REACH - 2, REACH + 2)]
    + [(1 - (_DISTANCES - 1) / width).clip(min=0) for width in (3, REACH)]
)
_VIEW_OF_PART = np.array([0, 0, 0, 0, 1, 2])


def count_contexts(windows: Windows, owners: Integers, words: int, contexts: int) -> Sparse:
    """Return a sparse matrix of weighted co-occurrence counts, given the index of each window's word.

    It has one row for each word, and `contexts` columns for each part of the window.
    """
    # Mentions with the same four tokens on each side, as in boilerplate, count once. Which one does must not
    # depend on their order, so the rest of the window decides.
    hashes = windows.astype(np.uint64) * _HASH_MULTIPLIERS
    keys = owners.astype(np.uint64) << 40 | hashes[:, REACH - 4 : REACH + 4].sum(axis=1) >> 24
    order = np.argsort(hashes.sum(axis=1))
    chosen = order[np.unique(keys[order], return_index=True)[1]]
    parts, places = np.nonzero(_PARTS)
    seen = windows[chosen][:, places]
    weights = np.where(seen == IGNORED, 0, _PARTS[parts, places].astype(np.float32))
    columns = seen.clip(min=0) + (parts * contexts).astype(np.int32)
    bounds = np.searchsorted(owners[chosen], np.arange(words + 1)).astype(np.int32) * len(places)
    repeating = scipy.sparse.csr_array(
        (weights.ravel(), columns.ravel(), bounds), shape=(words, len(_PARTS) * contexts)
    )
    # A product adds up repeated cells without sorting them, which is several times faster.
    return scipy.sparse.identity(words, np.float32, "csr") @ repeating


_HASH_MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=2 * REACH, dtype=np.uint64)


def context_shares(totals: NDArray[np.floating[Any]]) -> Matrix:
    """Return each context's smoothed probability within its part of the window.

    `totals` are the column sums of `count_contexts`.
    """
    smoothed = (totals.reshape(len(_PARTS), -1) + 1e-3) ** SMOOTHING
    shares: Matrix = (smoothed / smoothed.sum(axis=1, keepdims=True)).ravel().astype(np.float32)
    return shares


def associations(counts: Sparse, shares: Matrix) -> Sparse:
    """Convert counts to discounted positive PMI, and normalise each view of a row to length 1."""
    words, parts = counts.shape[0], len(_PARTS)
    seen, columns = counts.data, counts.indices
    # Each cell's row and part, as one number.
    groups = np.repeat(np.arange(words) * parts, np.diff(counts.indptr)) + columns // (len(shares) // parts)
    totals = np.bincount(groups, seen, words * parts).astype(np.float32)
    pmi = np.log(seen / (totals[groups] * shares[columns])) * seen / (seen + DISCOUNT)
    strength = pmi * np.sqrt(seen)
    for row in np.flatnonzero(np.diff(counts.indptr) > MOST_CONTEXTS):
        own = strength[counts.indptr[row] : counts.indptr[row + 1]]
        own[own < np.partition(own, -MOST_CONTEXTS)[-MOST_CONTEXTS]] = 0
    kept = np.flatnonzero(strength > 0)
    pmi, groups = pmi[kept], groups[kept]
    squares = np.bincount(groups, pmi**2, words * parts).reshape(words, parts)
    lengths = np.sqrt(squares @ (_VIEW_OF_PART[:, None] == _VIEW_OF_PART), dtype=np.float32).ravel()
    bounds = np.searchsorted(kept, counts.indptr).astype(np.int32)
    return scipy.sparse.csr_array((pmi / lengths[groups], columns[kept], bounds), shape=counts.shape)


@dataclass(frozen=True)
class Reduction:
    """Projects a word to few dimensions, by its similarity to the words that the PCA was fitted on."""

    fitted: Sparse  # With a row for each context.
    mean_similarity: Matrix
    axes: Matrix

    def __call__(self, rows: Sparse) -> Matrix:
        """Return the dense vectors for rows of PMI values."""
        common, projection, rare, rare_part = self._by_context
        similarity = (rows[:, rare] @ rare_part).toarray()
        return np.asarray(
            rows[:, common].tocsc() @ projection + (similarity - self.mean_similarity) @ self.axes
        )

    @cached_property
    def _by_context(self) -> tuple[Integers, Matrix, Integers, Sparse]:
        """The common contexts, with a vector for each; and the others, with the fitted words of each."""
        uses = np.diff(self.fitted.indptr)
        is_common = uses > max(np.sort(uses)[-MOST_PROJECTED:][0], FEWEST_USES_TO_PROJECT)
        common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common & (uses > 0))
        return common, self.fitted[common] @ self.axes, rare, self.fitted[rare]


def reduce(rows: Sparse, dimensions: int, seed: int) -> tuple[Matrix, Matrix, Matrix]:
    """Fit randomised PCA on the rows' Gram matrix, and return its mean, its axes and the rows' vectors."""
    gram_matrix = _gram_matrix(rows)
    mean = gram_matrix.mean(axis=0)
    gram_matrix -= mean
    gram_matrix -= gram_matrix.mean(axis=1, keepdims=True)
    axes = leading_axes(gram_matrix, dimensions, SPARE_AXES, AXIS_POWER - 1, seed)
    return mean, axes, gram_matrix @ axes


def leading_axes(symmetric: Any, dimensions: int, spare: int, power: float, seed: int) -> Matrix:
    """Return the first eigenvectors of a matrix or an operator, each times its eigenvalue to a `power`.

    They are found by randomised iteration, with some `spare` axes.
    """
    size = symmetric.shape[0]
    basis = np.random.default_rng(seed).standard_normal((size, dimensions + spare), dtype=np.float32)
    for _ in range(POWER_ITERATIONS):
        basis = _orthonormal(symmetric @ basis)
    values, axes = np.linalg.eigh(basis.T @ (symmetric @ basis))
    kept = np.flatnonzero(values > 1e-4)[::-1][:dimensions]
    scaled = basis @ axes[:, kept] * values[kept] ** power if len(kept) else np.zeros((size, 1))
    return scaled.astype(np.float32)


def _orthonormal(columns: Matrix) -> Matrix:
    """Return a basis of the columns' span, from their own Gram matrix. QR takes several times as long."""
    precise = columns.astype(np.float64)
    values, axes = np.linalg.eigh(precise.T @ precise)
    is_kept = values > LEAST_EIGENVALUE * values.max(initial=0)
    return np.asarray(precise @ (axes[:, is_kept] / np.sqrt(values[is_kept])), np.float32)


def _gram_matrix(rows: Sparse) -> Matrix:
    """Return the dot product of each pair of rows.

    Columns that many words share are multiplied as dense matrices, which is many times faster.
    """
    uses = np.bincount(rows.indices, minlength=rows.shape[1])
    is_common = uses > max(rows.shape[0] // 40, 50)
    dense, rare = rows[:, np.flatnonzero(is_common)].toarray(), rows[:, np.flatnonzero(~is_common)]
    products: Matrix = dense @ dense.T
    for start in range(0, len(products), 1000):  # The matrix is symmetric, so half of it is enough.
        end = start + 1000
        part = (rare[start:end] @ rare[:end].T.tocsr()).toarray()
        products[start:end, :end] += part
        products[:start, start:end] += part[:, :start].T
    return products
