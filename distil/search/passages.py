"""Cut documents into passages, and store a vector for each."""

from collections.abc import Iterator

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Row, rows, scalar
from wordstill.db.vectors import encode_halfvecs, unit
from wordstill.distil.encoder.pieces import Encoded
from wordstill.distil.mentions.token_vectors import TokenVectors

WORDS_PER_PASSAGE = 200

_COPIED = ["document_id", "first_sentence", "last_sentence", "hash"]
_READ = 'SELECT *, 0 AS start, length(text) AS "end" FROM pg_temp.waiting WHERE place BETWEEN %s AND %s'


def encode_passages(model: TokenVectors, documents: list[int], departed: list[int]) -> int:
    """Give a vector to each passage of `documents` that lacks one, and return how many were encoded.

    Each batch is committed by itself, so a killed run loses little.
    """
    connection = model.connection
    values = {"documents": documents, "departed": departed, "encoder": model.encoder_id}
    sqlfile.load(__file__, "list_passages").run_script(connection, values | {"words": WORDS_PER_PASSAGE})
    if not (waiting := scalar(connection, "SELECT count(*) FROM pg_temp.waiting")):
        return 0

    def read(size: int) -> Iterator[list[Row]]:
        return (rows(connection, _READ, [done + 1, done + size]) for done in range(0, waiting, size))

    def keep(passages: list[Row], batch: Encoded) -> None:
        stored = (
            (model.encoder_id, vector, *(row[name] for name in _COPIED))
            for row, vector in zip(passages, encode_halfvecs(unit(batch.vectors[0])), strict=True)
        )
        with connection.transaction():
            connection.execute("SET LOCAL synchronous_commit = off")  # A lost batch is made again.
            bulk.copy_rows(connection, "wordstill.passage", ["encoder_id", "embedding", *_COPIED], stored)

    encoded = model.encode_rows(read, keep, waiting, "passages")
    connection.execute("DROP TABLE pg_temp.waiting")
    return encoded
