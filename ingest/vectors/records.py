"""Define what the readers of vector files return, and the limits that they share."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from numpy.typing import NDArray

from wordstill.db.errors import InputError
from wordstill.db.vector_tables import WIDEST_STORED

LONGEST_LINE = 1 << 20  # In bytes. The widest vector takes under half of it.
MOST_WORDS = 2**31 - 1

Entry = tuple[bytes, NDArray[Any]]  # A key, not yet decoded or checked, and its vector.


class Shape(NamedTuple):
    """Holds the numbers of words and dimensions that a file's header gives."""

    words: int
    dimensions: int


class VectorFile(NamedTuple):
    """Describes an open file of vectors, which is read as `entries` is."""

    format: str
    words: int | None  # None if the file does not say.
    dimensions: int
    entries: Iterator[Entry]


def check_shape(shape: Shape, name: str) -> Shape:
    """Return `shape`, or raise InputError if a space cannot have that many words or dimensions."""
    if not (0 < shape.words <= MOST_WORDS and 0 < shape.dimensions <= WIDEST_STORED):
        raise InputError(
            f"The header of {name} gives {shape.words:,} words of {shape.dimensions:,} dimensions, but a "
            f"space has 1 to {MOST_WORDS:,} words of 1 to {WIDEST_STORED:,}. "
            "Correct it, or fetch the file again."
        )
    return shape


def read_key(file: BinaryIO, end: bytes) -> bytes:
    """Read past the byte `end`, and return what stands before it. At most LONGEST_LINE bytes are read."""
    return b"".join(islice(iter(partial(file.read, 1), end), LONGEST_LINE))


def decode_key(key: bytes) -> str:
    """Decode a key as UTF-8, escaping invalid bytes (`caf\\xc3`) so that damaged keys stay distinct."""
    return key.decode("utf-8", "backslashreplace")


def shown(text: bytes | str) -> str:
    """Return a key or a value, quoted and shortened for use in a message."""
    text = text.decode("utf-8", "replace") if isinstance(text, bytes) else text
    return repr(text if len(text) <= 40 else text[:40] + "…")
