"""Open a file of vectors, however it is packed, and pass it to the reader of the format that it has."""

import codecs
import io
import lzma
import re
import shlex
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import decode
from wordstill.ingest.files.streams import (
    BLOCK_BYTES,
    STANDARD_INPUT,
    decompress,
    name_of,
    read_ahead,
    read_blocks,
)
from wordstill.ingest.vectors.fasttext import is_fasttext, read_fasttext
from wordstill.ingest.vectors.records import Shape, VectorFile, check_shape
from wordstill.ingest.vectors.word2vec import binary_entries, read_text

_SAMPLE_BYTES = 1 << 16
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(-?\d{1,30})[ \t]+(-?\d{1,30})[ \t]*(?:\r\n?|\n|\Z)")
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_WIDE_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
_WIDE_NUMBERS = re.compile(rb"\d\0[ \t\r\n]\0")
_ENDS_IN_NUMBER = re.compile(rb"[ \t][-+]?\.?\d[-+.,\deE]*\Z")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\ufffd]")

_NOT_VECTORS = re.compile(r"(^|/)(\.|__MACOSX/|(readme|licen[cs]e)[^/]*$|meta\.json$|$)", re.IGNORECASE)


@contextmanager
def open_vectors(path: Path, limit: int | None = None) -> Iterator[VectorFile]:
    """Open a word2vec, GloVe or fastText file, and yield a reader for its first `limit` words, or all."""
    with closing(_read_content(path)) as content:
        first, blocks = read_ahead(content, _SAMPLE_BYTES)
        start, name = b"".join(first)[:_SAMPLE_BYTES], name_of(path)
        is_wide = start.startswith(_WIDE_MARKS) or _WIDE_NUMBERS.search(start[:200])
        if is_wide and not (_HEADER.match(start) or is_fasttext(start) or _PICKLE.match(start)):
            first, blocks = read_ahead(map(str.encode, decode(blocks, name)), _SAMPLE_BYTES)
            start = b"".join(first)[:_SAMPLE_BYTES]
        is_plain = start and _file_starts_with(path, start)
        with (
            path.open("rb") if is_plain else io.BufferedReader(_BlockFile(blocks, name), BLOCK_BYTES) as file
        ):
            found = _read(file, start, limit)
            words = found.words and min(found.words, limit or found.words)
            yield found._replace(words=words, entries=islice(found.entries, limit))


def _read(file: BinaryIO, start: bytes, limit: int | None) -> VectorFile:
    name = file.name
    if is_fasttext(start):
        return read_fasttext(file, start)
    if _PICKLE.match(start):
        raise InputError(
            f"{name} is a Python pickle, as gensim's .model and .kv files are, and loading one can run any "
            "code. If you trust it, load it in gensim, call save_word2vec_format('vectors.vec') on its "
            "KeyedVectors (a model's .wv), and import that file."
        )
    if header := _HEADER.match(start):
        shape = check_shape(Shape(int(header[1]), int(header[2])), name)
        if not _is_binary(start[header.end() :]):
            return read_text(file, shape, limit)
        file.read(header.end())
        return VectorFile("word2vec binary", *shape, binary_entries(file, shape))
    if b"\0" in start and _is_binary(start):
        raise InputError(
            f"{name} is not a word2vec, GloVe or fastText file. Save the vectors as text, with a word and "
            "its numbers on each line."
        )
    return read_text(file, None, limit)


def _is_binary(sample: bytes) -> bool:
    """Return whether a sample is binary: it has non-text bytes, and most lines do not end in a number.

    Such bytes alone are not enough, since a text file may have damaged keys.
    """
    lines = [line.rstrip() for line in sample.splitlines() if line.strip()]
    numeric = sum(bool(_ENDS_IN_NUMBER.search(line[-100:])) for line in lines)
    return 2 * numeric < len(lines) and bool(_NOT_TEXT.search(sample.decode("utf-8", "replace")))


class _BlockFile(io.RawIOBase):
    """Presents an iterator of blocks as a file, for `io.BufferedReader`."""

    def __init__(self, blocks: Iterator[bytes], name: str) -> None:
        self.name, self._blocks, self._rest = name, filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _file_starts_with(path: Path, start: bytes) -> bool:
    """Return whether `path` is a regular file that starts with these bytes.

    A pipe gives False without being read, since it can be read only once.
    """
    if path == STANDARD_INPUT or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start


def _read_content(path: Path) -> Generator[bytes, None, None]:
    """Yield the decompressed content of a file, or of the one file of vectors in a ZIP archive."""
    if _file_starts_with(path, b"PK\x03\x04"):
        yield from decompress(_only_member(path), str(path))
    else:
        yield from read_blocks(path)


def _only_member(path: Path) -> Generator[bytes, None, None]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not _NOT_VECTORS.search(name)]
            if not names:
                raise InputError(f"The archive {path} holds no file of vectors. Check the path.")
            if len(names) > 1:
                raise InputError(
                    f"The archive {path} holds several files: {some_of(names)}. Unpack one, or pipe it in: "
                    f"{shlex.join(['unzip', '-p', str(path), names[-1]])} | ingest vectors - --name NAME"
                )
            with archive.open(names[0]) as member:
                yield from iter(lambda: member.read(BLOCK_BYTES), b"")
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError) as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Fetch it again.") from None
    except RuntimeError:
        raise InputError(f"{path} has a password, or is packed in an unusual way. Unpack it first.") from None
