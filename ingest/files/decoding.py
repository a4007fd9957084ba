"""Decode bytes into text and lines, whatever encoding and line ends a file was saved with."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.files.streams import name_of, read_ahead, read_blocks

# With rarer code pages to choose from, chardet takes more short Western texts for one of those.
_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251
    cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 iso8859-2 mac-roman cp850 koi8-r cp866 cp874 cp932 cp949 euc-jp
    gb18030 big5 iso8859-9""".split()
_DOCUMENTS = (b"%PDF", b"{\\rtf")  # These may be all ASCII, but are not plain text.
_REMEDY = "save it as UTF-8, or give --encoding if the command has that option"
# The middle of a long run of ASCII, which would drown the evidence. Cuts by fours keep UTF-16 aligned.
_FILLER = re.compile(rb"(?<=[\t\n\r -~]{20})(?:[\t\n\r -~]{4})+(?=[\t\n\r -~]{20})")
_DECLARATION = re.compile(rb"<(?:meta|\?xml)\s[^<>]*(?:charset|encoding)\s*=[^<>]*>", re.IGNORECASE)


def read_text(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's text in blocks, decompressed and decoded."""
    return decode(read_blocks(path), name_of(path), encoding)


def read_short_text(path: Path, most: int, remedy: str) -> str:
    """Return a file's whole text. One of over `most` characters is refused before all of it is read."""
    text = ""
    for block in read_text(path):
        if len(text := text + block) > most:
            raise InputError(f"{path} has over {most:,} characters. {remedy}")
    return text


def decode(blocks: Iterator[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Decode a stream, turning every line end into a line feed and every invalid byte into U+FFFD."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _decode_as(encoding, blocks, name) if encoding else _decode_by_guess(blocks, name):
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


def _decode_by_guess(blocks: Iterator[bytes], name: str) -> Iterator[str]:
    """Pass on blocks of ASCII, and let chardet name the encoding from the first block that has more."""
    declaration = b""
    for number, block in enumerate(blocks):
        declaration = declaration if number else b"".join(_DECLARATION.findall(block, 0, 4096)[:1])
        if block.isascii() and (number or (b"\0" not in block and not block.startswith(_DOCUMENTS))):
            yield block.decode("ascii")
            continue
        import chardet

        start, blocks = read_ahead(chain([block], blocks), 1 << 19)
        sample = _FILLER.sub(b"", b"".join(start)).rstrip(b"\x1a")
        # One stray byte makes chardet rule UTF-8 out, so it is not shown the few among many sound characters.
        mended = sample.decode(errors="replace")
        if mended.count("\ufffd") * 4 < len(re.findall("[^\0-~]", mended)):
            sample = mended.encode()
        allowed = None if declaration else _ENCODINGS
        detected = chardet.detect(declaration + sample, include_encodings=allowed, compat_names=False)
        if (guess := detected["encoding"]) is None or block.startswith(_DOCUMENTS):
            raise InputError(f"{name} is not a plain text file. Save or convert it as UTF-8 text.")
        if guess not in ("ascii", "utf-8", "utf-8-sig"):
            log.warning("%s is read as %s, which is a guess. If that is wrong, %s.", name, guess, _REMEDY)
        yield from _decode_as("utf-8" if guess == "ascii" else guess, blocks, name)
        return


def _decode_as(encoding: str, blocks: Iterator[bytes], name: str) -> Iterator[str]:
    check_encoding(encoding)
    is_clean = True
    try:
        for text in codecs.iterdecode(blocks, encoding, "replace"):
            if is_clean and "\ufffd" in text:
                is_clean = False
                log.warning(
                    "%s has characters that are unreadable as %s. If many are, %s.", name, encoding, _REMEDY
                )
            yield text
    except UnicodeError as error:
        raise InputError(f"{name} is not in {encoding} ({error}). Leave out --encoding.") from None


def split_lines(texts: Iterator[str], name: str) -> Iterator[str]:
    """Yield the lines of a stream, with their line ends.

    A line over the length limit raises InputError before all of it has been read.
    """
    rest, number = "", 1
    for text in texts:
        *ended, rest = (rest + text).split("\n")
        yield from (line + "\n" for line in ended)
        number += len(ended)
        if len(rest) > limits.LINE_CHARACTERS:
            raise InputError(
                f"Line {number:,} of {name} has over {limits.LINE_CHARACTERS:,} characters. Split or "
                "remove it."
            )
    if rest:
        yield rest


def peek(texts: Iterator[str], characters: int) -> tuple[str, Iterator[str]]:
    """Return the start of a stream, and an iterator over the whole stream from its beginning.

    If reading fails after some text, the error is put off until the iterator reaches that point.
    """
    start, whole = read_ahead(texts, characters)
    return "".join(start), whole if any(start) else iter(list(whole))
