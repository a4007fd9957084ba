"""Binary COPY, and Postgres's wire format for integer arrays."""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import psycopg
from numpy.typing import NDArray
from psycopg import sql

from wordstill.db.connection import Connection

Integers = NDArray[np.integer[Any]]

# Binary COPY carries no type tags, so a value that is already in wire format can travel as bytea.
ENCODED = "bytea"

_ARRAY_HEADER = struct.Struct(">iiiii")  # dimensions, has nulls, element type, length, lower bound
_INTEGER_TYPES = {4: 23, 8: 20}  # bytes to the oid of int4 and int8


def copy_rows(
    connection: Connection, table: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]
) -> None:
    """COPY `rows` into `table` (schema.name). `columns` maps names to types."""
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(
        sql.Identifier(*table.split(".")), sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    with connection.cursor().copy(statement) as copy:
        copy.set_types(list(columns.values()))
        for row in rows:
            copy.write_row(row)


def insert_new_rows(
    connection: Connection, table: str, columns: Mapping[str, str], rows: Sequence[Sequence[Any]]
) -> None:
    """COPY rows that can be made again, leaving out any that another command has just stored."""
    try:
        with connection.transaction():
            connection.execute("SET LOCAL synchronous_commit = off")
            copy_rows(connection, table, columns, rows)
    except (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
        for row in rows:
            with suppress(psycopg.errors.UniqueViolation):
                copy_rows(connection, table, columns, [row])


def encode_arrays(values: Integers, bounds: Integers) -> Iterator[bytes]:
    """Encode each `values[bounds[i]:bounds[i + 1]]` as an int4[] or int8[], as the dtype has it.

    psycopg would visit every element in Python.
    """
    width = values.dtype.itemsize
    cells = np.empty(len(values), dtype=[("width", ">i4"), ("value", f">i{width}")])
    cells["width"], cells["value"] = width, values
    body, step = cells.tobytes(), cells.dtype.itemsize
    for start, end in pairwise(bounds.tolist()):
        yield (
            _ARRAY_HEADER.pack(1, 0, _INTEGER_TYPES[width], end - start, 1) + body[start * step : end * step]
        )


def decode_int4_arrays(encoded: Sequence[bytes]) -> tuple[Integers, Integers]:
    """Join non-empty results of `array_send` into (values, length of each array)."""
    lengths = np.array([(len(array) - _ARRAY_HEADER.size) // 8 for array in encoded], dtype=np.int64)
    cells = np.frombuffer(b"".join(array[_ARRAY_HEADER.size :] for array in encoded), dtype=">i4")
    return cells[1::2].astype(np.int32), lengths


def encode_halfvec(vector: NDArray[np.floating[Any]]) -> bytes:
    from pgvector import HalfVector

    return bytes(HalfVector(vector).to_binary())


def encode_vector(vector: NDArray[np.floating[Any]]) -> bytes:
    from pgvector import Vector

    return bytes(Vector(vector).to_binary())


def decode_vector(sent: bytes) -> NDArray[np.float32]:
    """From the result of `vector_send`."""
    return np.frombuffer(sent, dtype=">f4", offset=4).astype(np.float32)
