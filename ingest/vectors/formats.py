"""Detect the format of a file of vectors from its content, and pass it to that format's reader."""

import codecs
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import decode
from wordstill.ingest.files.streams import name_of, read_ahead
from wordstill.ingest.vectors.archives import as_file, file_starts_with, read_content
from wordstill.ingest.vectors.binary import binary_entries
from wordstill.ingest.vectors.fasttext import is_fasttext, read_fasttext
from wordstill.ingest.vectors.records import Shape, VectorFile, check_shape
from wordstill.ingest.vectors.text import read_text

_SAMPLE_BYTES = 1 << 16
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(-?\d{1,30})[ \t]+(-?\d{1,30})[ \t]*(?:\r\n?|\n|\Z)")
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_WIDE_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
_WIDE_NUMBERS = re.compile(rb"\d\0[ \t\r\n]\0")
_ENDS_IN_NUMBER = re.compile(rb"[ \t][-+]?\.?\d[-+.,\deE]*\Z")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\ufffd]")


@contextmanager
def open_vectors(path: Path, limit: int | None = None) -> Iterator[VectorFile]:
    """Open a word2vec, GloVe or fastText file, and yield a reader for its first `limit` words, or all."""
    with closing(read_content(path)) as content:
        first, blocks = read_ahead(content, _SAMPLE_BYTES)
        start, name = b"".join(first)[:_SAMPLE_BYTES], name_of(path)
        is_wide = start.startswith(_WIDE_MARKS) or _WIDE_NUMBERS.search(start[:200])
        if is_wide and not (_HEADER.match(start) or is_fasttext(start) or _PICKLE.match(start)):
            first, blocks = read_ahead(map(str.encode, decode(blocks, name)), _SAMPLE_BYTES)
            start = b"".join(first)[:_SAMPLE_BYTES]
        with path.open("rb") if start and file_starts_with(path, start) else as_file(blocks, name) as file:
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
