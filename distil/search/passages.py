"""Cut documents into passages, and store a vector for each."""

from collections.abc import Iterator
from contextlib import closing

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Row, rows, scalar
from wordstill.db.console.progress import progress
from wordstill.db.vectors import encode_halfvecs, unit
from wordstill.distil.mentions.token_vectors import TokenVectors

WORDS_PER_PASSAGE = 200

_WAITING = """
    DROP TABLE IF EXISTS pg_temp.waiting;
    CREATE TEMP TABLE waiting (place bigint PRIMARY KEY, id bigint, first integer, last integer, hash bigint, text text)
"""
_READ = 'SELECT *, 0 AS start, length(text) AS "end" FROM pg_temp.waiting WHERE place > %s ORDER BY place LIMIT %s'


def encode_passages(model: TokenVectors, documents: list[int], departed: list[int]) -> int:
    """Give a vector to each passage of `documents` that lacks one, and return how many were encoded.

    Each batch is committed by itself, so a killed run loses little.
    """
    connection, encoded = model.connection, 0
    connection.execute(_WAITING)
    values = {"documents": documents, "departed": departed, "encoder": model.encoder_id}
    sqlfile.load(__file__, "list_passages").run(connection, values | {"words": WORDS_PER_PASSAGE})
    if not (waiting := scalar(connection, "SELECT count(*) FROM pg_temp.waiting")):
        return 0

    def read(size: int) -> Iterator[list[Row]]:
        return (rows(connection, _READ, [done, size]) for done in range(0, waiting, size))

    with progress("Encoding", waiting, "passages") as advance, closing(model.encode_reads(read)) as results:
        for passages, batch in results:
            done = (passages[index] for index in batch.targets)
            vectors = encode_halfvecs(unit(batch.vectors[0]))
            stored = (
                (row["id"], model.encoder_id, row["first"], row["last"], row["hash"], vector)
                for row, vector in zip(done, vectors, strict=True)
            )
            with connection.transaction():
                connection.execute("SET LOCAL synchronous_commit = off")  # A lost batch is made again.
                bulk.copy_rows(connection, "wordstill.passage", None, stored)
            encoded += len(batch.targets)
            advance(len(batch.targets))
    connection.execute("DROP TABLE pg_temp.waiting")
    return encoded
