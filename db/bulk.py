"""Write many rows with binary COPY, and convert integer arrays to and from PostgreSQL's wire format."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from psycopg import sql

from wordstill.db.connection import Connection, Row
from wordstill.db.sqlfile import Statement

Integers = NDArray[np.integer[Any]]
Sliceable = TypeVar("Sliceable", Sequence[Any], list[Any], NDArray[Any])

_ARRAY_HEADER = struct.Struct(">iiiii")  # dimensions, has nulls, element type, length, lower bound
_INTEGER_TYPES = {4: 23, 8: 20}  # bytes to the oid of int4 and int8


def batched(items: Sliceable, size: int) -> list[Sliceable]:
    """Cut a list or an array into slices of at most `size` items."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def copy_statement(table: str, columns: Iterable[str], direction: str) -> sql.Composed:
    """Return a binary COPY of `table` (schema.name). `direction` is FROM STDIN or TO STDOUT."""
    return sql.SQL("COPY {} ({}) {} (FORMAT binary)").format(
        sql.Identifier(*table.split(".")),
        sql.SQL(", ").join(map(sql.Identifier, columns)),
        sql.SQL(direction),
    )


def copy_rows(
    connection: Connection, table: str, columns: Iterable[str] | None, rows: Iterable[Sequence[Any]]
) -> None:
    """Write `rows` by COPY into `columns` of `table` (schema.name), or for None into all its columns.

    A column whose first value is bytes is taken to be in wire format already.
    """
    if (first := next(rows := iter(rows), None)) is None:
        return
    empty = connection.execute(sql.SQL("TABLE {} LIMIT 0").format(sql.Identifier(*table.split("."))))
    oids = {one.name: one.type_code for one in empty.description or ()}
    names = list(columns or oids)
    # Binary COPY carries no type tags, so an enum's label can travel as text, and wire format as bytea.
    types = [oids[name] if connection.adapters.types.get(oids[name]) else "text" for name in names]
    with connection.cursor().copy(copy_statement(table, names, "FROM STDIN")) as copy:
        copy.set_types(
            ["bytea" if isinstance(value, bytes) else own for value, own in zip(first, types, strict=True)]
        )
        for row in chain([first], rows):
            copy.write_row(row)


def replace_rows(
    connection: Connection,
    table: str,
    owner: Row,
    key: str,
    wanted: Statement,
    values: Row,
    *,
    keep: bool = False,
) -> None:
    """Give an `owner`, such as {"space_id": 7}, the rows that `wanted` selects. Write only what differs.

    `key` lists the columns that tell the owner's rows apart. With `keep`, no row is changed or deleted.
    """
    ((owner_column, owner_id),) = owner.items()
    Statement(f"CREATE TEMP TABLE wanted AS {wanted.text}").run(connection, values)
    columns = ", ".join(
        one.name for one in connection.execute("TABLE pg_temp.wanted LIMIT 0").description or ()
    )
    own = f"FROM wordstill.{table} WHERE {owner_column} = {owner_id:d}"
    if not keep:
        outdated = f"SELECT {columns} {own} EXCEPT TABLE pg_temp.wanted"
        connection.execute(f"DELETE {own} AND ({key}) IN (SELECT {key} FROM ({outdated}) AS outdated)")
    connection.execute(
        f"INSERT INTO wordstill.{table} ({owner_column}, {columns}) SELECT {owner_id:d}, {columns} "
        f"FROM pg_temp.wanted LEFT JOIN (SELECT {key}, true AS is_there {own}) AS stored USING ({key}) "
        f"WHERE is_there IS NULL ORDER BY {key}; DROP TABLE pg_temp.wanted"
    )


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


def decode_int4_elements(encoded: bytes) -> Integers:
    """Return the values in results of `array_send` that were joined without their headers."""
    return np.frombuffer(encoded, dtype=">i4")[1::2].astype(np.int32)
