"""Count a corpus's possible phrases, and record how each is used, in two passes."""

from collections.abc import Iterable

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.ingest.terms.matching import USES_PER_SINGULAR
from wordstill.ingest.terms.ngrams import BREAK, LONGEST, NUMERAL, Tokens, find_keys
from wordstill.ingest.text.blocks import Block

MOST_CANDIDATES = 500_000
SAMPLE_SIZE = 24

_LOTS = 1 << 30


class Uses:
    """Describes the uses of the commonest possible phrases. Its arrays have a row for each of `keys`.

    `sample` has about SAMPLE_SIZE uses of each, chosen by their sentences' hashes. Its four rows give the
    phrase, the token before it, its own last token, and the token after it.
    """

    def __init__(self, tokens: Tokens, blocks: Iterable[Block], min_count: int) -> None:
        self.tokens = tokens
        tally, (seen, numbered) = Tally(), np.zeros((2, len(tokens.roles)))
        for block in blocks:
            for _, _, keys in tokens.ngrams(numbers := tokens.in_block(block)):
                tally.add(keys)
            words = tokens.word_of.take(numbers[:-1])
            seen += np.bincount(words, minlength=len(seen))
            numbered += np.bincount(words, tokens.may_number.take(numbers[1:]), len(seen))
        self.numbered_shares = (numbered / seen.clip(1))[tokens.word_of]  # For each token.
        self.keys, rough_counts = tally.commonest(MOST_CANDIDATES, min_count)
        self._winning_lots = SAMPLE_SIZE * _LOTS // rough_counts
        self.is_heading = np.zeros(len(self.keys), bool)  # Whether it is ever a whole title, heading or term.
        # For the singular and the plural of each phrase, its uses and its tokens.
        self._form_counts = np.zeros((len(self.keys), 2), np.int64)
        self._forms = np.zeros((len(self.keys), 2, LONGEST), np.int32)
        self._samples = [np.zeros((4, 0), np.int32)]
        for block in blocks:
            self._add(block)
        self.sample = np.hstack(self._samples)
        self._samples.clear()
        self.counts = self._form_counts.sum(axis=1)
        is_plural = self._form_counts[:, :1] * USES_PER_SINGULAR < self.counts[:, None]
        self.phrases = np.where(is_plural, self._forms[:, 1], self._forms[:, 0])  # Tokens, and then zeros.

    def places_of(self, phrases: Iterable[str]) -> Integers:
        """Return the row of each phrase, or -1 if it has none."""
        keys = self.tokens.keys_of(phrases)
        places, (which, found) = np.full(len(keys), -1), find_keys(self.keys, keys)
        places[which] = found
        return places

    def _add(self, block: Block) -> None:
        tokens = self.tokens
        numbers = tokens.in_block(block)
        lots = np.repeat((block.hashes % _LOTS).astype(np.int32), block.lengths + 1)
        in_heading = np.repeat(block.is_heading, block.lengths + 1)
        for length, starts, keys in tokens.ngrams(numbers):
            which, phrases = find_keys(self.keys, keys)
            starts = starts.take(which)
            before, last, after = (numbers.take(starts + offset) for offset in (-1, length - 1, length))
            is_drawn = lots.take(starts) < self._winning_lots.take(phrases)
            self._samples.append(np.stack([phrases, before, last, after], dtype=np.int32)[:, is_drawn])

            # A heading may have a number, or an aside: 30.3. Write-Ahead Logging (WAL).
            headed = np.flatnonzero(in_heading.take(starts))
            is_whole = np.isin(tokens.roles[[before[headed], after[headed]]], [BREAK, NUMERAL]).all(axis=0)
            self.is_heading[phrases[headed[is_whole]]] = True

            forms = 2 * phrases + tokens.is_plural.take(last)
            is_new = self._form_counts.take(forms) == 0
            spelt = tokens.caseless[numbers[starts[is_new, None] + np.arange(length)]]
            self._forms.reshape(-1, LONGEST)[forms[is_new], :length] = spelt
            np.add.at(self._form_counts.reshape(-1), forms, 1)


class Tally:
    """Counts 64-bit keys. The counts are exact until there are over `capacity` distinct keys.

    Then the rarest are forgotten, so that a count may be too low, but never too high.
    """

    def __init__(self, capacity: int = 1 << 22) -> None:
        self._capacity = capacity
        self._keys: Integers = np.zeros(0, np.int64)
        self._counts: Integers = np.zeros(0, np.int64)
        self._waiting: list[Integers] = []

    def add(self, keys: Integers) -> None:
        """Count each of the keys."""
        self._waiting.append(keys)
        if sum(map(len, self._waiting)) > 2 * self._capacity:
            self.commonest(self._capacity)

    def commonest(self, most: int, least: int = 1) -> tuple[Integers, Integers]:
        """Return at most `most` keys that were counted at least `least` times, in order, and their counts."""
        keys, counts = np.unique(np.concatenate([self._keys, *self._waiting]), return_counts=True)
        self._waiting.clear()
        counts[keys.searchsorted(self._keys)] += self._counts - 1
        if len(keys) > most:
            least = max(least, int(np.partition(counts, -most - 1)[-most - 1]) + 1)
        self._keys, self._counts = keys[counts >= least], counts[counts >= least]
        return self._keys, self._counts
