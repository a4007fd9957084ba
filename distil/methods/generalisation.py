"""Draw each word's token vectors together as if they were synonyms, by Ferret's (2022) three schemes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.errors import InputError
from wordstill.db.vectors import Matrix, unit

Indices = NDArray[np.intp]

MOST_PAIRS = 100_000_000


class Links(NamedTuple):
    """Holds vectors, and the pairs of them that should be drawn together."""

    vectors: Matrix
    words: Indices  # The word of each vector.
    pairs: Indices  # (pairs, 2)


def generalise(tokens: Matrix, counts: Indices, scheme: str, move: Callable[[Links], Matrix]) -> Matrix:
    """Draw each word's token vectors together with `move`, and return one vector for each word.

    A word's `counts[word]` token vectors are adjacent rows of `tokens`.
    """
    words = np.repeat(np.arange(len(counts)), counts)
    averaging = scipy.sparse.csr_array((1 / counts[words], (words, np.arange(len(words)))), dtype=np.float32)
    pairs = linked_pairs(counts, scheme)
    if scheme == "gen+agg":
        means: Matrix = averaging @ move(Links(tokens, words, pairs))
        return means
    with_means = np.vstack([tokens, averaging @ tokens])
    return move(Links(with_means, np.append(words, np.arange(len(counts))), pairs))[len(tokens) :]


def linked_pairs(counts: Indices, scheme: str) -> Indices:
    """Return the pairs of row indices that a scheme links.

    The token vectors are numbered first, and then the words' mean vectors.
    """
    parts = [np.empty((0, 2), dtype=np.intp)]
    if scheme != "agg+gen-agg":
        if (total := int((counts * (counts - 1) // 2).sum())) > MOST_PAIRS:
            raise InputError(
                f"The scheme {scheme} would link {total:,} pairs of mentions, and the limit is "
                f"{MOST_PAIRS:,}. Use --scheme agg+gen-agg, or a space with fewer mentions of each word."
            )
        starts = np.cumsum(counts) - counts
        for count in np.unique(counts):
            within = np.column_stack(np.triu_indices(count, 1))
            parts.append((starts[counts == count, None, None] + within).reshape(-1, 2))
    if scheme != "gen+agg":
        words = np.repeat(np.arange(len(counts)), counts)
        # A word with one token vector gets no link, and so keeps that vector.
        parts.append(np.column_stack([len(words) + words, np.arange(len(words))])[counts[words] > 1])
    return np.vstack(parts)


def retrofit(links: Links, epochs: int) -> Matrix:
    """Retrofit the vectors to their links (Faruqui et al. 2015).

    In each epoch, a vector moves to halfway between its starting point and the mean of its neighbours.
    """
    start, size = unit(links.vectors), len(links.vectors)
    alone = np.setdiff1d(np.arange(size), links.pairs)  # These link to themselves, so they do not move.
    sources, targets = np.vstack([links.pairs, links.pairs[:, ::-1], np.column_stack([alone, alone])]).T
    shares = 1 / np.bincount(sources)[sources]
    averaging = scipy.sparse.csr_array((shares, (sources, targets)), shape=(size, size), dtype=np.float32)
    moved = start
    for _ in range(epochs):
        moved = averaging @ moved
        moved += start
        moved /= 2
    return moved
