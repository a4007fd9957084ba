"""Rank the whole vocabulary for each query word, and measure how high its related words rank."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from wordstill.db.connection import Connection
from wordstill.db.spaces import Space
from wordstill.db.vectors import Matrix, unit
from wordstill.query.evaluation.shared_words import vectors_of
from wordstill.query.evaluation.statistics import Scores

METRICS = ("map", "r-precision", "p@1", "p@2", "p@5")
CELLS_PER_BLOCK = 1 << 23

Gold = Mapping[int, NDArray[np.intp]]  # Maps a word's row to the rows of its related words.


def closeness(
    connection: Connection, space: Space, spellings: Sequence[str], queries: Sequence[int]
) -> Iterator[Matrix]:
    """Yield, for each query, the similarity of every word to it.

    The query itself scores -inf. In a fused thesaurus, so do the words that are not in the query's entry.
    """
    if space.dimensions is None:
        yield from _from_lists(connection, space, spellings, queries)
        return
    matrix = unit(vectors_of(connection, space, spellings))
    step = max(CELLS_PER_BLOCK // len(matrix), 1)
    for start in range(0, len(queries), step):
        block = queries[start : start + step]
        cosines = matrix[block] @ matrix.T
        cosines[np.arange(len(block)), block] = -np.inf
        yield from cosines


def _from_lists(
    connection: Connection, space: Space, spellings: Sequence[str], queries: Sequence[int]
) -> Iterator[Matrix]:
    """Yield scores that reproduce the order of each query's stored thesaurus entry."""
    stored = connection.execute(
        "SELECT word, neighbours FROM wordstill.thesaurus_entry JOIN wordstill.thesaurus_build AS build "
        "ON build.id = build_id WHERE space_id = %s AND is_current AND word = ANY (%s)",
        [space.id, [spellings[query] for query in queries]],
    )
    entries, row_of = dict(stored.fetchall()), {word: row for row, word in enumerate(spellings)}
    for query in queries:
        listed = [row_of[word] for word in entries.get(spellings[query], []) if word in row_of]
        scores = np.full(len(spellings), -np.inf, dtype=np.float32)
        scores[listed] = -np.arange(len(listed))
        yield scores


def measure(scores: Matrix, ascending: Matrix, related: NDArray[np.intp]) -> Scores:
    """Return the `METRICS` of one query word.

    `ascending` is `scores` sorted. A related word that ties with an unrelated one is ranked below it.
    """
    own = np.sort(scores[related])
    own = own[own > -np.inf]
    unrelated_above = (len(scores) - ascending.searchsorted(own)) - (len(own) - own.searchsorted(own))
    hits = np.arange(1, len(own) + 1)
    ranks = unrelated_above[::-1] + hits
    depths = np.array([len(related), 1, 2, 5])
    return np.append((hits / ranks).sum() / len(related), ranks.searchsorted(depths, "right") / depths)
