"""Find spellings in a corpus's blocks, in any case, so that any space's words can be looked for."""

from collections.abc import Iterable, Iterator

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.sequences import SequenceFinder
from wordstill.ingest.text.blocks import Block
from wordstill.ingest.text.tokens import tokeniser

_SPLITS = """
    SELECT place - 1, split FROM unnest(%b::text[]) WITH ORDINALITY AS listed (spelling, place),
         wordstill.split_spelling(%s, spelling) AS split
"""


class SpellingFinder:
    """Finds spellings as sequences of folded tokens. Of two with the same tokens, it finds the first."""

    def __init__(self, reader: CorpusReader, spellings: Iterable[str]) -> None:
        corpus, tokens = reader.corpus, reader.folded_tokens
        number_of = {folded: id_ for id_, folded in tokens}  # One of its tokens stands for a folded spelling.
        self._numbers = np.zeros(max(number_of.values(), default=0) + 1, np.int64)
        self._numbers[[id_ for id_, _ in tokens]] = [number_of[folded] for _, folded in tokens]
        folded = list(map(tokeniser(corpus.language, corpus.rules).spelling, spellings))
        owners: dict[tuple[int, ...], int] = {}
        for index, split in sorted(reader.connection.execute(_SPLITS, [folded, corpus.id])):
            owners.setdefault(tuple(number_of.get(token, 0) for token in split), index)
        self._finder, self._owners = SequenceFinder(list(owners)), np.array(list(owners.values()), np.int64)

    def find(self, block: Block) -> Iterator[tuple[int, Integers, Integers]]:
        """Yield the matches of each length: that length, where each starts, and the index of its spelling."""
        for length, places, found in self._finder.find(block, self._numbers[block.tokens]):
            yield length, places, self._owners[found]
