"""Read fastText's .bin format.

A file holds settings, a vocabulary, and a matrix with a row for each word and each n-gram bucket. A word's
vector is the mean of its own row and the rows of its character n-grams.
"""

import struct
import tempfile
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from wordstill.db.errors import InputError, require_gensim
from wordstill.db.vectors import Matrix
from wordstill.ingest.files.streams import BLOCK_BYTES
from wordstill.ingest.vectors.records import Entry, Shape, VectorFile, check_shape, decode_key, read_key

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


def read_fasttext(file: BinaryIO, start: bytes) -> VectorFile:
    """Read the vocabulary of a model whose first bytes are `start`, and return a reader for its vectors."""
    version = _unpack(file, "<4xi")[0] if start.startswith(_MAGIC) else None
    settings = _Settings(*_unpack(file, _SETTINGS.format))
    if not settings.are_plausible():
        raise _damaged(file)
    check_shape(Shape(settings.words, settings.dimensions), file.name)
    if version == 11 and settings.model == _SUPERVISED:  # These classifiers never used their n-grams.
        settings = settings._replace(longest_ngram=0)
    is_pruned = version is not None and _unpack(file, "<q")[0] > 0
    keys = [_key(file) for _ in range(settings.entries)][: settings.words]  # Words come before any labels.
    if is_pruned or (version is not None and _unpack(file, "<?")[0]):
        raise InputError(
            f"{file.name} is a quantised fastText model (.ftz), whose vectors are only approximate. "
            "Import the .bin or .vec that it was made from."
        )
    if _unpack(file, "<2q") != (settings.words + settings.buckets, settings.dimensions):
        raise _damaged(file)
    return VectorFile("fastText binary", len(keys), settings.dimensions, _entries(file, settings, keys))


def _key(file: BinaryIO) -> bytes:
    key, (_count, is_label) = read_key(file, b"\0"), _unpack(file, "<qB")
    if is_label > 1:
        raise _damaged(file)
    return key


def _entries(file: BinaryIO, settings: _Settings, keys: list[bytes]) -> Iterator[Entry]:
    require_gensim("Reading a fastText model")
    from gensim.models.fasttext import ft_ngram_hashes

    matrix = _mapped(file, (settings.words + settings.buckets, settings.dimensions))
    lengths = settings.shortest_ngram, settings.longest_ngram
    for number, key in enumerate(keys):
        buckets = ft_ngram_hashes(decode_key(key), *lengths, settings.buckets) if settings.buckets else []
        yield key, matrix[[number, *(settings.words + bucket for bucket in buckets)]].mean(axis=0)


def _mapped(file: BinaryIO, shape: tuple[int, int]) -> Matrix:
    """Return the matrix memory-mapped from disk, since it takes gigabytes in the published models."""
    try:
        if file.seekable():
            return np.asarray(np.memmap(file, "<f4", "r", file.tell(), shape))
        with tempfile.TemporaryFile() as unpacked:  # The map keeps it until the matrix is freed.
            while block := file.read(min(4 * shape[0] * shape[1] - unpacked.tell(), BLOCK_BYTES)):
                unpacked.write(block)
            return np.asarray(np.memmap(unpacked, "<f4", "r", 0, shape))
    except ValueError:  # The file is shorter than the matrix.
        raise _damaged(file) from None


def _unpack(file: BinaryIO, layout: str) -> tuple[Any, ...]:
    try:
        return struct.unpack(layout, file.read(struct.calcsize(layout)))
    except struct.error:
        raise _damaged(file) from None


def _damaged(file: BinaryIO) -> InputError:
    return InputError(
        f"{file.name} is a fastText model, but is damaged or cut short. Fetch it again, or import its .vec."
    )
