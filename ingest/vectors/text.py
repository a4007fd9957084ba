"""Read the text format of word2vec, GloVe and fastText, in which each line is a key and its numbers."""

import codecs
import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, takewhile

import numpy as np
import pyarrow
from numpy.typing import NDArray
from pyarrow import csv

from wordstill.db.console.progress import counted, some_of
from wordstill.db.errors import InputError
from wordstill.ingest.vectors.byte_stream import ByteStream
from wordstill.ingest.vectors.records import BATCH_BYTES, LONGEST_LINE, Records, Shape, VectorFile, shown

Line = tuple[int, bytes]  # A line's number in the file, and its content.
Parsed = tuple[list[bytes], NDArray[np.float64]]

_LINES_SAMPLED = 100
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_STRAY_VALUE = re.compile(rb"\s[-+]?\d*\.\d{3,}(?:[eE][-+]?\d+)?(?!\S)")  # unlike `route 66` or `web 2.0`
_LAYOUT = "Each line must be a word and its numbers, with spaces or tabs between them and decimal points."
_ONE_COLUMN = {
    "read_options": csv.ReadOptions(column_names=["value"], use_threads=False),
    "parse_options": csv.ParseOptions(quote_char=False),
    "convert_options": csv.ConvertOptions(column_types={"value": pyarrow.float64()}, null_values=[]),
}

log = logging.getLogger(__name__)


def read_text(stream: ByteStream, header: Shape | None, limit: int | None, first_line: int = 1) -> VectorFile:
    """Return a reader for the first `limit` entries, or all, of a text file of vectors.

    `header` is the shape from a header that has already been read, or None if the file has none.
    """
    blocks = _counted(_line_blocks(stream, first_line), header, limit, stream.name)
    if not (first := next(blocks, None)):
        raise InputError(f"{stream.name} is empty. Check the path, or fetch the file again.")
    dimensions = _width(first[:_LINES_SAMPLED], header, stream.name)
    batches = _batches(chain([first], blocks), dimensions, stream.name)
    if header is None:
        return VectorFile("GloVe text", None, dimensions, batches)
    return VectorFile("word2vec text", min(header.words, limit or header.words), dimensions, batches)


def _line_blocks(stream: ByteStream, number: int) -> Iterator[list[Line]]:
    """Yield the lines that are not blank, with their numbers, in blocks."""
    if stream.peek(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
        stream.read(len(codecs.BOM_UTF8))
    unfinished = b""
    for block in stream.rest(BATCH_BYTES):
        lines = (unfinished + block).splitlines(keepends=True)
        if len(longest := max(lines, key=len)) > LONGEST_LINE:
            raise InputError(
                f"Line {number + lines.index(longest):,} of {stream.name} has over {LONGEST_LINE:,} bytes. "
                + _LAYOUT
            )
        # Even a line with a \r waits for the next block, which may begin with its \n.
        unfinished = lines.pop() if stream.peek(1) else b""
        stripped = enumerate((line.rstrip(b" \t\r\n\x1a") for line in lines), number)
        if filled := [(place, line) for place, line in stripped if line]:
            yield filled
        number += len(lines)


def _counted(
    blocks: Iterator[list[Line]], header: Shape | None, limit: int | None, name: str
) -> Iterator[list[Line]]:
    """Yield blocks of lines up to `limit`, and check their count against the header.

    A file that is read to its end must have as many words as its header gives.
    """
    done = 0
    for block in blocks:
        lines = block[: limit - done] if limit else block
        if header and done + len(lines) > header.words:
            raise InputError(
                f"The header of {name} gives {counted(header.words, 'word')}, but line "
                f"{lines[header.words - done][0]:,} has another. Correct or remove the header."
            )
        yield lines
        if (done := done + len(lines)) == limit:
            return
    if header and done < header.words:
        raise InputError(
            f"The header of {name} gives {counted(header.words, 'word')}, but the file has {done:,}. "
            "If it was cut short, fetch it again. Otherwise correct or remove the header."
        )


def _width(sample: list[Line], header: Shape | None, name: str) -> int:
    """Return the number of dimensions: the header's, or else the commonest count of numbers on a line.

    No single line can decide it, as a key may end in a number.
    """
    widths = Counter(width for _, line in sample if (width := _trailing_numbers(line)))
    if 2 * widths.total() < len(sample):
        number, line = next(placed for placed in sample if not _trailing_numbers(placed[1]))
        raise InputError(f"Line {number:,} of {name} ({shown(line)}) does not end in numbers. {_LAYOUT}")
    if not header and all(_STRAY_VALUE.match(b" " + line.lstrip()) for _, line in sample):
        raise InputError(f"{name} has numbers but no words. {_LAYOUT}")
    usual = widths.most_common(1)[0][0]
    if header and min(widths) > header.dimensions:
        raise InputError(
            f"The header of {name} gives {counted(header.dimensions, 'dimension')}, but its lines have "
            f"{usual:,} numbers. Correct or remove the header."
        )
    return header.dimensions if header else usual


def _trailing_numbers(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[1:]))))


