"""Fit latent semantic analysis (Deerwester et al. 1990) to the words of passages."""

from dataclasses import dataclass

import numpy as np
import scipy

from wordstill.db.vectors import Matrix
from wordstill.distil.methods.counts import Sparse

POWER_ITERATIONS, SPARE_AXES = 3, 20


@dataclass(frozen=True)
class Lsa:
    """Places passages by their words, and terms by their passages."""

    idf: Matrix  # Each word's inverse document frequency.
    axes: Matrix  # A row for each word.

    def term_sums(self, words: Sparse, terms: Sparse) -> tuple[np.ndarray, Matrix]:
        """Return the indices of the terms in some passages, and what those passages add to their vectors.

        `words` and `terms` are counts, with a row for each passage.
        """
        weighted, lengths = _weighted(words, self.idf)
        present = np.unique(terms.indices)
        return present, terms[:, present].log1p().T @ (weighted @ self.axes / lengths[:, None])


def fit_lsa(words: Sparse, dimensions: int, seed: int) -> Lsa:
    """Find the principal axes of passages by randomised SVD, given the counts of their words."""
    passages = np.bincount(words.indices, minlength=words.shape[1])
    idf = np.log((words.shape[0] + 1) / passages.clip(min=1), dtype=np.float32) * (passages > 0)
    weighted = _weighted(words, idf)[0]
    size = words.shape[1], dimensions + SPARE_AXES
    basis = np.random.default_rng(seed).standard_normal(size, dtype=np.float32)
    for _ in range(POWER_ITERATIONS):
        basis = np.linalg.qr(weighted.T @ (weighted @ basis))[0]
    placed = weighted @ basis
    values, axes = np.linalg.eigh(placed.T @ placed)
    kept = np.flatnonzero(values > 1e-4)[::-1][:dimensions]
    # A term's vector is then its row of U * sqrt(S).
    scaled = basis @ axes[:, kept] * values[kept] ** -0.75 if len(kept) else np.zeros((len(basis), 1))
    return Lsa(idf, scaled.astype(np.float32))


def _weighted(words: Sparse, idf: Matrix) -> tuple[Sparse, Matrix]:
    """Weigh counts by tf-idf. Return them in rows of length 1, and the lengths that the rows had."""
    weighted = words.log1p() @ scipy.sparse.diags_array(idf)
    lengths = np.sqrt(weighted.power(2).sum(axis=1)).clip(min=1)
    return scipy.sparse.diags_array(1 / lengths) @ weighted, lengths
