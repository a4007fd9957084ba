"""Blend a language model's vectors with a corpus's own, word by word.

A model mostly reads a word's spelling, so it is wrong about words that it never met. Corpus vectors are
mapped into the model's space, and the model is trusted only where the two agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordstill.db.vectors import Matrix, unit
from wordstill.distil.methods.linear import LinearMap, concatenation


@dataclass(frozen=True, kw_only=True)
class Blend:
    """Mixes each word's model vector with its mapped corpus vector, according to how well they agree."""

    centres: Matrix
    mapping: Matrix  # From the corpus's space to the model's.
    keep: float  # The model's share, where the cosine of the two is `high` or more. At `low` it has none.
    low: float
    high: float

    def __call__(self, inputs: Sequence[Matrix]) -> Matrix:
        """Return the blended unit vectors, given the model's vectors and then the corpus's."""
        model, corpus = _prepared(self.centres, inputs)
        mapped = unit(corpus @ self.mapping)
        agreement = np.einsum("ij,ij->i", model, mapped)
        share = np.interp(agreement, [self.low, self.high], [0, self.keep]).astype(np.float32)
        share[~mapped.any(axis=1)] = 1
        return unit(share[:, None] * model + (1 - share[:, None]) * mapped)


def fit_blend(inputs: Sequence[Matrix], *, ridge: float, keep: float, low: float, high: float) -> Blend:
    """Fit a blend by ridge regression from corpus vectors to model vectors, on the words that have both.

    `inputs` are the model's vectors, then the corpus's.
    """
    centres = concatenation(inputs, [1, 1], normalise=True, centre=True).centres
    assert centres is not None
    model, corpus = _prepared(centres, inputs)
    corpus = corpus * model.any(axis=1, keepdims=True)
    gram_matrix = (corpus.T @ corpus).astype(np.float64) + ridge * np.eye(corpus.shape[1])
    mapping = np.linalg.solve(gram_matrix, corpus.T @ model).astype(np.float32)
    return Blend(centres=centres, mapping=mapping, keep=keep, low=low, high=high)


def _prepared(centres: Matrix, inputs: Sequence[Matrix]) -> list[Matrix]:
    """Return the model's vectors and the corpus's, each centred and normalised."""
    return np.hsplit(LinearMap(normalise=True, centres=centres).join(inputs), [inputs[0].shape[1]])
