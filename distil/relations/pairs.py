"""Hold pairs of words as arrays, and read a thesaurus's entries in that form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection, snapshot
from wordstill.db.vectors import Matrix

DEEPEST_READ = 100
PAIRS_AT_ONCE = 2_000

Flags = NDArray[np.bool_]
Links: TypeAlias = sparse.csr_array  # A value for some pairs, with a row for each first word.


@dataclass(frozen=True)
class Pairs:
    """Pairs of words, each word given by its index in a list."""

    first: Integers
    second: Integers

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: Integers | Flags | slice) -> "Pairs":
        return Pairs(self.first[chosen], self.second[chosen])

    @staticmethod
    def joined(parts: Sequence["Pairs"]) -> "Pairs":
        """Return the pairs of all the parts."""
        return Pairs(*np.hstack([np.empty((2, 0), np.int64), *([one.first, one.second] for one in parts)]))

    @staticmethod
    def of(links: Links) -> "Pairs":
        """Return the pairs that have a value."""
        return Pairs(*np.array(links.nonzero(), np.int64))

    def values_in(self, links: Links) -> Matrix:
        """Return each pair's value, or 0."""
        return np.asarray(links[self.first, self.second] if len(self) else [], links.dtype)

    def as_links(self, values: ArrayLike, words: int) -> Links:
        """Give each pair a value. Those of a repeated pair add up."""
        return Links((np.broadcast_to(values, len(self)), (self.first, self.second)), shape=(words, words))

    @property
    def swapped(self) -> "Pairs":
        """The same pairs the other way round."""
        return Pairs(self.second, self.first)

    @property
    def keys(self) -> Integers:
        """A number for each pair, which depends on the order of its words."""
        return self.first.astype(np.int64) << 32 | self.second

    def distinct(self) -> tuple["Pairs", Integers]:
        """Deduplicate the pairs, later word first. Also return each input pair's index in the result."""
        ordered = Pairs(np.maximum(self.first, self.second), np.minimum(self.first, self.second))
        _, kept, inverse = np.unique(ordered.keys, return_index=True, return_inverse=True)
        return ordered[kept], inverse

    def indices_of(self, others: "Pairs") -> Integers:
        """Return the index in `self` of each pair in `others`, or -1."""
        keys, order = self._sorted
        wanted = others.keys
        nearest = keys.searchsorted(wanted)
        return np.where(keys[nearest] == wanted, order[nearest], -1)

    @cached_property
    def _sorted(self) -> tuple[Integers, Integers]:
        keys = np.append(self.keys, np.iinfo(np.int64).max)  # A sentinel, for keys beyond all others.
        order = np.argsort(keys)
        return keys[order], order


def links_from(values: Sequence[Mapping[int, float]]) -> Links:
    """Link each word to the words that its mapping has. The index -1 and the word itself are left out."""
    rows = [(word, *link) for word, own in enumerate(values) for link in own.items() if -1 < link[0] != word]
    first, second, strengths = np.array(rows, np.float32).reshape(-1, 3).T
    return Pairs(first.astype(np.int64), second.astype(np.int64)).as_links(strengths, len(values))


def products(vectors: Matrix, pairs: Pairs) -> Matrix:
    """Return the dot product of each pair's vectors."""
    found = np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        some = pairs[start : start + PAIRS_AT_ONCE]
        found[start : start + len(some)] = np.einsum("ij,ij->i", vectors[some.first], vectors[some.second])
    return found


@dataclass(frozen=True)
class Entries:
    """A thesaurus, with its words most frequent first. The arrays have a row for each word."""

    words: list[str]
    frequencies: Matrix  # NaN where unknown.
    neighbours: Integers  # In cosine order, padded with -1.
    scores: Matrix  # Padded with NaN.

    def ranks(self, pairs: Pairs) -> Integers:
        """Return the rank of each second word in the entry of the first. An unlisted word ranks last."""
        ranks = np.empty(len(pairs), np.int64)
        for start in range(0, len(pairs), 100_000):
            some = pairs[start : start + 100_000]
            is_there = self.neighbours[some.first] == some.second[:, None]
            ranks[start : start + len(some)] = np.where(is_there.any(1), is_there.argmax(1), DEEPEST_READ) + 1
        return ranks

    def nearest(self, k: int) -> Pairs:
        """Pair each word with its first `k` neighbours."""
        words, ranks = np.nonzero(self.neighbours[:, :k] >= 0)
        return Pairs(words, self.neighbours[words, ranks])

    def lists(self, pairs: Pairs) -> Flags:
        """Tell which second words are in the entry of the first."""
        return self.ranks(pairs) <= DEEPEST_READ

    def scores_of(self, pairs: Pairs, ranks: Integers) -> Matrix:
        """Return the score of each second word in the entry of the first, or NaN, given their `ranks`."""
        return np.where(
            ranks <= DEEPEST_READ, self.scores[pairs.first, ranks.clip(max=DEEPEST_READ) - 1], np.nan
        )

    def with_words(self, words: list[str]) -> "Entries":
        """Return the thesaurus with further words, which have empty entries."""
        rows = (0, len(words)), (0, 0)
        return Entries(
            self.words + words,
            np.pad(self.frequencies, rows[0], constant_values=np.nan),
            np.pad(self.neighbours, rows, constant_values=-1),
            np.pad(self.scores, rows, constant_values=np.nan),
        )


def read_entries(connection: Connection, space_id: int, thesaurus_id: int | None) -> Entries:
    """Read the words of a space or a draft, and the start of each one's entry."""
    listed = connection.execute(
        "SELECT word, frequency FROM wordstill.space_word WHERE space_id = %s "
        "ORDER BY frequency DESC NULLS LAST, position, word",
        [space_id],
    ).fetchall()
    index = {word: number for number, (word, _) in enumerate(listed)}
    neighbours = np.full((len(listed), DEEPEST_READ), -1, np.int32)
    scores = np.full(neighbours.shape, np.nan, np.float32)
    with snapshot(connection), connection.cursor("entries_to_judge", binary=True) as stored:
        stored.itersize = 2_000
        stored.execute(
            "SELECT word, neighbours[:%(depth)s], substr(array_send(scores[:%(depth)s]), 21) "
            "FROM wordstill.thesaurus_entry WHERE build_id = %(build)s",
            {"depth": DEEPEST_READ, "build": thesaurus_id},
        )
        for word, near, sent in stored:
            neighbours[index[word], : len(near)] = [index[one] for one in near]
            scores[index[word], : len(near)] = np.frombuffer(sent, ">f4")[1::2]  # Skip each element's length.
    frequencies = np.array([frequency for _, frequency in listed], np.float32)
    return Entries(list(index), frequencies, neighbours, scores)
