"""Load a space as gensim's KeyedVectors."""

import numpy as np
from gensim.models import KeyedVectors

from wordstill.db.store import Store
from wordstill.db.vectors import read_vectors
from wordstill.query.exports.keys import read_frequencies
from wordstill.query.lookups.headwords import reading


def keyed_vectors(store: Store, *, space: str | None = None) -> KeyedVectors:
    """Return the space's vectors as KeyedVectors, most frequent word first.

    Phrases keep their spaces. A word's `count` is its corpus frequency. In a space with no frequencies,
    counts fall from the number of words to 1, as they do when gensim loads a file.
    """
    with reading(store.connection, space) as found:
        words, values = read_vectors(store.connection, found)
        frequencies = read_frequencies(store.connection, found)
    counts = [frequencies[word] or 0 for word in words]
    keyed = KeyedVectors(values.shape[1])
    # `add_vectors` would copy the matrix twice.
    keyed.vectors, keyed.index_to_key = values, words
    keyed.key_to_index = {word: row for row, word in enumerate(words)}
    keyed.expandos["count"] = np.array(counts) if any(counts) else np.arange(len(words), 0, -1)
    return keyed
