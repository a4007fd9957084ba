"""Find where in a corpus the spellings of a space's words occur."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.privacy import Origins
from wordstill.ingest.terms.sequences import SequenceFinder
from wordstill.ingest.terms.splits import possible_splits
from wordstill.ingest.text.blocks import last_token_id
from wordstill.ingest.text.tokens import tokeniser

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
        reader, tokens = self._reader, self._reader.folded_tokens()
        own = tokeniser(reader.corpus.language, reader.corpus.rules)
        number_of = {folded: id_ for id_, folded in tokens}  # One of its tokens stands for a folded spelling.
        numbers = np.zeros(last_token_id(reader.connection, reader.corpus) + 1, np.int64)
        numbers[[id_ for id_, _ in tokens]] = [number_of[folded] for _, folded in tokens]
        splits = [
            (index, [number_of[token] for token in split])
            for index, spelling in enumerate(spellings)
            for split in possible_splits(own.spelling(spelling), own, number_of)
            if split and all(token in number_of for token in split)
        ]
        lowest = np.full(len(spellings), np.iinfo(np.int64).max)
        highest, uncounted = np.zeros((2, len(spellings)), np.int64)
        finder = SequenceFinder([split for _, split in splits])
        owners = np.array([index for index, _ in splits])
        for block in reader.blocks if splits else ():
            origins, is_repeat = self._origins.of(block.ids), reader.counted.are_repeats(block)
            is_uncounted = is_repeat | reader.counted.are_foreign(block)
            for _, places, found in finder.find(block, numbers.take(block.tokens)):
                sentences, indices = block.sentence_of[places], owners[found]
                np.add.at(uncounted, indices[is_uncounted[sentences]], 1)
                is_first = ~is_repeat[sentences]
                np.minimum.at(lowest, indices[is_first], origins[sentences[is_first]])
                np.maximum.at(highest, indices[is_first], origins[sentences[is_first]])
        return [
            Spread({low, high} if high else set(), uses)
            for low, high, uses in zip(lowest.tolist(), highest.tolist(), uncounted.tolist(), strict=True)
        ]
