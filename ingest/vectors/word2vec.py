"""Read word2vec's two formats. GloVe and fastText also use the text one: a key and its numbers to a line."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, takewhile
from typing import BinaryIO

import numpy as np
import pyarrow
from pyarrow import compute

from wordstill.db.console.progress import counted
from wordstill.db.errors import InputError
from wordstill.ingest.vectors.records import LONGEST_LINE, Entry, Shape, VectorFile, read_key, shown

Line = tuple[int, bytes]  # A line's number in the file, and its content.

LINES_PER_BATCH = 100
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_STRAY_VALUE = re.compile(rb"\s[-+]?\d*\.\d{3,}(?:[eE][-+]?\d+)?(?!\S)")  # unlike `route 66` or `web 2.0`
_LAYOUT = "Each line must be a word and its numbers, with spaces or tabs between them and decimal points."

_OUT_OF_STEP = (
    "Either the header is wrong, or a key has a space, which this format cannot hold. "
    "Fetch the file again, or save it as text."
)


def read_text(file: BinaryIO, header: Shape | None, limit: int | None) -> VectorFile:
    """Return a reader for a text file of vectors, which checks no more than its first `limit` entries.

    `header` is the shape that its first line gives, or None if that line is an entry.
    """
    name = file.name
    lines = islice(_counted(_lines(file), header, name) if header else _lines(file), limit)
    batches = iter(lambda: list(islice(lines, LINES_PER_BATCH)), [])
    if not (first := next(batches, None)):
        raise InputError(f"{name} is empty. Check the path, or fetch the file again.")
    dimensions = _width(first, header, name)
    entries = (entry for batch in chain([first], batches) for entry in _parse(batch, dimensions, name))
    return VectorFile(
        "word2vec text" if header else "GloVe text", header and header.words, dimensions, entries
    )


def _lines(file: BinaryIO) -> Iterator[Line]:
    """Yield the lines that are not blank, with their numbers. Bytes that are not UTF-8 stay as they are."""
    with io.TextIOWrapper(file, "utf-8-sig", "surrogateescape") as text:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise InputError(f"Line {number:,} of {file.name} has over {LONGEST_LINE:,} bytes. {_LAYOUT}")
            if line := line.rstrip(" \t\n\x1a"):
                yield number, line.encode(errors="surrogateescape")


def _counted(lines: Iterator[Line], header: Shape, name: str) -> Iterator[Line]:
    """Yield the lines below the header. A file that is read to its end must have as many as that gives."""
    claim, done = f"The header of {name} gives {counted(header.words, 'word')}", 0
    for done, line in enumerate(islice(lines, 1, None), 1):
        if done > header.words:
            raise InputError(f"{claim}, but line {line[0]:,} has another. Correct or remove the header.")
        yield line
    if done < header.words:
        raise InputError(
            f"{claim}, but the file has {done:,}. If it was cut short, fetch it again. Otherwise correct or "
            "remove the header."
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


def _parse(lines: list[Line], dimensions: int, name: str) -> list[Entry]:
    """Split lines into their keys and values, counting from the right so that a key may have spaces."""
    texts = pyarrow.array([line for _, line in lines]).view(pyarrow.string())
    fields = compute.ascii_split_whitespace(texts, max_splits=dimensions, reverse=True)
    keys = [key.strip() for key in compute.list_element(fields, 0).view(pyarrow.binary()).to_pylist()]
    with suppress(ValueError):
        values = compute.list_slice(fields, 1).flatten().cast(pyarrow.float64()).to_numpy()
        if not any(map(_STRAY_VALUE.search, keys)):
            return list(zip(keys, values.reshape(len(keys), dimensions), strict=True))
    if len(lines) > 1:  # Find the line at fault.
        return [entry for line in lines for entry in _parse([line], dimensions, name)]
    ((number, line),) = lines
    fault = f"{counted(_trailing_numbers(line), 'number')}, not {dimensions:,}"
    if odd := [field for field in line.split()[1:][-dimensions:] if not _NUMBER.fullmatch(field)]:
        fault = f"{shown(odd[-1])} where a number should be"
    raise InputError(f"Line {number:,} of {name} ({shown(line)}) has {fault}. Correct or remove it.")


def binary_entries(file: BinaryIO, shape: Shape) -> Iterator[Entry]:
    """Yield the entries after a binary file's header: each a key, a space, floats and perhaps a newline."""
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
