"""Rank the whole vocabulary for each query word, and measure how high its related words rank."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from wordstill.db.console.progress import in_steps
from wordstill.db.errors import NotFound
from wordstill.db.spaces import Space
from wordstill.db.vectors import Matrix, unit, vectors_of
from wordstill.query.evaluation.statistics import Scores

METRICS = ("map", "r-precision", "p@1", "p@2", "p@5")
CELLS_PER_BLOCK = 1 << 23

Gold = Mapping[int, NDArray[np.intp]]  # Maps a word's row to the rows of its related words.


def measure_space(space: Space, spellings: list[str], golds: list[Gold], by_entries: bool) -> list[Scores]:
    """Return a matrix of the shape (query words, metrics) for each gold standard.

    With `by_entries`, the words of a query's stored entry come first, in that order.
    """
    queries = sorted(set().union(*golds))
    is_listed = by_entries or space.dimensions is None
    entries = stored_entries(space, [spellings[query] for query in queries]) if is_listed else {}
    row_of = {word: row for row, word in enumerate(spellings)}
    found: list[list[Scores]] = [[] for _ in golds]
    for query, scores in _cosines(space, spellings, queries):
        listed = [row_of[word] for word, _ in entries.get(spellings[query], []) if word in row_of]
        scores[listed] = 1 + np.arange(len(listed), 0, -1)
        ascending = np.sort(scores)
        for gold, measured in zip(golds, found, strict=True):
            if query in gold:
                measured.append(measure(scores, ascending, gold[query]))
    return [np.array(measured).reshape(-1, len(METRICS)) for measured in found]


def _cosines(space: Space, spellings: Sequence[str], queries: list[int]) -> Iterator[tuple[int, Matrix]]:
    """Yield each query with every word's cosine. Its own is -inf, and so are all in a fused thesaurus."""
    if space.dimensions is None:
        yield from ((query, np.full(len(spellings), -np.inf, dtype=np.float32)) for query in queries)
        return
    matrix = unit(vectors_of(space.connection, space, spellings))
    for block in in_steps(
        f"Ranking in {space.name}", queries, max(CELLS_PER_BLOCK // max(len(matrix), 1), 1)
    ):
        cosines = matrix[block] @ matrix.T
        cosines[np.arange(len(block)), block] = -np.inf
        yield from zip(block, cosines, strict=True)


def stored_entries(space: Space, words: Sequence[str]) -> dict[str, list[tuple[str, str | None]]]:
    """Return the neighbours in each word's entry, best first, with their relations."""
    if not space.thesaurus_depth:
        command = ["distil", "thesaurus", "--space", space.name]
        raise NotFound(f"The space {space.name} has no stored entries. First run:", command=command)
    entries: dict[str, list[tuple[str, str | None]]] = {word: [] for word in words}
    stored = space.connection.execute(
        "SELECT given, neighbour, relation FROM unnest(%s::text[]) AS given, LATERAL "
        '(SELECT * FROM wordstill.thesaurus WHERE space = %s AND word = given COLLATE "C" OFFSET 0) AS entry '
        "ORDER BY rank",
        [list(entries), space.name],
    )
    for word, neighbour, relation in stored:
        entries[word].append((neighbour, relation))
    return entries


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
