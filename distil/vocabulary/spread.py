"""Find where in a corpus the spellings of a space's words occur."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordstill.distil.vocabulary.spellings import SpellingFinder
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.privacy import Origins

Forms = Mapping[str, list[str]]  # Maps a word to its other forms.


class Spread(NamedTuple):
    """Describes the uses of one spelling, in any case."""

    origins: set[int]  # The lowest and the highest among the first copies of its sentences.
    uncounted_uses: int  # Those in repeated and foreign sentences.


class Spreads:
    """Measures spellings in one pass over a corpus, and remembers them for a run's other spaces."""

    def __init__(self, reader: CorpusReader) -> None:
        self._reader = reader
        self._origins = Origins(reader.connection, reader.corpus)
        self._known: dict[str, Spread] = {}

    def private(self, forms: Forms) -> Iterator[str]:
        """Yield the private spellings. A word counts with all its forms, and another form by itself."""
        known, is_private = self._including(forms), self._origins.is_private
        for word, others in forms.items():
            if is_private([origin for spelling in (word, *others) for origin in known[spelling].origins]):
                yield word
            yield from (form for form in others if is_private(known[form].origins))

    def uncounted_uses(self, forms: Forms) -> dict[str, int]:
        """Return the uses that do not count, in all its forms, of each word that has any."""
        known = self._including(forms)
        return {
            word: uses
            for word, others in forms.items()
            if (uses := sum(known[spelling].uncounted_uses for spelling in (word, *others)))
        }

    def _including(self, forms: Forms) -> dict[str, Spread]:
        if new := sorted({*forms, *chain(*forms.values())} - self._known.keys()):
            self._known.update(zip(new, self._measure(new), strict=True))
        return self._known

    def _measure(self, spellings: list[str]) -> list[Spread]:
        reader, finder = self._reader, SpellingFinder(self._reader, spellings)
        lowest = np.full(len(spellings), np.iinfo(np.int64).max)
        highest, uncounted = np.zeros((2, len(spellings)), np.int64)
        for block in reader.blocks:
            origins, is_repeat = self._origins.of(block.ids), reader.counted.are_repeats(block)
            is_uncounted = is_repeat | reader.counted.are_foreign(block)
            for _, places, indices in finder.find(block):
                sentences = block.sentence_of[places]
                np.add.at(uncounted, indices[is_uncounted[sentences]], 1)
                is_first = ~is_repeat[sentences]
                np.minimum.at(lowest, indices[is_first], origins[sentences[is_first]])
                np.maximum.at(highest, indices[is_first], origins[sentences[is_first]])
        return [
            Spread({low, high} if high else set(), uses)
            for low, high, uses in zip(lowest.tolist(), highest.tolist(), uncounted.tolist(), strict=True)
        ]
