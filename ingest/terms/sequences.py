"""Find many token sequences at once in the blocks of a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.blocks import Block

HASH_MULTIPLIER = np.int64(0x5851F42D4C957F2D)


class SequenceFinder:
    """Finds sequences of positive numbers, by walking a trie from every place of a block at once."""

    def __init__(self, sequences: Sequence[Sequence[int]]) -> None:
        children: dict[int, int] = {}  # From `node << 32 | value` to the next node. The root is 0.
        last_nodes = []
        for sequence in sequences:
            node = 0
            for value in sequence:
                node = children.setdefault(node << 32 | value, len(children) + 1)
            last_nodes.append(node)
        edges = np.array([*children, np.iinfo(np.int64).max])  # The last one ends every search.
        order = np.argsort(edges)
        self._edges, self._children = edges[order], order + 1
        self._has_children = np.isin(np.arange(len(edges)), edges[:-1] >> 32)
        # The root's children are looked up in a table, whose last cell stands for all later values.
        firsts = self._edges[self._edges < 1 << 32]
        self._first_node = np.zeros(firsts.max(initial=0) + 2, dtype=np.int64)
        self._first_node[firsts] = self._children[: len(firsts)]
        self._ending = np.argsort(last_nodes, kind="stable")  # The sequences, by the node at which they end.
        self._bounds = np.append(0, np.cumsum(np.bincount(last_nodes, minlength=len(edges))))

    def find(self, block: Block, values: Integers) -> Iterator[tuple[int, Integers, Integers]]:
        """Yield the matches of each length: that length, where each starts, and the index of its sequence.

        `values` has a number for each token of the block. No match crosses the end of a sentence.
        """
        nodes = self._first_node.take(values, mode="clip")
        places = np.flatnonzero(nodes)
        nodes, length = nodes[places], 1
        opens_sentence = block.opens
        while len(places):
            counts = self._bounds[nodes + 1] - self._bounds[nodes]
            rows = np.repeat(self._bounds[nodes + 1] - np.cumsum(counts), counts) + np.arange(counts.sum())
            yield length, np.repeat(places, counts), self._ending[rows]
            goes_on = self._has_children[nodes] & ~opens_sentence[places + length]
            places = places[goes_on]
            wanted = nodes[goes_on] << 32 | values[places + length]
            nearest = np.searchsorted(self._edges, wanted)
            is_edge = self._edges[nearest] == wanted
            places, nodes, length = places[is_edge], self._children[nearest[is_edge]], length + 1


class TermFinder(SequenceFinder):
    """Finds all the forms of many terms, by their token ids. `owners` has the index of each form's term."""

    def __init__(self, terms: Sequence[Term]) -> None:
        super().__init__([form.ids for term in terms for form in term.forms])
        self.size = len(terms)
        self.owners = np.repeat(np.arange(len(terms)), [len(term.forms) for term in terms])

    def mentions(self, block: Block) -> Integers:
        """Return two rows, in no set order: the first place of each mention, and the index of its term."""
        found = [np.stack([at, self.owners[forms]]) for _, at, forms in self.find(block, block.tokens)]
        return np.hstack([np.empty((2, 0), np.int64), *found])


def count_phrases(blocks: Iterable[Block], phrases: Sequence[Sequence[Sequence[int]]]) -> list[list[Any]]:
    """Count the variants of phrases in one pass. A phrase lists the token ids that fit each place.

    Return for each phrase the rows that `count_phrase.sql` would: ids, occurrences and openings. They may
    include a few more variants, since tokens that fit one place together are not told apart anywhere.
    """
    group_of = _groups({tuple(ids) for phrase in phrases for ids in phrase})
    finder = SequenceFinder([[int(group_of[ids[0]]) for ids in phrase] for phrase in phrases])
    matches: Counter[tuple[int, ...]] = Counter()  # By the phrase, whether it opens a sentence, and its ids.
    for block in blocks:
        for length, places, indices in finder.find(block, group_of.take(block.tokens, mode="clip")):
            columns = [indices, block.opens[places], *(block.tokens[places + n] for n in range(length))]
            matches.update(count_rows(columns))
    found: list[dict[tuple[int, ...], dict[str, Any]]] = [{} for _ in phrases]
    for (index, opens, *ids), count in matches.items():
        row = found[index].setdefault(tuple(ids), {"ids": ids, "occurrences": 0, "openings": 0})
        row["occurrences"] += count
        row["openings"] += count * opens
    return [list(variants.values()) for variants in found]


def count_rows(columns: Sequence[NDArray[Any]]) -> dict[tuple[int, ...], int]:
    """Count the distinct rows of some columns. A hash tells them apart, and is far quicker to sort."""
    hashes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        hashes = (hashes + column) * HASH_MULTIPLIER
    _, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
    rows = zip(*(column[firsts].tolist() for column in columns), strict=True)
    return dict(zip(rows, counts.tolist(), strict=True))


def _groups(slots: set[tuple[int, ...]]) -> Integers:
    """Return a number for each token, alike for all that share a slot. Others, and the last cell, get 0."""
    group_of = np.zeros(max(map(max, slots)) + 2, dtype=np.int64)
    for number, ids in enumerate(sorted(slots, key=len), 1):  # A word's slot holds those of its spellings.
        group_of[list(ids)] = number
    return group_of
