"""Correct a language model's vectors with a corpus's, trusting the model as far as the corpus agrees.

Ridge regression predicts each word's model vector from its corpus vector, with the word itself left out. The
length of a prediction says how well it should agree with the model, if the model knows the word. If the model
has only spelling to go by, they should not agree at all. Bayes' rule weighs the two cases, so a word with
little evidence keeps the model's vector.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
import scipy

from wordstill.db.vectors import Matrix, unit
from wordstill.distil.methods import linear
from wordstill.distil.methods.linear import LinearMap

FEWEST_WORDS_TO_CENTRE = 10  # Centring would make two words opposites, and a single word zero.
LEAST_COVER_TO_CONCATENATE = 0.9  # The words of the smallest model space, as a share of the largest's.
MODEL_WHITENING = 0.2
SPREAD = 0.12  # The standard deviation of the cosine between a prediction and the model.
# The prior odds that the model knows a word. They are low, since trusting a vector that reflects only
# spelling costs more than doubting a known word.
ODDS_OF_KNOWING = 5
PREDICTION_WEIGHT = 0.3  # For a known word. A prediction's length is about 0.5, and its model vector's is 1.
# The corpus vector's weight. That of a known word is multiplied by the expected cosine.
WEIGHT_IF_KNOWN, WEIGHT_IF_UNKNOWN = 0.6, 0.7


class Trust(NamedTuple):
    """For each word, the probability that the model knows it, and the cosine to expect if it does."""

    known: Matrix
    expected: Matrix


@dataclass(frozen=True, kw_only=True)
class Grounding:
    """Holds a fitted grounding, whose first `model_inputs` are a model's spaces, and the rest a corpus's."""

    least_share: ClassVar[float] = 0  # The corpus's, of a word that is given no share.

    model: LinearMap
    corpus: LinearMap
    mapping: Matrix  # From the corpus's space to the model's.
    calibration: float  # The expected cosine, for each unit of a prediction's length.
    result: LinearMap = field(default_factory=LinearMap)
    model_inputs: int = -1

    @classmethod
    def fit(
        cls,
        inputs: Sequence[Matrix],
        weights: Sequence[float],
        shares: Matrix | None = None,
        *,
        model_inputs: int = -1,
        dimensions: int,
        ridge: float,
    ) -> tuple[Self, Matrix]:
        """Fit a grounding, and return it with the vectors of the words that it was fitted on."""
        of_model, of_corpus = inputs[:model_inputs], inputs[model_inputs:]
        to_model = merge_models(of_model, weights[:model_inputs], dimensions)
        to_corpus = linear.concatenation(of_corpus, weights[model_inputs:], normalise=True, centre=True)
        model, corpus = unit(to_model(of_model)), unit(to_corpus(of_corpus))
        mapping, calibration, trust = fit_regression(corpus, model, ridge)
        fitted = cls(model=to_model, corpus=to_corpus, mapping=mapping, calibration=calibration)
        joined = fitted._mixed(model, corpus, corpus @ mapping, trust, shares)
        result = linear.projection(LinearMap(), [joined], dimensions, centre=False)
        return replace(fitted, result=result, model_inputs=model_inputs), unit(result([joined]))

    def __call__(self, inputs: Sequence[Matrix], shares: Matrix | None = None) -> Matrix:
        """Return the grounded vectors of words that were not part of the fit."""
        model = unit(self.model(inputs[: self.model_inputs]))
        corpus = unit(self.corpus(inputs[self.model_inputs :]))
        predicted = corpus @ self.mapping
        trust = trust_in(model, predicted, self.calibration)
        return unit(self.result([self._mixed(model, corpus, predicted, trust, shares)]))

    def _mixed(
        self, model: Matrix, corpus: Matrix, predicted: Matrix, trust: Trust, shares: Matrix | None
    ) -> Matrix:
        """Mix each word's model vector and prediction according to `trust`, and append its corpus vector.

        The corpus vector takes at least the word's share of the squared length.
        """
        known, least = trust.known[:, None], self.least_share if shares is None else shares
        placed = unit(known * unit(model + PREDICTION_WEIGHT * predicted) + (1 - known) * unit(predicted))
        # The corpus vector holds what the regression loses, and is weighted by how reliable it is.
        weights = WEIGHT_IF_KNOWN * trust.known * trust.expected + WEIGHT_IF_UNKNOWN * (1 - trust.known)
        weights = np.maximum(weights, np.sqrt(least / (1 - least), dtype=np.float32))
        return unit(np.hstack([placed, weights[:, None] * corpus]))


def fit_regression(corpus: Matrix, model: Matrix, ridge: float) -> tuple[Matrix, float, Trust]:
    """Return the map from the corpus's vectors to the model's, its calibration, and the trust in each word.

    Trust is judged by leave-one-out predictions, or each word would count as evidence for itself.
    """
    known = np.asarray(model.any(axis=1), dtype=np.float32)
    for _ in range(2):  # The second fit gives little weight to the words that the first found unknown.
        mapping, leave_one_out = _ridge(corpus, model, known, ridge)
        lengths, cosines = np.linalg.norm(leave_one_out, axis=1), _cosines(model, leave_one_out)
        calibration = max(float((known * lengths) @ cosines / max((known * lengths) @ lengths, 1e-9)), 0)
        known, expected = trust_in(model, leave_one_out, calibration)
    return mapping, calibration, Trust(known, expected)


def merge_models(inputs: Sequence[Matrix], weights: Sequence[float], dimensions: int) -> LinearMap:
    """Fit the map from the model's spaces to one space. Some of them may cover only part of the words."""
    is_large = len(inputs[0]) >= FEWEST_WORDS_TO_CENTRE
    joining = linear.concatenation(inputs, weights, normalise=True, centre=is_large)
    covered = [part.any(axis=1).sum() for part in inputs]
    if min(covered) >= LEAST_COVER_TO_CONCATENATE * max(covered):
        return linear.projection(joining, inputs, dimensions, centre=is_large, whitening=MODEL_WHITENING)
    rotations = linear.rotations(joining, inputs)
    summed = [unit(replace(joining, matrix=rotations)(inputs))]
    axes = linear.projection(LinearMap(), summed, dimensions, centre=False, whitening=MODEL_WHITENING)
    return replace(joining, matrix=axes([rotations]))


