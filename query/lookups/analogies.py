"""A is to B as C is to what?"""

from collections.abc import Iterable

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.spaces import require_vectors
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count, filter_values
from wordstill.query.lookups.headwords import headword, reading


def analogy(
    store: Store,
    a: str,
    b: str,
    c: str,
    k: int = 10,
    *,
    space: str | None = None,
    among: Iterable[str] | None = None,
    min_frequency: int | None = None,
) -> list[Row]:
    """The `k` other words nearest to b - a + c, on unit vectors (3CosAdd): rank, neighbour, score."""
    connection = store.connection
    with reading(connection, space) as found:
        values: Row = {"space": found.id, "vectors": require_vectors(found).vectors.identifier}
        a, b, c = (headword(connection, found, word) for word in (a, b, c))
        values |= {"plus": [b, c], "minus": [a], "k": check_count("-k", k)}
        values |= filter_values(connection, found, among, min_frequency)
        answers = sqlfile.load(__file__, "nearest_to_sum").run(connection, values)
    return [{column: row[column] for column in ("rank", "neighbour", "score")} for row in answers]
