"""Correct a language model's vectors with a corpus's, trusting the model as far as the corpus agrees.

Ridge regression predicts each word's model vector from its corpus vector, with the word itself left out. The
length of a prediction says how well it should agree with the model, if the model knows the word. If the model
has only spelling to go by, they should not agree at all. Bayes' rule weighs the two cases, so a word with
little evidence keeps the model's vector.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from wordstill.db.vectors import Matrix, unit
from wordstill.distil.methods import linear
from wordstill.distil.methods.linear import LinearMap

FEWEST_WORDS_TO_CENTRE = 10  # Centring would make two words opposites, and a single word zero.
LEAST_COVER_TO_CONCATENATE = 0.9  # The words of the smallest model space, as a share of the largest's.
MODEL_WHITENING = 0.2
# The standard deviation of the cosine between a prediction and the model, and how much it grows with the
# expected cosine.
SPREAD, SPREAD_GROWTH = 0.07, 0.12
# The prior odds that the model knows a word. They are low, since trusting a vector that reflects only
# spelling costs more than doubting a known word.
ODDS_OF_KNOWING = 3
# The weight of a known word's prediction, whose length is about 0.5. Its model vector has weight 1.
PREDICTION_WEIGHT = 0.4
# A known word's corpus vector has this weight times the expected cosine. An unknown word's has weight 1.
CORPUS_WEIGHT = 0.6


@dataclass(frozen=True, kw_only=True)
class Grounding:
    """Holds a fitted grounding, whose inputs are one or more spaces of a model, then one of the corpus."""

    model: LinearMap
    corpus: LinearMap
    mapping: Matrix  # From the corpus's space to the model's.
    calibration: float  # The expected cosine, for each unit of a prediction's length.
    result: LinearMap

    def __call__(self, inputs: Sequence[Matrix]) -> Matrix:
        """Return the grounded vectors of words that were not part of the fit."""
        model, corpus = unit(self.model(inputs[:-1])), self.corpus(inputs[-1:])
        predicted = corpus @ self.mapping
        trust, expected = _trust(model, predicted, self.calibration)
        return unit(self.result([_mixed(model, corpus, predicted, trust, expected)]))


def fit_grounding(
    inputs: Sequence[Matrix], weights: Sequence[float], *, dimensions: int, ridge: float
) -> tuple[Grounding, Matrix]:
    """Fit a grounding, and return it with the vectors of the words that it was fitted on.

    Trust in the model is judged for those words by leave-one-out predictions. Applying the fitted grounding
    to them instead would let each word count as evidence for itself.
    """
    to_model = _merge_models(inputs[:-1], weights, dimensions)
    to_corpus = linear.concatenation(inputs[-1:], [1], normalise=True, centre=True)
    model, corpus = unit(to_model(inputs[:-1])), to_corpus(inputs[-1:])
    trust = np.asarray(model.any(axis=1), dtype=np.float32)
    for _ in range(2):  # The second fit gives little weight to the words that the first found unknown.
        mapping, leave_one_out = _ridge(corpus, model, trust, ridge)
        lengths, cosines = np.linalg.norm(leave_one_out, axis=1), _cosines(model, leave_one_out)
        calibration = max(float((trust * lengths) @ cosines / max((trust * lengths) @ lengths, 1e-9)), 0)
        trust, expected = _trust(model, leave_one_out, calibration)
    mixed = _mixed(model, corpus, corpus @ mapping, trust, expected)
    result = linear.projection(LinearMap(), [mixed], dimensions, centre=False)
    grounding = Grounding(
        model=to_model, corpus=to_corpus, mapping=mapping, calibration=calibration, result=result
    )
    return grounding, unit(result([mixed]))


def _merge_models(inputs: Sequence[Matrix], weights: Sequence[float], dimensions: int) -> LinearMap:
    """Fit the map from the model's spaces to one space. Some of them may cover only part of the words."""
    is_large = len(inputs[0]) >= FEWEST_WORDS_TO_CENTRE
    joining = linear.concatenation(inputs, weights, normalise=True, centre=is_large)
    covered = [part.any(axis=1).sum() for part in inputs]
    if min(covered) >= LEAST_COVER_TO_CONCATENATE * max(covered):
        return linear.projection(joining, inputs, dimensions, centre=is_large, whitening=MODEL_WHITENING)
    summing = linear.rotated_sum(joining, inputs)
    summed = [unit(summing(inputs))]
    axes = linear.projection(LinearMap(), summed, dimensions, centre=False, whitening=MODEL_WHITENING)
    return replace(summing, matrix=axes([summing.matrix]))


def _ridge(corpus: Matrix, model: Matrix, weights: Matrix, ridge: float) -> tuple[Matrix, Matrix]:
    """Fit weighted ridge regression, and return its matrix and each word's leave-one-out prediction."""
    weighted = corpus * weights[:, None]
    inverse = np.linalg.inv((weighted.T @ corpus).astype(np.float64) + ridge * np.eye(corpus.shape[1]))
    solved = weighted @ inverse.astype(np.float32)
    mapping, leverage = solved.T @ model, np.einsum("ij,ij->i", solved, corpus)[:, None]
    return mapping, (corpus @ mapping - leverage * model) / (1 - leverage).clip(min=1e-6)


def _trust(model: Matrix, predicted: Matrix, calibration: float) -> tuple[Matrix, Matrix]:
    """Return the probability that the model knows each word, and the cosine to expect if it does."""
    expected = (calibration * np.linalg.norm(predicted, axis=1)).clip(max=1)
    cosines, spread = _cosines(model, predicted).clip(min=0), SPREAD + SPREAD_GROWTH * expected
    # The log of the likelihood ratio, for the model knowing the word against not knowing it.
    evidence = ((cosines / SPREAD) ** 2 - ((cosines - expected) / spread) ** 2) / 2 - np.log(spread / SPREAD)
    return (scipy.special.expit(evidence + np.log(ODDS_OF_KNOWING)) * model.any(axis=1)).astype(
        np.float32
    ), expected


def _mixed(model: Matrix, corpus: Matrix, predicted: Matrix, trust: Matrix, expected: Matrix) -> Matrix:
    """Mix each word's model vector and prediction according to `trust`, and append its corpus vector."""
    known = unit(model + PREDICTION_WEIGHT * predicted)
    placed = unit(trust[:, None] * known + (1 - trust[:, None]) * unit(predicted))
    # Append the corpus vector, which holds what the regression loses, weighted by how reliable it is.
    return unit(np.hstack([placed, (CORPUS_WEIGHT * trust * expected + 1 - trust)[:, None] * corpus]))


def _cosines(first: Matrix, second: Matrix) -> Matrix:
    cosines: Matrix = np.einsum("ij,ij->i", first, unit(second))
    return cosines
