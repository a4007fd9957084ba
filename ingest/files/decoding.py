"""Decode bytes into text and lines, whatever encoding and line ends a file was saved with."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.files.legacy_encodings import guess_legacy_encoding
from wordstill.ingest.files.streams import name_of, read_blocks

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}

log = logging.getLogger(__name__)


def read_text(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's text in blocks, decompressed and decoded."""
    return decode(read_blocks(path), name_of(path), encoding)


def decode(blocks: Iterator[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Decode a stream, turning every line end into a line feed and every invalid byte into U+FFFD."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _decode(blocks, name, check_encoding(encoding)):
        # Files that were joined have byte-order marks inside, and DOS ended a file with Ctrl-Z.
        yield newlines.decode(text.replace("\ufeff", "").replace("\x1a", ""))
    yield newlines.decode("", final=True)


def check_encoding(encoding: str | None) -> str | None:
    """Return `encoding` unchanged, or raise InputError if it is not the name of a text encoding."""
    try:
        if encoding:
            b"\0\0\0\0".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    return encoding


def _decode(blocks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    decoder = None
    for number, block in enumerate(blocks):
        if decoder is None:
            encoding = encoding or (None if number else _wide_or_marked(block, name))
            if not encoding and block.isascii():  # ASCII does not show the encoding yet.
                yield block.decode("ascii")
                continue
            decoder = codecs.getincrementaldecoder(encoding or _narrow(block, name))("replace")
        try:
            yield decoder.decode(block)
        except UnicodeError as error:
            raise InputError(f"{name} is not in {encoding} ({error}). Leave out --encoding.") from None
    if decoder:
        yield decoder.decode(b"", final=True)


def _wide_or_marked(start: bytes, name: str) -> str | None:
    """Return the encoding that a byte-order mark or UTF-16's zero bytes show, or None.

    Raise InputError if the file is not plain text.
    """
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) / 25, 10 * min(even, odd), 1):
        encoding = "utf-16-le" if odd > even else "utf-16-be"
        if len(start) < 100 or re.search(r"[ \t\n]", start.decode(encoding, "replace")):
            return encoding
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x19]", start))
    if start.startswith((b"%PDF", b"{\\rtf")) or controls > max(len(start) / 25, 8):
        raise InputError(f"{name} is not a plain text file. Save or convert it as UTF-8 text.")
    return None


def _narrow(block: bytes, name: str) -> str:
    """Guess the encoding of a block that is not UTF-16 or UTF-32: UTF-8, or else a legacy one."""
    as_utf8 = codecs.getincrementaldecoder("utf-8")("replace").decode(block)
    faults = as_utf8.count("\ufffd") - block.count("\ufffd".encode())
    beyond_ascii = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    if faults * 2 <= beyond_ascii and (
        beyond_ascii or len(block) > 1000
    ):  # UTF-8 rarely comes about by chance.
        return "utf-8"
    if not (encoding := guess_legacy_encoding(block)):
        raise InputError(
            f"{name} is not UTF-8, and its encoding is unclear. Save it as UTF-8, or give --encoding."
        )
    log.info("%s is not UTF-8. It is read as %s.", name, encoding)
    return encoding


def split_lines(texts: Iterator[str], name: str) -> Iterator[str]:
    """Yield the lines of a stream, with their line ends.

    A line over the length limit raises InputError before all of it has been read.
    """
    held: list[str] = []
    number = 1
    for text in texts:
        *ended, last = text.split("\n")
        for line in ended:
            yield "".join(held) + line + "\n"
            held, number = [], number + 1
        held.append(last)
        if sum(map(len, held)) > limits.LINE_CHARACTERS:
            raise InputError(
                f"Line {number:,} of {name} has over {limits.LINE_CHARACTERS:,} characters. Split or "
                "remove it."
            )
    if any(held):
        yield "".join(held)


def peek(texts: Iterator[str], characters: int) -> tuple[str, Iterator[str]]:
    """Return the start of a stream, and an iterator over the whole stream from its beginning.

    If reading fails after some text, the error is put off until the iterator reaches that point.
    """
    start: list[str] = []
    failure = None
    try:
        for text in texts:
            start.append(text)
            if (characters := characters - len(text)) <= 0:
                break
    except InputError as error:
        if not any(start):
            raise
        failure = error

    def whole() -> Iterator[str]:
        yield from start
        if failure:
            raise failure
        yield from texts

    return "".join(start), whole()
