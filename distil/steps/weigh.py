"""Join a language model's vectors with a corpus's, giving the corpus more weight in the field's own words.

A word that a corpus uses far more than general language does is mostly a term of its field, and often has a
meaning of its own there: heap, page, vacuum. A word that the model does not know at all is found as in
`grounding`. This is the default recipe's merge.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Annotated, Literal

import numpy as np
import scipy

from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.vectors import Matrix
from wordstill.distil.methods.grounding import Grounding
from wordstill.distil.options import PAIRS
from wordstill.distil.steps.combine import Combination, check_weights
from wordstill.distil.steps.ground import Ground
from wordstill.distil.vocabulary.keyness import keyness_and_frequencies

LEAST_SHARE, MOST_SHARE = 0.15, 0.6  # The corpus's, of a cosine.
MIDDLE_KEYNESS, STEEPNESS = 1.5, 2
HALF_RELIABLE_USES = 5


def corpus_shares(keyness: Matrix, frequencies: Matrix) -> Matrix:
    """Return how much each word should follow the corpus. NaN stands for what is unknown.

    Keyness is the log of how many times commoner the word is in the corpus than in general language.
    """
    is_term = scipy.special.expit(STEEPNESS * np.nan_to_num(keyness - MIDDLE_KEYNESS))
    reliability = np.nan_to_num(frequencies / (frequencies + HALF_RELIABLE_USES), nan=1)
    return np.asarray(LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * is_term * reliability, np.float32)


class Weighing(Grounding):
    """A grounding that leans less on predictions, and is given each word's `corpus_shares`."""

    prediction_weight = 0.2
    least_share = LEAST_SHARE


class Weigh(Ground):
    """Merge the model's vectors with the corpus's, following the corpus in the words typical of it.

    The model's spaces come first. The last input is the corpus's, as is any baseline just before it.
    """

    method = "weigh"
    transform_type = Weighing

    judge: Annotated[
        int | Literal["auto"] | None, replace(PAIRS, help="Judge the entries, asking a model about N pairs.")
    ] = None

    def check(self, inputs: Sequence[Input]) -> None:
        """Require a weight for each input, if there are any, and one above 0 on each side."""
        Combination.check(self, inputs)  # `Ground` would ask for one weight fewer.
        check_weights(self.weights, len(inputs))
        models = self.count_models(inputs)
        if self.weights and not (any(self.weights[:models]) and any(self.weights[models:])):
            raise InputError("--weights needs a number above 0 for a model's space, and one for a corpus's.")

    def shares(self, draft: Draft, words: list[str]) -> Matrix:
        """Give the corpus a larger share of the words that are typical of it."""
        return corpus_shares(*keyness_and_frequencies(draft.connection, draft.inputs[-1], words))

    def count_models(self, inputs: Sequence[Input]) -> int:
        """Count the inputs before the corpus's, which are the last and any baselines just before it."""
        baselines = takewhile(lambda one: one.recipe.kind == "baseline", reversed(inputs[1:-1]))
        return len(inputs) - 1 - len(list(baselines))
