"""Score the words of two languages as each other's translations, with no dictionary and no parallel text.

A multilingual model reads each term alone. The pairs that it is sure of give a rotation between the two
spaces, which knows how each corpus uses its words. A pair's score has both.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy

from wordstill.db.bulk import Integers, batched
from wordstill.db.vectors import Matrix

WORDS_PER_PRODUCT = 1_000
HUB_NEIGHBOURS = 10
MODEL_SHARE = 0.35  # Of a pair's cosine.
# On the log of how many times commoner one word is in its corpus than the other. It counts more if the two
# are spelt alike, since the rarer is then mostly text that was left untranslated.
FREQUENCY_WEIGHT, WEIGHT_IF_ALIKE = 0.03, 0.13
# From a logistic regression on a pair's score, and on its log probability among the word's candidates.
TEMPERATURE, SCORE_WEIGHT, LEAD_WEIGHT, BIAS = 0.05, 5.8, 0.15, -2.1


class Side(NamedTuple):
    """One language's words: their unit vectors in a space that both share, and their log frequencies."""

    vectors: Matrix
    log_shares: Matrix
    spellings: Integers  # A hash of each.

    def joined_with(self, of_corpus: Matrix) -> "Side":
        """Return a side whose cosines are the weighted mean of these, a model's, and a corpus's."""
        parts = [self.vectors * MODEL_SHARE**0.5, of_corpus * (1 - MODEL_SHARE) ** 0.5]
        return self._replace(vectors=np.hstack(parts))


def nearest(own: Matrix, other: Matrix, k: int) -> tuple[Integers, Matrix]:
    """Return the places of the `k` rows of `other` that are nearest to each of `own`, and their cosines."""
    return _best((some @ other.T for some in batched(own, WORDS_PER_PRODUCT)), k)


def best_candidates(own: Side, other: Side, *, k: int) -> tuple[Integers, Matrix]:
    """Return the places of each word's `k` best counterparts, and their scores.

    A score is CSLS (Conneau et al. 2018), which discounts a word that is near to everything.
    """
    own_hubness = nearest(own.vectors, other.vectors, HUB_NEIGHBOURS)[1].mean(axis=1)
    other_hubness = nearest(other.vectors, own.vectors, HUB_NEIGHBOURS)[1].mean(axis=1)

    def scores_of(rows: Integers) -> Matrix:
        csls = 2 * own.vectors[rows] @ other.vectors.T - own_hubness[rows, None] - other_hubness
        is_alike = own.spellings[rows, None] == other.spellings
        weights = np.where(is_alike, np.float32(WEIGHT_IF_ALIKE), np.float32(FREQUENCY_WEIGHT))
        return np.asarray(csls - weights * np.abs(own.log_shares[rows, None] - other.log_shares))

    return _best(map(scores_of, batched(np.arange(len(own.vectors)), WORDS_PER_PRODUCT)), k)


def mutual_pairs(first: Side, second: Side) -> tuple[Integers, Integers]:
    """Return the places, on each side, of the pairs whose words are each other's best counterparts."""
    forward = best_candidates(first, second, k=1)[0][:, 0]
    backward = best_candidates(second, first, k=1)[0][:, 0]
    mutual = np.flatnonzero(backward[forward] == np.arange(len(forward)))
    return mutual, forward[mutual]


def confidences(scores: Matrix) -> Matrix:
    """Return the probability that each candidate is a right translation."""
    lead = scipy.special.log_softmax(scores / TEMPERATURE, axis=1)
    return np.asarray(scipy.special.expit(SCORE_WEIGHT * scores + LEAD_WEIGHT * lead + BIAS))


def _best(batches: Iterable[Matrix], k: int) -> tuple[Integers, Matrix]:
    """Return the columns of the `k` largest values of each row, largest first, and those values."""
    places, values = [], []
    for batch in batches:
        columns = np.argpartition(-batch, min(k, batch.shape[1]) - 1, axis=1)[:, :k]
        order = np.argsort(-np.take_along_axis(batch, columns, axis=1), axis=1, kind="stable")
        places.append(np.take_along_axis(columns, order, axis=1))
        values.append(np.take_along_axis(batch, places[-1], axis=1))
    return np.vstack(places), np.vstack(values)
