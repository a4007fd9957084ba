"""Read word2vec's binary format.

After the header, each entry is a key, a space, the vector's floats and perhaps a newline.
"""

from collections.abc import Iterator

import numpy as np

from wordstill.db.errors import InputError
from wordstill.ingest.vectors.byte_stream import ByteStream
from wordstill.ingest.vectors.records import BATCH_BYTES, LONGEST_LINE, Records, Shape, VectorFile, shown

_OUT_OF_STEP = (
    "Either the header is wrong, or a key has a space, which this format cannot hold. "
    "Fetch the file again, or save it as text."
)


def read_binary(stream: ByteStream, shape: Shape, limit: int | None) -> VectorFile:
    """Return a reader for the first `limit` entries, or all, of a stream whose header has been read."""
    wanted = min(shape.words, limit or shape.words)
    return VectorFile("word2vec binary", wanted, shape.dimensions, _batches(stream, shape, wanted))


def _batches(stream: ByteStream, shape: Shape, wanted: int) -> Iterator[Records]:
    step = BATCH_BYTES // (4 * shape.dimensions + 100)
    for first in range(0, wanted, step):
        entries = [_entry(stream, shape, done) for done in range(first, min(first + step, wanted))]
        values = np.frombuffer(b"".join(floats for _, floats in entries), dtype="<f4")
        yield Records([key for key, _ in entries], values.reshape(len(entries), -1))
    if wanted == shape.words and stream.peek(LONGEST_LINE).strip():
        raise InputError(f"{stream.name} goes on after the {wanted:,} words of its header. {_OUT_OF_STEP}")


def _entry(stream: ByteStream, shape: Shape, done: int) -> tuple[bytes, bytes]:
    key = stream.read_until(b" ", LONGEST_LINE)
    floats = stream.read(4 * shape.dimensions)
    if len(floats) < 4 * shape.dimensions or (key is None and not stream.peek(1)):
        raise InputError(
            f"{stream.name} ends after {done:,} of the {shape.words:,} words that its header gives. "
            "Fetch it again, or keep what is there with --limit."
        )
    if key is None or b"\0" in key or b"\n" in (key := key.lstrip(b"\r\n")):
        raise InputError(
            f"Word {done + 1:,} of {stream.name} is not text ({shown(key or floats)}). {_OUT_OF_STEP}"
        )
    return key, floats