def _batches(blocks: Iterator[list[Line]], dimensions: int, name: str) -> Iterator[Records]:
    doubtful: list[str] = []
    for lines in blocks:
        if (parsed := _parse_in_bulk(lines, dimensions)) is None:
            rows = [_parse_line(number, line, dimensions, name) for number, line in lines]
            parsed = [key for key, _ in rows], np.array([values for _, values in rows])
            doubtful += [shown(key) for key, _ in rows if _trailing_numbers(key)]
        with np.errstate(over="ignore"):  # Infinity is refused later, by its word.
            values = parsed[1].astype(np.float32)
        yield Records(parsed[0], values)
    if doubtful:
        log.warning(
            "Kept %s ending in a number: %s. If that number is a value, its line has too many.",
            counted(len(doubtful), "key"),
            some_of(doubtful, 5),
        )


def _parse_in_bulk(lines: list[Line], dimensions: int) -> Parsed | None:
    """Parse a block of regular lines quickly with pyarrow, or return None if any line is irregular.

    A regular line is one word and `dimensions` numbers, with a single space or tab before each.
    """
    keys, columns = [], []
    for _, line in lines:
        key, _space, numbers = line.replace(b"\t", b" ").partition(b" ")
        if not key or numbers.count(b" ") != dimensions - 1:
            return None
        keys.append(key)
        columns.append(numbers.replace(b" ", b"\n"))
    try:
        values = csv.read_csv(pyarrow.py_buffer(b"\n".join(columns)), **_ONE_COLUMN)["value"]
    except pyarrow.ArrowInvalid:
        return None
    if len(values) != len(keys) * dimensions:
        return None
    return keys, values.to_numpy().reshape(len(keys), -1)


def _parse_line(number: int, line: bytes, dimensions: int, name: str) -> tuple[bytes, list[float]]:
    """Split a line into its key and values, counting from the right so that a key may have spaces."""
    fields = line.rsplit(None, dimensions)
    if len(fields) == dimensions and line[:1].isspace() and _NUMBER.fullmatch(fields[0]):
        fields.insert(0, b"")  # The key was itself a space.
    if len(fields) > dimensions and not _STRAY_VALUE.search(key := fields[0].strip()):
        try:
            return key, [float(field) for field in fields[1:]]
        except ValueError:
            odd = next(field for field in reversed(fields) if not _NUMBER.fullmatch(field))
            fault = f"{shown(odd)} where a number should be"
    else:
        found = sum(bool(_NUMBER.fullmatch(field)) for field in line.split()[1:])
        fault = f"{counted(found, 'number')}, not {dimensions:,}"
    raise InputError(f"Line {number:,} of {name} ({shown(line)}) has {fault}. Correct or remove it.")
