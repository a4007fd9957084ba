"""Index a space for search, and measure the lowest `ef_search` (effort) that gives enough recall."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from wordstill.db.connection import Connection
from wordstill.db.console.messages import log
from wordstill.db.sqlfile import Statement
from wordstill.db.store import Store
from wordstill.db.vector_tables import FEWEST_WORDS_FOR_INDEX, LARGE_SPACE, WIDEST_INDEXED, VectorTable
from wordstill.db.vectors import Matrix, fetch_vectors, stream_vectors, unit

LEAST_RECALL, LEAST_RECALL_IF_LARGE = 0.99, 0.98
MANY, FEW = 100, 10  # `wordstill.neighbours` has an effort for each of these depths.
WORDS_SAMPLED = {MANY: 150, FEW: 600}
MOST_EFFORT = 1000  # pgvector's limit
_EFFORTS = (40, 50, 60, 70, 80, 100, 120, 140, 170, 200, 250, 320, 450, 700, MOST_EFFORT)
_TIE = 1e-5

_SEARCH = Statement(
    """
    SELECT ARRAY(SELECT score
                 FROM wordstill.search_vectors(:table, space, word, embedding, :k, :ef_search)) AS scores
    FROM unnest(:words::text[]) WITH ORDINALITY AS wanted (word, place) JOIN :vectors USING (word)
    ORDER BY place
    """
)


def prepare_search(
    store: Store, vectors: VectorTable, dimensions: int, *, exact: bool = False, light: bool = False
) -> tuple[int | None, dict[str, int]]:
    """Build the HNSW index unless it is there, then tune and store its `ef_search`.

    A `light` index is for a space whose thesaurus is found without it, and answers most look-ups.
    Return the `ef_search` for 100 neighbours, or None if searches are exact, and each word's region.
    Searches for words of one region read much the same part of the index.
    """
    connection, words = store.connection, vectors.count(store.connection)
    vectors.index(connection, dimensions, store.jobs, light=light)
    many = few = None
    regions: dict[str, int] = {}
    if not exact and words >= FEWEST_WORDS_FOR_INDEX and dimensions <= WIDEST_INDEXED:
        tunes_few = words >= LARGE_SPACE and not light
        sample = _Sample(connection, vectors, dimensions, WORDS_SAMPLED[FEW if tunes_few else MANY])
        regions = sample.regions
        many = sample.least_effort(MANY, least_recall(words))
        if tunes_few:
            few = sample.least_effort(FEW, least_recall(words))
        if many is None and (light or words >= LARGE_SPACE):  # Comparing all pairs could take days.
            many = MOST_EFFORT
            if not light:
                log.warning(
                    "The index misses over %.0f%% of these vectors' neighbours. `distil thesaurus --exact` "
                    "finds all, far more slowly.",
                    100 * (1 - LEAST_RECALL_IF_LARGE),
                )
    update = "UPDATE wordstill.space SET ef_search = %s, ef_search_for_few = %s WHERE id = %s"
    connection.execute(update, [many, few, vectors.space_id])
    return many, regions


def least_recall(words: int) -> float:
    """Return the share of true neighbours that searches must find in a space of this size."""
    return LEAST_RECALL if words < LARGE_SPACE else LEAST_RECALL_IF_LARGE


def reaches(recalls: ArrayLike, least: float) -> bool:
    """Tell whether sample words' mean recall passes `least` by a standard error: a sample can be lucky."""
    found = np.asarray(recalls)
    return bool(found.mean() - found.std() / found.size**0.5 >= least)


class _Sample:
    """Sample words, with the cosines of their true neighbours. One pass over the table finds them all."""

    def __init__(self, connection: Connection, vectors: VectorTable, dimensions: int, size: int) -> None:
        self._connection, self._vectors = connection, vectors
        self._every = f"SELECT word, halfvec_send(embedding) FROM {vectors.name} WHERE l2_norm(embedding) > 0"
        shuffled = "ORDER BY hashtextextended(word, 0)"
        chosen = f"{self._every} AND word IN (SELECT word FROM {vectors.name} {shuffled} LIMIT %s) {shuffled}"
        self._words, values = fetch_vectors(connection, chosen, [size], (size, dimensions))
        self.regions: dict[str, int] = {}  # For every word, the number of the nearest sample word.
        if self._words:
            self._true = self._best_cosines(unit(values))

    def _best_cosines(self, targets: Matrix) -> Matrix:
        """Return each target's highest cosines in falling order, without the one with itself."""
        best = np.full((len(targets), MANY + 1), -1, dtype=np.float32)
        for (words,), values in stream_vectors(self._connection, self._every):
            cosines = targets @ unit(values).T
            self.regions.update(zip(words, cosines.argmax(0).tolist(), strict=True))
            best = np.partition(np.hstack([best, cosines]), -MANY - 1)[:, -MANY - 1 :]
        return np.sort(best)[:, -2::-1]

    def least_effort(self, k: int, least: float) -> int | None:
        """Return the lowest `ef_search` that reaches the recall `least` for `k` neighbours, if any does."""
        efforts = [effort for effort in _EFFORTS if effort > k and self._words]
        place = bisect_left(efforts, True, key=lambda effort: reaches(self._recalls(k, effort), least))
        return efforts[place] if place < len(efforts) else None

    def _recalls(self, k: int, effort: int) -> Sequence[float]:
        table = {"vectors": self._vectors.identifier, "table": self._vectors.bare_name}
        values = {"words": self._words[: WORDS_SAMPLED[k]], "k": k, "ef_search": effort}
        return [
            sum(score >= true[k - 1] - _TIE for score in row["scores"]) / k
            for row, true in zip(_SEARCH.run(self._connection, table | values), self._true, strict=False)
        ]
