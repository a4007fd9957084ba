"""Count a corpus's possible phrases, and record how each is used, in two passes."""

from collections.abc import Iterable

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.ingest.words.blocks import SENTENCE_KINDS, Block
from wordstill.ingest.words.ngrams import BREAK, LONGEST, NUMERAL, KeyIndex, Tokens
from wordstill.ingest.words.tally import Tally

MOST_CANDIDATES = 500_000
NEARBY_SENTENCES = 30

_IS_HEADING = np.isin(SENTENCE_KINDS, ["title", "heading", "term"])


class Uses:
    """Describes the uses of the commonest possible phrases. Each array has a value for each of `keys`."""

    def __init__(self, tokens: Tokens, blocks: Iterable[Block], min_count: int) -> None:
        self.tokens = tokens
        self.keys = _commonest_keys(tokens, blocks, min_count)
        self.index = KeyIndex(self.keys)
        size = len(self.keys)
        self.in_headings = np.zeros(size, np.int64)  # Uses in a title, a heading or a defined term.
        self.alone = np.zeros(size, np.int64)
        self.capitalised = np.zeros(size, np.int64)
        self.as_heading = np.zeros(size, np.int64)  # Those with only marks or numbers on both sides.
        self.repeats = np.zeros(size, np.int64)  # Uses soon after another.
        # For the singular and the plural of each phrase, its uses and its tokens.
        self._form_counts = np.zeros((size, 2), np.int64)
        self._forms = np.zeros((size, 2, LONGEST), np.int32)
        self._sides = Tally(), Tally()
        for block in blocks:
            self._add(block)
        self.counts = self._form_counts.sum(axis=1)
        # As in `find_terms`, a phrase is singular if a twentieth of its uses are.
        is_plural = self._form_counts[:, :1] * 20 < self.counts[:, None]
        self.phrases = np.where(is_plural, self._forms[:, 1], self._forms[:, 0])  # Tokens, and then zeros.

    def neighbours(self, side: int) -> tuple[Integers, Integers, Integers]:
        """Return the phrase, the token and the count of each pair of neighbours, left (0) or right (1)."""
        keys, counts = self._sides[side].commonest()
        return keys >> 32, keys & 0xFFFFFFFF, counts

    def _add(self, block: Block) -> None:
        tokens = self.tokens
        numbers = tokens.in_block(block)
        sentence_of = np.repeat(np.arange(len(block.lengths), dtype=np.int32), block.lengths + 1)
        for length, starts, keys in tokens.ngrams(numbers):
            which, phrases = self.index.find(keys)
            # In order of phrase and then of place, which also makes the updates below local.
            ordered = np.sort(phrases << 32 | starts.take(which))
            phrases, starts = ordered >> 32, ordered & 0xFFFFFFFF
            sentences = sentence_of.take(starts)
            is_repeat = (np.diff(phrases) == 0) & (np.diff(sentences) <= NEARBY_SENTENCES)
            np.add.at(self.repeats, phrases[1:][is_repeat], 1)

            is_whole = _IS_HEADING.take(block.kinds.take(sentences))
            np.add.at(self.in_headings, phrases[is_whole], 1)
            alone = block.kinds.take(sentences) > 0
            for tally, places in zip(self._sides, (starts - 1, starts + length), strict=True):
                neighbours = numbers.take(places)
                tally.add(phrases << 32 | tokens.caseless.take(neighbours))
                roles = tokens.roles.take(neighbours)
                is_whole &= (roles == BREAK) | (roles == NUMERAL)
                alone &= (roles == BREAK) | (roles == NUMERAL)
            np.add.at(self.as_heading, phrases[is_whole], 1)
            np.add.at(self.alone, phrases[alone], 1)
            np.add.at(
                self.capitalised, phrases[tokens.has_capital.take(numbers.take(starts + length - 1))], 1
            )

            forms = 2 * phrases + tokens.is_plural.take(numbers.take(starts + length - 1))
            is_new = self._form_counts.take(forms) == 0
            spelt = tokens.caseless[numbers[starts[is_new, None] + np.arange(length)]]
            self._forms.reshape(-1, LONGEST)[forms[is_new], :length] = spelt
            np.add.at(self._form_counts.reshape(-1), forms, 1)


def _commonest_keys(tokens: Tokens, blocks: Iterable[Block], min_count: int) -> Integers:
    tally = Tally()
    for block in blocks:
        for _, _, keys in tokens.ngrams(tokens.in_block(block)):
            tally.add(keys)
    return tally.commonest(MOST_CANDIDATES, min_count)[0]
