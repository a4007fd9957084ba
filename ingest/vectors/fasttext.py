"""Read fastText's .bin format.

A file holds settings, a vocabulary, and a matrix with a row for each word and each n-gram bucket. A word's
vector is the mean of its own row and the rows of its character n-grams.
"""

import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordstill.db.errors import InputError, require_gensim
from wordstill.db.vectors import Matrix
from wordstill.ingest.vectors.byte_stream import ByteStream
from wordstill.ingest.vectors.records import (
    BATCH_BYTES,
    LONGEST_LINE,
    Records,
    Shape,
    VectorFile,
    check_shape,
    decode_key,
)

_MAGIC = struct.pack("<i", 793712314)  # The earliest models lack it, with the version and the quantiser.
_SETTINGS = struct.Struct("<i20x5i12x3i8x")
_SUPERVISED = 3


class _Settings(NamedTuple):
    dimensions: int
    loss: int
    model: int
    buckets: int
    shortest_ngram: int
    longest_ngram: int
    entries: int
    words: int
    labels: int

    def are_plausible(self) -> bool:
        known = 1 <= self.loss <= 4 and 1 <= self.model <= 3
        return known and min(self) >= 0 and self.entries == self.words + self.labels


def is_fasttext(start: bytes) -> bool:
    """Return whether a file's first bytes are those of a fastText model."""
    return start.startswith(_MAGIC) or (
        len(start) >= _SETTINGS.size and _Settings(*_SETTINGS.unpack_from(start)).are_plausible()
    )


def read_fasttext(stream: ByteStream, limit: int | None, plain_file: Path | None) -> VectorFile:
    """Read a model's vocabulary, and return a reader for the vectors of its first `limit` words, or all.

    `plain_file` is the stream's file, if that is not compressed and so allows random access.
    """
    version = _unpack(stream, "<4xi")[0] if stream.peek(len(_MAGIC)) == _MAGIC else None
    settings = _Settings(*_unpack(stream, _SETTINGS.format))
    if not settings.are_plausible():
        raise _damaged(stream)
    check_shape(Shape(settings.words, settings.dimensions), stream.name)
    if version == 11 and settings.model == _SUPERVISED:  # These classifiers never used their n-grams.
        settings = settings._replace(longest_ngram=0)
    is_pruned = version is not None and _unpack(stream, "<q")[0] > 0
    keys = _vocabulary(stream, settings.entries, min(settings.words, limit or settings.words))
    if is_pruned or (version is not None and _unpack(stream, "<?")[0]):
        raise InputError(
            f"{stream.name} is a quantised fastText model (.ftz), whose vectors are only approximate. "
            "Import the .bin or .vec that it was made from."
        )
    if _unpack(stream, "<2q") != (settings.words + settings.buckets, settings.dimensions):
        raise _damaged(stream)
    batches = _batches(stream, settings, keys, plain_file)
    return VectorFile("fastText binary", len(keys), settings.dimensions, batches)


def _vocabulary(stream: ByteStream, entries: int, wanted: int) -> list[bytes]:
    """Read the whole vocabulary, and return its first `wanted` keys. Words come before any labels."""
    keys = []
    for number in range(entries):
        key = stream.read_until(b"\0", LONGEST_LINE)
        _count, is_label = _unpack(stream, "<qB")
        if key is None or is_label > 1:
            raise _damaged(stream)
        if number < wanted:
            keys.append(key)
    return keys


def _batches(
    stream: ByteStream, settings: _Settings, keys: list[bytes], plain_file: Path | None
) -> Iterator[Records]:
    require_gensim("Reading a fastText model")
    from gensim.models.fasttext import ft_ngram_hashes

    def rows_of(number: int) -> list[int]:
        if not settings.buckets:
            return [number]
        lengths = settings.shortest_ngram, settings.longest_ngram
        buckets = ft_ngram_hashes(decode_key(keys[number]), *lengths, settings.buckets)
        return [number, *(settings.words + bucket for bucket in buckets)]

    step = BATCH_BYTES // (4 * settings.dimensions + 100)
    matrix = _mapped(stream, (settings.words + settings.buckets, settings.dimensions), plain_file)
    for first in range(0, len(keys), step):
        numbers = range(first, min(first + step, len(keys)))
        means = [matrix[rows_of(number)].mean(axis=0) for number in numbers]
        yield Records(keys[first : first + step], np.array(means))


def _mapped(stream: ByteStream, shape: tuple[int, int], plain_file: Path | None) -> Matrix:
    """Return the matrix memory-mapped from disk, since it takes gigabytes in the published models."""
    size = 4 * shape[0] * shape[1]
    if plain_file:
        if plain_file.stat().st_size < stream.position + size:
            raise _damaged(stream)
        return np.asarray(np.memmap(plain_file, "<f4", "r", stream.position, shape))
    with tempfile.TemporaryFile() as unpacked:  # The map keeps it until the matrix is freed.
        while left := size - unpacked.tell():
            if not unpacked.write(stream.read(min(left, BATCH_BYTES))):
                raise _damaged(stream)
        unpacked.flush()
        return np.asarray(np.memmap(unpacked, "<f4", "r", 0, shape))


def _unpack(stream: ByteStream, layout: str) -> tuple[Any, ...]:
    try:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))
    except struct.error:
        raise _damaged(stream) from None


def _damaged(stream: ByteStream) -> InputError:
    return InputError(
        f"{stream.name} is a fastText model, but is damaged or cut short. Fetch it again, or import its .vec."
    )
