"""Describe senses in their space's terms: by a vector, its neighbours, and telling collocates."""

import math
from collections import Counter

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.connection import column
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import Space, read_frequencies
from wordstill.db.vectors import Matrix, unit, vectors_of
from wordstill.distil.senses.clustering import centres
from wordstill.distil.senses.lines import CONTEXT_REACH

NEIGHBOURS, COLLOCATES = 50, 10
WORDS_IN_THE_CENTRE = 5_000
FREQUENCY_POWER = -0.25  # A context word's weight, as in `wordstill.embed`.
CONTEXT_PULL = 1.5  # How far a sense's contexts draw it from the word's own vector.


class Describer:
    """Reads the contexts of mentions with a space's vectors."""

    def __init__(self, space: Space) -> None:
        self.space, self._corpus_words = space, find_corpus(space.connection, space.corpus).words
        self._uses = {word: uses or 1 for word, uses in read_frequencies(space.connection, space).items()}
        common = list(self._uses)[:WORDS_IN_THE_CENTRE]
        self._centre = unit(
            np.array([self._uses[word] for word in common], np.float32) @ self._weighted(common)
        )

    def context_vectors(self, contexts: list[set[str]]) -> Matrix:
        """Return a unit vector for each context, less what all contexts share. An empty one has zeros."""
        words = sorted(set().union(*contexts))
        has_word = np.array([[word in context for word in words] for context in contexts], np.float32)
        sums = unit(has_word @ self._weighted(words))
        return unit(sums - np.outer(sums @ self._centre, self._centre))

    def sense_vectors(self, word: str, contexts: Matrix, labels: Integers) -> Matrix:
        """Return a vector for each sense: the word's own, drawn from its usual contexts to the sense's."""
        own = unit(vectors_of(self.space.connection, self.space, [word]))
        of_senses = centres(contexts, labels)
        usual = np.average(of_senses, axis=0, weights=np.bincount(labels))
        return unit(own + CONTEXT_PULL * (of_senses - usual).astype(np.float32))

    def collocates(self, own: list[set[str]], others: list[set[str]]) -> list[str]:
        """Return the words that are commoner round a sense than round the others and in the corpus."""
        here, elsewhere = (Counter(word for context in some for word in context) for some in (own, others))
        scores = {}
        for word, count in here.items():
            by_chance = 2 * CONTEXT_REACH * self._uses[word] / self._corpus_words
            expected = len(own) * max(by_chance, elsewhere[word] / max(len(others), 1))
            if count > max(expected, 1):
                scores[word] = count * math.log(count / expected)
        return sorted(scores, key=lambda word: (-scores[word], word))[:COLLOCATES]

    def _weighted(self, words: list[str]) -> Matrix:
        weights = np.array([self._uses[word] for word in words], np.float32) ** FREQUENCY_POWER
        return unit(vectors_of(self.space.connection, self.space, words)) * weights[:, None]


def nearest_to(space: Space, word: str, target: Matrix, k: int = NEIGHBOURS) -> list[str]:
    """Return the `k` words nearest to a vector, other than `word`."""
    searched = "SELECT neighbour FROM wordstill.search_vectors(%s, %s, %s, %s::real[]::halfvec, %s, %s)"
    values = [space.vectors.bare_name, space.name, word, target.tolist(), k, space.ef_search]
    return column(space.connection, searched, values)
