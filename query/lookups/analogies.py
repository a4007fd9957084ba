"""Solve word analogies: a is to b as c is to what?"""

from collections.abc import Iterable

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.spaces import require_vectors
from wordstill.db.store import Store
from wordstill.ingest.terms.parts_of_speech import PartOfSpeech
from wordstill.query.lookups.by_part_of_speech import first_with_pos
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
    pos: PartOfSpeech | None = None,
) -> list[Row]:
    """Return the `k` words nearest to b - a + c, as rows of rank, neighbour and score.

    The sum is of unit vectors (3CosAdd), and the three given words are left out.
    """
    connection = store.connection
    with reading(connection, space) as found:
        values: Row = {"vectors": require_vectors(found).vectors.identifier}
        a, b, c = (headword(connection, found, word) for word in (a, b, c))
        values |= {"plus": [b, c], "minus": [a]}
        values |= filter_values(connection, found, among, min_frequency)

        def nearest(depth: int) -> list[Row]:
            return sqlfile.load(__file__, "nearest_to_sum").run(connection, values | {"k": depth})

        answers = first_with_pos(connection, found, nearest, check_count("-k", k), pos)
    return [{column: row[column] for column in ("rank", "neighbour", "score")} for row in answers]
