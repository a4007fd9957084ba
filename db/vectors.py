"""Read a space's vectors as a matrix, and convert matrices to and from pgvector's binary format.

pgvector-python converts one vector at a time. For a whole matrix, NumPy is about twice as fast.
"""

import struct
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from psycopg import sql

from wordstill.db.connection import Connection, Parameters, Query, snapshot
from wordstill.db.spaces import Space, require_vectors

Matrix = NDArray[np.float32]
TopicKey = tuple[str, int, float]  # word, topic, share

ROWS_PER_READ = 5_000

_HEADER = struct.Struct(">HH")  # dimensions, unused


class Vectors(NamedTuple):
    """Words, with a matrix that has one row for each."""

    words: list[str]
    values: Matrix


def stream_vectors(
    connection: Connection, query: Query, parameters: Parameters = None
) -> Iterator[tuple[list[Any], Matrix]]:
    """Run a query whose last column is a `halfvec_send`. Yield batches: the other columns, and a matrix.

    A transaction is open until the last batch has been taken.
    """
    with snapshot(connection), connection.cursor(f"vectors_{uuid4().hex}", binary=True) as cursor:
        cursor.execute(query, parameters)
        while found := cursor.fetchmany(ROWS_PER_READ):
            *others, sent = map(list, zip(*found, strict=True))
            yield others, decode_halfvecs(sent)


def fetch_vectors(connection: Connection, query: Query, given: Parameters, shape: tuple[int, int]) -> Vectors:
    """Run a query for words and their `halfvec_send`, and fill one matrix, of at most this `shape`."""
    words: list[str] = []
    matrix = np.empty(shape, dtype=np.float32)
    for (found,), batch in stream_vectors(connection, query, given):
        matrix[len(words) : len(words) + len(found)] = batch
        words += found
    return Vectors(words, matrix[: len(words)])


def read_vectors(connection: Connection, space: Space, words: Sequence[str] | None = None) -> Vectors:
    """Return the vectors of `words`, or of all words, most frequent first."""
    query = sql.SQL(
        "SELECT word, halfvec_send(embedding) FROM {} JOIN wordstill.space_word USING (space_id, word) "
        "WHERE space_id = %(space)s AND (%(words)s::text[] IS NULL OR word = ANY (%(words)s)) "
        "ORDER BY frequency DESC NULLS LAST, position, word"
    ).format(require_vectors(space).vectors.identifier)
    values = {"space": space.id, "words": None if words is None else list(words)}
    most = space.words if words is None else min(len(words), space.words)
    return fetch_vectors(connection, query, values, (most, space.dimensions or 0))


def read_topic_vectors(connection: Connection, space_id: int, width: int) -> tuple[list[TopicKey], Matrix]:
    """Return the keys of a space's or a draft's topic vectors, and their matrix."""
    listed = "SELECT word, {} FROM wordstill.topic_vector WHERE space_id = %s ORDER BY word, topic"
    keys = connection.execute(listed.format("topic, share"), [space_id]).fetchall()
    shape = len(keys), width
    return keys, fetch_vectors(connection, listed.format("halfvec_send(embedding)"), [space_id], shape).values


def vectors_of(connection: Connection, space: Space, words: Sequence[str | None]) -> Matrix:
    """Return a row for each of `words`, with zeros for those that the space lacks."""
    query = sql.SQL(
        "SELECT place - 1, halfvec_send(embedding) "
        "FROM unnest(%b::text[]) WITH ORDINALITY AS given (word, place), "
        "LATERAL (SELECT embedding FROM {} WHERE word = given.word OFFSET 0) AS found"
    ).format(require_vectors(space).vectors.identifier)
    values = np.zeros((len(words), space.dimensions or 0), dtype=np.float32)
    for (places,), found in stream_vectors(connection, query, [list(words)]):
        values[places] = found
    return values


def decode_halfvecs(sent: Sequence[bytes]) -> Matrix:
    """Turn results of `halfvec_send`, all of one width, into a matrix."""
    cells = np.frombuffer(b"".join(sent), dtype=">f2").reshape(len(sent), -1)
    return cells[:, _HEADER.size // 2 :].astype(np.float32)


def encode_halfvecs(values: Matrix) -> Iterator[bytes]:
    """Yield each row in the binary format of `halfvec`."""
    header = _HEADER.pack(values.shape[1], 0)
    return (header + row.tobytes() for row in values.astype(">f2"))


def unit(values: Matrix) -> Matrix:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", values, values))[..., None]
    lengths[lengths == 0] = 1
    scaled: Matrix = values / lengths
    return scaled
