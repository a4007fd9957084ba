"""Count integer keys in bounded memory."""

import numpy as np

from wordstill.db.bulk import Integers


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
            self._merge(self._capacity)

    def commonest(self, most: int, least: int = 1) -> tuple[Integers, Integers]:
        """Return at most `most` keys that were counted at least `least` times, in order, and their counts."""
        self._merge(most, least)
        return self._keys, self._counts

    def _merge(self, most: int, least: int = 1) -> None:
        keys, counts = np.unique(np.concatenate([self._keys, *self._waiting]), return_counts=True)
        self._waiting.clear()
        counts[keys.searchsorted(self._keys)] += self._counts - 1
        if len(keys) > most:
            least = max(least, int(np.partition(counts, -most - 1)[-most - 1]) + 1)
        self._keys, self._counts = keys[counts >= least], counts[counts >= least]
