"""A space's vectors as a matrix, out of the store and into it."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from psycopg import sql

from wordstill.db import bulk
from wordstill.db.connection import Connection
from wordstill.db.errors import InputError
from wordstill.db.spaces import Draft, Space, require_vectors
from wordstill.db.vector_tables import LARGEST_VALUE

Matrix = NDArray[np.float32]

ROWS_PER_READ = 5_000

_HEADER = struct.Struct(">HH")  # dimensions, unused


class Vectors(NamedTuple):
    words: list[str]
    values: Matrix

    def of(self, words: Sequence[str]) -> Matrix:
        """The rows of `words`, with zeros for those that are absent."""
        place = {word: row for row, word in enumerate(self.words)}
        rows = np.array([place.get(word, -1) for word in words], dtype=np.intp)
        picked: Matrix = self.values[rows]
        picked[rows < 0] = 0
        return picked


def read_batches(
    connection: Connection, space: Space, words: Sequence[str] | None = None
) -> Iterator[Vectors]:
    """The vectors of `words` or of all, most frequent first. A transaction is open meanwhile."""
    query = sql.SQL(
        "SELECT word, halfvec_send(embedding) FROM {} JOIN wordstill.space_word USING (word) "
        "WHERE space_id = %(space)s AND (%(words)s::text[] IS NULL OR word = ANY (%(words)s)) "
        "ORDER BY frequency DESC NULLS LAST, position, word"
    ).format(require_vectors(space).vectors.identifier)
    with connection.transaction(), connection.cursor(f"vectors_{space.id}", binary=True) as cursor:
        cursor.execute(query, {"space": space.id, "words": None if words is None else list(words)})
        while found := cursor.fetchmany(ROWS_PER_READ):
            yield Vectors([word for word, _ in found], decode_halfvecs([sent for _, sent in found]))


def read_vectors(connection: Connection, space: Space, words: Sequence[str] | None = None) -> Vectors:
    most = space.words if words is None else min(len(words), space.words)
    found: list[str] = []
    values = np.empty((most, space.dimensions or 0), dtype=np.float32)
    for batch in read_batches(connection, space, words):
        values[len(found) : len(found) + len(batch.words)] = batch.values
        found += batch.words
    return Vectors(found, values[: len(found)])


def decode_halfvecs(sent: Sequence[bytes]) -> Matrix:
    """From results of `halfvec_send`, all of one width."""
    cells = np.frombuffer(b"".join(sent), dtype=">f2").reshape(len(sent), -1)
    return cells[:, _HEADER.size // 2 :].astype(np.float32)


def encode_halfvecs(values: Matrix) -> Iterator[bytes]:
    header = _HEADER.pack(values.shape[1], 0)
    return (header + row.tobytes() for row in values.astype(">f2"))


def write_vectors(draft: Draft, vectors: Vectors) -> None:
    """Add rows to the draft's vector table, which must exist."""
    if not (fits := (np.abs(vectors.values) <= LARGEST_VALUE).all(axis=1)).all():
        word = vectors.words[int(fits.argmin())]
        raise InputError(f"The vector of {word!r} must hold finite numbers within ±{LARGEST_VALUE:,}.")
    rows = zip(vectors.words, encode_halfvecs(vectors.values), strict=True)
    columns = {"space": "text", "word": "text", "embedding": bulk.ENCODED}
    bulk.copy_rows(draft.connection, draft.vectors.name, columns, ((draft.name, *row) for row in rows))


def unit(values: Matrix) -> Matrix:
    """Rows at length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(values, axis=-1, keepdims=True)
    lengths[lengths == 0] = 1
    scaled: Matrix = values / lengths
    return scaled
