"""Join a language model's vectors with a corpus's, giving the corpus more weight in the field's own words.

A word that a corpus uses far more than general language does is mostly a term of its field, and often has a
meaning of its own there: heap, page, vacuum. A word that the model does not know at all is found as in
`grounding`.
"""

import numpy as np
import scipy

from wordstill.db.vectors import Matrix
from wordstill.distil.methods.grounding import Grounding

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
