"""Read word2vec's binary format.

After the header, each entry is a key, a space, the vector's floats and perhaps a newline.
"""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from wordstill.db.errors import InputError
from wordstill.ingest.vectors.records import LONGEST_LINE, Entry, Shape, read_key, shown

_OUT_OF_STEP = (
    "Either the header is wrong, or a key has a space, which this format cannot hold. "
    "Fetch the file again, or save it as text."
)


def binary_entries(file: BinaryIO, shape: Shape) -> Iterator[Entry]:
    """Yield the entries of a file whose header has been read."""
    for done in range(shape.words):
        key, floats = read_key(file, b" ").lstrip(b"\r\n"), file.read(4 * shape.dimensions)
        if len(floats) < 4 * shape.dimensions:
            raise InputError(
                f"{file.name} ends after {done:,} of the {shape.words:,} words that its header gives. "
                "Fetch it again, or keep what is there with --limit."
            )
        if b"\0" in key or b"\n" in key or len(key) == LONGEST_LINE:
            raise InputError(f"Word {done + 1:,} of {file.name} is not text ({shown(key)}). {_OUT_OF_STEP}")
        yield key, np.frombuffer(floats, dtype="<f4")
    if file.read(LONGEST_LINE).strip():
        raise InputError(f"{file.name} goes on after the {shape.words:,} words of its header. {_OUT_OF_STEP}")
