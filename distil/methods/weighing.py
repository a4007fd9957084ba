"""Join a language model's vectors with a corpus's, giving the corpus more weight in the field's own words.

A word that a corpus uses far more than general language does is mostly a term of its field, and often has a
meaning of its own there: heap, page, vacuum. A word that the model does not know at all is found as in
`grounding`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from wordstill.db.vectors import Matrix, unit
from wordstill.distil.methods import linear
from wordstill.distil.methods.grounding import Grounding, fit_regression, merge_models, mixed, trust_in

LEAST_SHARE, MOST_SHARE = 0.15, 0.6  # The corpus's, of a cosine.
MIDDLE_KEYNESS, STEEPNESS = 1.5, 2
HALF_RELIABLE_USES = 5
PREDICTION_WEIGHT = 0.2


def corpus_shares(keyness: Matrix, frequencies: Matrix) -> Matrix:
    """Return how much each word should follow the corpus. NaN stands for what is unknown.

    Keyness is the log of how many times commoner the word is in the corpus than in general language.
    """
    is_term = scipy.special.expit(STEEPNESS * np.nan_to_num(keyness - MIDDLE_KEYNESS))
    reliability = np.nan_to_num(frequencies / (frequencies + HALF_RELIABLE_USES), nan=1)
    return np.asarray(LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * is_term * reliability, np.float32)


@dataclass(frozen=True, kw_only=True)
class Weighing(Grounding):
    """Holds a fitted weighing, whose first `model_inputs` are a model's spaces, and the rest a corpus's."""

    model_inputs: int

    def __call__(self, inputs: Sequence[Matrix], shares: Matrix | float = LEAST_SHARE) -> Matrix:
        """Return the vectors of words that were not part of the fit, given their `corpus_shares`."""
        model = unit(self.model(inputs[: self.model_inputs]))
        corpus = unit(self.corpus(inputs[self.model_inputs :]))
        predicted = corpus @ self.mapping
        trust = trust_in(model, predicted, self.calibration)
        return unit(self.result([mixed(model, corpus, predicted, trust, PREDICTION_WEIGHT, shares)]))


def fit_weighing(
    inputs: Sequence[Matrix],
    weights: Sequence[float],
    shares: Matrix,
    *,
    model_inputs: int,
    dimensions: int,
    ridge: float,
) -> tuple[Weighing, Matrix]:
    """Fit a weighing, and return it with the vectors of the words that it was fitted on."""
    of_model, of_corpus = inputs[:model_inputs], inputs[model_inputs:]
    to_model = merge_models(of_model, weights[:model_inputs], dimensions)
    to_corpus = linear.concatenation(of_corpus, weights[model_inputs:], normalise=True, centre=True)
    model, corpus = unit(to_model(of_model)), unit(to_corpus(of_corpus))
    mapping, calibration, trust = fit_regression(corpus, model, ridge)
    joined = mixed(model, corpus, corpus @ mapping, trust, PREDICTION_WEIGHT, shares)
    result = linear.projection(linear.LinearMap(), [joined], dimensions, centre=False)
    weighing = Weighing(
        model=to_model,
        corpus=to_corpus,
        mapping=mapping,
        calibration=calibration,
        result=result,
        model_inputs=model_inputs,
    )
    return weighing, unit(result([joined]))
