"""Define what the readers of vector files return, and the limits that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from wordstill.db.errors import InputError
from wordstill.db.vector_tables import WIDEST_STORED
from wordstill.db.vectors import Matrix

BATCH_BYTES = 1 << 22
LONGEST_LINE = 1 << 20  # In bytes. The widest vector takes under half of it.
MOST_WORDS = 2**31 - 1


class Records(NamedTuple):
    """Holds consecutive entries of a file, with their keys not yet decoded or checked."""

    keys: list[bytes]
    values: Matrix


class Shape(NamedTuple):
    """Holds the numbers of words and dimensions that a file's header gives."""

    words: int
    dimensions: int


@dataclass(frozen=True)
class VectorFile:
    """Describes an open file of vectors, whose entries are read through `batches`."""

    format: str
    words: int | None  # How many will be read, or None if the file does not say.
    dimensions: int
    batches: Iterator[Records]


def check_shape(shape: Shape, name: str) -> Shape:
    """Return `shape`, or raise InputError if a space cannot have that many words or dimensions."""
    if not (0 < shape.words <= MOST_WORDS and 0 < shape.dimensions <= WIDEST_STORED):
        raise InputError(
            f"The header of {name} gives {shape.words:,} words of {shape.dimensions:,} dimensions, but a "
            f"space has 1 to {MOST_WORDS:,} words of 1 to {WIDEST_STORED:,}. "
            "Correct it, or fetch the file again."
        )
    return shape


def decode_key(key: bytes) -> str:
    """Decode a key as UTF-8, escaping invalid bytes (`caf\\xc3`) so that damaged keys stay distinct."""
    return key.decode("utf-8", "backslashreplace")


def shown(text: bytes | str) -> str:
    """Return a key or a value, quoted and shortened for use in a message."""
    text = text.decode("utf-8", "replace") if isinstance(text, bytes) else text
    return repr(text if len(text) <= 40 else text[:40] + "…")
