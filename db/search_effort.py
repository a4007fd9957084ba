"""How hard a search of a space's HNSW index must try. Recall depends on the vectors, so it is measured."""

from psycopg import sql

from wordstill.db.connection import Connection, scalar
from wordstill.db.sqlfile import Statement
from wordstill.db.vector_tables import WIDEST_INDEXED, VectorTable

FEWEST_WORDS_FOR_INDEX = 5_000  # Below this, an exact search is about as fast.
LEAST_RECALL = 0.99
WORDS_SAMPLED = NEIGHBOURS_SAMPLED = 100
_EF_SEARCH_STEPS = (120, 160, 220, 300, 450, 700, 1000)

_SAMPLE = Statement(
    """
    SELECT word, neighbour
    FROM (SELECT * FROM :vectors ORDER BY hashtextextended(word, 0) LIMIT :sample) AS target,
         wordstill.search(:table, space, word, embedding, :k, :ef_search)
    """
)


def least_effort(connection: Connection, vectors: VectorTable, dimensions: int) -> int | None:
    """The least `ef_search` that finds nearly all true neighbours, or None if searches should be exact."""
    words = scalar(connection, sql.SQL("SELECT count(*) FROM {}").format(vectors.identifier))
    if words < FEWEST_WORDS_FOR_INDEX or dimensions > WIDEST_INDEXED:
        return None
    values = {"vectors": vectors.identifier, "table": vectors.bare_name}
    values |= {"sample": WORDS_SAMPLED, "k": NEIGHBOURS_SAMPLED}

    def neighbours(ef_search: int | None) -> set[tuple[str, str]]:
        found = _SAMPLE.run(connection, values | {"ef_search": ef_search})
        return {(row["word"], row["neighbour"]) for row in found}

    true = neighbours(None)
    return next(
        (ef for ef in _EF_SEARCH_STEPS if len(neighbours(ef) & true) >= LEAST_RECALL * len(true)), None
    )


def set_effort(connection: Connection, space_id: int, ef_search: int | None) -> None:
    connection.execute("UPDATE wordstill.space SET ef_search = %s WHERE id = %s", [ef_search, space_id])
