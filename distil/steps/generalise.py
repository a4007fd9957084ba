"""Refine a space by drawing each word's token vectors together, by Ferret's (2022) three schemes.

PARAGRAM (Wieting et al. 2015) is trained as he runs it: the attract half of Attract-Repel. The gradient is
computed explicitly and touches only the rows of a batch, so the cost of a step does not grow with the
vocabulary.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Annotated, Literal, NamedTuple

import numpy as np
import scipy
from numpy.random import Generator

from wordstill.db.bulk import Integers, batched
from wordstill.db.connection import scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import progress
from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import ENCODE, Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix, Vectors, fetch_vectors, unit
from wordstill.distil.options import Batch, Epochs, Rate, Seed
from wordstill.distil.steps.refine import Refinement
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Normalise

MOST_PAIRS = 100_000_000

FIRST_ACCUMULATOR = 0.1
LARGEST_GRADIENT = 2.0
SHARE_OF_NEAREST_NEGATIVES = 0.5


class Links(NamedTuple):
    """Holds vectors, and the pairs of them that should be drawn together."""

    vectors: Matrix
    words: Integers  # The word of each vector.
    pairs: Integers  # (pairs, 2)


def generalise(tokens: Matrix, counts: Integers, scheme: str, move: Callable[[Links], Matrix]) -> Matrix:
    """Draw each word's token vectors together with `move`, and return one vector for each word.

    A word's `counts[word]` token vectors are adjacent rows of `tokens`.
    """
    words = np.repeat(np.arange(len(counts)), counts)
    averaging = scipy.sparse.csr_array((1 / counts[words], (words, np.arange(len(words)))), dtype=np.float32)
    pairs = linked_pairs(counts, scheme)
    if scheme == "gen+agg":
        means: Matrix = averaging @ move(Links(tokens, words, pairs))
        return means
    with_means = np.vstack([tokens, averaging @ tokens])
    return move(Links(with_means, np.append(words, np.arange(len(counts))), pairs))[len(tokens) :]


def linked_pairs(counts: Integers, scheme: str) -> Integers:
    """Return the pairs of row indices that a scheme links.

    The token vectors are numbered first, and then the words' mean vectors.
    """
    parts = [np.empty((0, 2), dtype=np.intp)]
    if scheme != "agg+gen-agg":
        if (total := int((counts * (counts - 1) // 2).sum())) > MOST_PAIRS:
            raise InputError(
                f"The scheme {scheme} would link {total:,} pairs of mentions, and the limit is "
                f"{MOST_PAIRS:,}. Use --scheme agg+gen-agg, or a space with fewer mentions of each word."
            )
        starts = np.cumsum(counts) - counts
        for count in np.unique(counts):
            within = np.column_stack(np.triu_indices(count, 1))
            parts.append((starts[counts == count, None, None] + within).reshape(-1, 2))
    if scheme != "gen+agg":
        words = np.repeat(np.arange(len(counts)), counts)
        # A word with one token vector gets no link, and so keeps that vector.
        parts.append(np.column_stack([len(words) + words, np.arange(len(words))])[counts[words] > 1])
    return np.vstack(parts)


class Retrofit(Refinement):
    """Draw each word's token vectors together by retrofitting."""

    method = "retrofit"
    why_cannot_add_words = "moves the token vectors of all its words together"

    scheme: Annotated[
        Literal["agg+gen-agg", "agg+gen-all", "gen+agg"], Setting("Which vectors are linked.")
    ] = "agg+gen-agg"
    epochs: Epochs = 50

    def check(self, inputs: Sequence[Input]) -> None:
        """Require an input that was pooled from token vectors."""
        super().check(inputs)
        name, recipe = inputs[0]
        if recipe.kind != ENCODE:
            pooled = [one.name for step in recipe.steps() for one in step.inputs if one.recipe.kind == ENCODE]
            example = f", such as {pooled[0]}" if pooled else ""
            raise InputError(
                f"{self.method} moves token vectors, and {name} is not pooled from any. "
                f"Name a space that is{example}, or choose another --method."
            )

    def refine(self, run: Run, draft: Draft) -> Vectors:
        """Move the input's token vectors, and return one vector for each word."""
        (space,) = draft.inputs
        read = "SELECT word, halfvec_send(embedding) FROM wordstill.tokens_of(%s)"
        mentions = "SELECT count(*) FROM wordstill.selection WHERE space_id = %s"
        shape = scalar(run.connection, mentions, [space.id]), space.dimensions or 0
        tokens = fetch_vectors(run.connection, f'{read} ORDER BY word COLLATE "C", rank', [space.id], shape)
        counts = Counter(tokens.words)
        if len(counts) == len(tokens.words):
            log.warning("Each word of %s has one token vector, so none will move.", space.name)
        values = unit(tokens.values) if self.values().get("normalise") else tokens.values
        moved = generalise(values, np.array(list(counts.values())), self.scheme, self.move)
        return Vectors(list(counts), moved)

    def move(self, links: Links) -> Matrix:
        """Retrofit the vectors to their links (Faruqui et al. 2015).

        In each epoch, a vector moves to halfway between its starting point and the mean of its neighbours.
        """
        start, size = unit(links.vectors), len(links.vectors)
        alone = np.setdiff1d(np.arange(size), links.pairs)  # These link to themselves, and so stay.
        sources, targets = np.vstack([links.pairs, links.pairs[:, ::-1], np.column_stack([alone, alone])]).T
        shares = 1 / np.bincount(sources)[sources]
        averaging = scipy.sparse.csr_array((shares, (sources, targets)), (size, size), np.float32)
        moved = start
        for _ in range(self.epochs):
            moved = averaging @ moved
            moved += start
            moved /= 2
        return moved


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
