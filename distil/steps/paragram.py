"""Train PARAGRAM (Wieting et al. 2015) as Ferret (2022) runs it: the attract half of Attract-Repel.

The gradient is computed explicitly and touches only the rows of a batch, so the cost of a step does not grow
with the vocabulary.
"""

from typing import Annotated

import numpy as np
import scipy
from numpy.random import Generator

from wordstill.db.bulk import Integers, batched
from wordstill.db.console.progress import progress
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix, unit
from wordstill.distil.options import Batch, Rate, Seed
from wordstill.distil.steps.generalise import Links, Retrofit
from wordstill.distil.steps.step import Normalise

FIRST_ACCUMULATOR = 0.1
LARGEST_GRADIENT = 2.0
SHARE_OF_NEAREST_NEGATIVES = 0.5


class Paragram(Retrofit):
    """Draw each word's token vectors together, and away from other words', by PARAGRAM."""

    method = "paragram"

    batch: Batch = 128
    margin: Annotated[float, Setting("By how much a pair should beat a negative.", 0, 2)] = 0.6
    regularisation: Annotated[float, Setting("The pull back to the starting vectors.", 0, 1000)] = 1e-9
    rate: Rate = 0.05
    seed: Seed = 0
    normalise: Normalise = False

    def move(self, links: Links) -> Matrix:
        """Minimise a margin loss on the linked pairs with Adagrad, and return all vectors at length 1."""
        rng = np.random.default_rng(self.seed)
        moved, accumulator = links.vectors.copy(), np.full_like(links.vectors, FIRST_ACCUMULATOR)
        with progress("PARAGRAM", self.epochs * len(links.pairs), "pairs") as advance:
            for _ in range(self.epochs):
                for chosen in batched(rng.permutation(len(links.pairs)), self.batch):
                    pairs = links.pairs[chosen]
                    self._step(links, pairs, moved, accumulator, rng)
                    advance(len(pairs))
        del accumulator
        return unit(moved)

    def _step(
        self, links: Links, pairs: Integers, moved: Matrix, accumulator: Matrix, rng: Generator
    ) -> None:
        rows, places = np.unique(pairs.ravel(), return_inverse=True)
        vectors = moved[rows]
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None].clip(min=1e-12)
        units = vectors / lengths
        cosines = units @ units.T
        negatives = choose_negatives(cosines, links.words[rows], places, rng)
        gradient = hinge_gradient(units, cosines, places, negatives, self.margin)
        gradient /= lengths
        pull = (self.regularisation * np.bincount(places)).astype(np.float32)
        gradient += pull[:, None] * (vectors - links.vectors[rows])
        gradient.clip(-LARGEST_GRADIENT, LARGEST_GRADIENT, out=gradient)
        accumulator[rows] = summed = accumulator[rows] + gradient * gradient  # Adagrad
        gradient /= np.sqrt(summed, out=summed)
        gradient *= self.rate
        moved[rows] = np.subtract(vectors, gradient, out=vectors)


def choose_negatives(cosines: Matrix, words: Integers, places: Integers, rng: Generator) -> Integers:
    """Choose a negative example for each of `places`: the nearest vector of another word, or a random one.

    The result is -1 where the batch has no other word.
    """
    scores = cosines[places]
    at_random = rng.random(len(places)) >= SHARE_OF_NEAREST_NEGATIVES
    scores[at_random] = rng.random((at_random.sum(), len(words)), dtype=np.float32)
    same_word = words[places, None] == words
    scores[same_word] = -np.inf
    return np.where(same_word.all(axis=1), -1, scores.argmax(axis=1))


def hinge_gradient(
    units: Matrix, cosines: Matrix, places: Integers, negatives: Integers, margin: float
) -> Matrix:
    """Return the gradient of the hinge loss with respect to the unit vectors.

    The loss is the sum of max(0, margin + cos(anchor, negative) - cos(anchor, partner)). `places` is the
    flattened list of pairs: left, right, left, right.
    """
    partners = places.reshape(-1, 2)[:, ::-1].ravel()
    active = (negatives >= 0) & (margin + cosines[places, negatives] > cosines[places, partners])
    anchors, far, near = places[active], negatives[active], partners[active]
    rows = np.concatenate([anchors, far, anchors, near])
    columns = np.concatenate([far, anchors, near, anchors])
    signs = np.repeat(np.array([1, -1], dtype=np.float32), 2 * len(anchors))
    # The derivative of cos(i, j) by i is j - cos(i, j) i, so the second part goes on the diagonal.
    weights = np.concatenate([signs, -signs * cosines[rows, columns]])
    mixing = scipy.sparse.csr_array(
        (weights, (np.tile(rows, 2), np.append(columns, rows))), shape=cosines.shape
    )
    gradient: Matrix = mixing @ units
    return gradient
