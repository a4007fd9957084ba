"""Load a space as gensim's KeyedVectors."""

from typing import Any

import numpy as np

from wordstill.db.errors import require_gensim
from wordstill.db.spaces import read_frequencies
from wordstill.db.store import Store
from wordstill.db.vectors import read_vectors
from wordstill.ingest.text.folding import fold_in
from wordstill.query.lookups.forms import inflections_of
from wordstill.query.lookups.headwords import reading

require_gensim("keyed_vectors")
from gensim.models import KeyedVectors  # noqa: E402


class LemmaVectors(KeyedVectors):  # type: ignore[misc]
    """KeyedVectors in which any form of a word, in any case, finds its headword's row."""

    headwords: dict[str, str]
    language = "en"

    def get_index(self, key: Any, default: int | None = None) -> Any:
        """Return the row of a word. gensim finds every key through this."""
        if isinstance(key, str) and key not in self.key_to_index and key not in self.headwords:
            key = fold_in(self.language, key)
        return super().get_index(self.headwords.get(key, key), default)


def keyed_vectors(store: Store, *, space: str | None = None) -> KeyedVectors:
    """Return the space's vectors as KeyedVectors, most frequent word first.

    Phrases keep their spaces. A word's `count` is its corpus frequency. In a space with no frequencies,
    counts fall from the number of words to 1, as they do when gensim loads a file. In a space of lemmas,
    any form of a word is a key too. If the space has a corpus, a key's case does not matter.
    """
    with reading(store.connection, space) as found:
        words, values = read_vectors(store.connection, found)
        frequencies = read_frequencies(store.connection, found)
        forms = inflections_of(store.connection, found)
        keyed = (LemmaVectors if forms or found.corpus else KeyedVectors)(values.shape[1])
        if isinstance(keyed, LemmaVectors):
            keyed.headwords = {form: word for word, listed in forms.items() for form in listed}
            keyed.language = found.language
    counts = [frequencies[word] or 0 for word in words]
    # `add_vectors` would copy the matrix twice.
    keyed.vectors, keyed.index_to_key = values, words
    keyed.key_to_index = {word: row for row, word in enumerate(words)}
    keyed.expandos["count"] = np.array(counts) if any(counts) else np.arange(len(words), 0, -1)
    return keyed