def _ridge(corpus: Matrix, model: Matrix, weights: Matrix, ridge: float) -> tuple[Matrix, Matrix]:
    """Fit weighted ridge regression, and return its matrix and each word's leave-one-out prediction."""
    weighted = corpus * weights[:, None]
    inverse = np.linalg.inv((weighted.T @ corpus).astype(np.float64) + ridge * np.eye(corpus.shape[1]))
    solved = weighted @ inverse.astype(np.float32)
    mapping, leverage = solved.T @ model, np.einsum("ij,ij->i", solved, corpus)[:, None]
    return mapping, (corpus @ mapping - leverage * model) / (1 - leverage).clip(min=1e-6)


def trust_in(model: Matrix, predicted: Matrix, calibration: float) -> Trust:
    """Weigh the evidence that the model knows each word."""
    expected = (calibration * np.linalg.norm(predicted, axis=1)).clip(max=1)
    cosines = _cosines(model, predicted).clip(min=0)
    # The log of the likelihood ratio, for the model knowing the word against not knowing it.
    evidence = (cosines**2 - (cosines - expected) ** 2) / (2 * SPREAD**2)
    known = scipy.special.expit(evidence + np.log(ODDS_OF_KNOWING)) * model.any(axis=1)
    return Trust(known.astype(np.float32), expected)


def _cosines(first: Matrix, second: Matrix) -> Matrix:
    cosines: Matrix = np.einsum("ij,ij->i", first, unit(second))
    return cosines
