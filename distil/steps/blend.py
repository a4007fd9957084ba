"""Blend a language model's vectors with a corpus's own, word by word.

A model mostly reads a word's spelling, so it is wrong about words that it never met. Corpus vectors are
mapped into the model's space, and the model is trusted only where the two agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix, unit
from wordstill.distil.methods.linear import LinearMap, concatenation
from wordstill.distil.steps.combine import Combination, Missing, Ridge


@dataclass(frozen=True, kw_only=True)
class Blending:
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


def _prepared(centres: Matrix, inputs: Sequence[Matrix]) -> list[Matrix]:
    """Return the model's vectors and the corpus's, each centred and normalised."""
    return np.hsplit(LinearMap(normalise=True, centres=centres).join(inputs), [inputs[0].shape[1]])


class Blend(Combination):
    """Take the model's vector where the corpus agrees with it, and the corpus's where it does not."""

    method = "blend"
    transform_type = Blending

    keep: Annotated[float, Setting("The model's share where the two agree.", 0, 1)] = 0.75
    low: Annotated[float, Setting("The cosine below which they disagree.", -1, 1)] = 0.2
    high: Annotated[float, Setting("The cosine above which they agree.", -1, 1)] = 0.35
    ridge: Ridge = 1.0
    missing: Missing = "keep"

    def check(self, inputs: Sequence[Input]) -> None:
        """Also require exactly two inputs, and thresholds in order."""
        super().check(inputs)
        if len(inputs) != 2:
            raise InputError(
                "A blend takes two spaces: a language model's, then a corpus's. Join any others first."
            )
        if self.low >= self.high:
            raise InputError(f"--low ({self.low}) must be below --high ({self.high}).")

    def fit(self, inputs: list[Matrix]) -> Blending:
        """Learn the map from the corpus's space to the model's: ridge regression, on the words of both."""
        centres = concatenation(inputs, [1, 1], normalise=True, centre=True).centres
        assert centres is not None
        model, corpus = _prepared(centres, inputs)
        corpus = corpus * model.any(axis=1, keepdims=True)
        gram_matrix = (corpus.T @ corpus).astype(np.float64) + self.ridge * np.eye(corpus.shape[1])
        mapping = np.linalg.solve(gram_matrix, corpus.T @ model).astype(np.float32)
        return Blending(centres=centres, mapping=mapping, keep=self.keep, low=self.low, high=self.high)
