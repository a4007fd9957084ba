"""Read delimited tables as people save them: with any common separator, title lines and blank rows."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.files.decoding import peek, split_lines

SEPARATORS = "\t;,|"
_ROWS_SAMPLED, _MOST_TITLE_ROWS = 300, 20
_DECLARED = re.compile(r'\s*"?sep=(.)"?\n', re.IGNORECASE)  # Excel's hint


class Line(NamedTuple):
    """Holds the cells of one row, and the number of the line on which it starts."""

    number: int
    cells: list[str]


class Table(NamedTuple):
    """Holds a table's rows and the layout that was detected.

    `header` is None if no row has one of the expected names. `sample` is a copy of the first of `rows`.
    """

    header: list[str] | None
    sample: list[Line]
    rows: Iterator[Line]
    width: int
    separator: str
    titles: list[Line]  # The lines above the header or, with no header, the one-cell lines above a table.


def plain_name(name: str) -> str:
    """Normalise a column's name, so that case, spaces, hyphens and underscores do not matter."""
    return re.sub(r"[\s_-]+", " ", name.casefold()).strip()


def read_table(
    texts: Iterator[str],
    name: str,
    expected: Collection[str],
    *,
    also: Collection[str] = (),
    separators: str = SEPARATORS,
    has_full_rows: bool = False,
) -> Table:
    """Detect a table's separator and header, and return it with an iterator over its rows.

    The header is the row that has one of the names in `expected` and, if `also` is given, another from
    `also`. Give these names as `plain_name` returns them. With `has_full_rows`, a file that stops in the
    middle of a row raises InputError there.
    """

    def is_header(line: Line) -> bool:
        names = {plain_name(cell) for cell in line.cells if len(cell) < 100}
        return any(name in expected and (not also or (names - {name}) & set(also)) for name in names)

    start, texts = peek(texts, 200_000)
    lines = split_lines(texts, name)
    declared = _DECLARED.match(start)
    samples = {
        separator: list(islice(_records(iter(re.findall(r".*\n|.+", start)), separator, name), _ROWS_SAMPLED))
        for separator in (declared[1] if declared else separators)
    }
    separator = max(samples, key=lambda candidate: _separator_score(samples[candidate], is_header))
    sample, header = samples[separator], _find_header(samples[separator], is_header)
    if header:
        titles, width = sample[: sample.index(header)], len(header.cells)
        sample = sample[len(titles) + 1 :]
    else:
        width = _usual_width(sample)
        titles = list(takewhile(lambda line: width > 1 and len(line.cells) == 1, sample))
        sample = sample[len(titles) :]
    first = header.number + 1 if header else sample[0].number if sample else 0
    least = width if header and has_full_rows else 0
    rows = (line for line in _records(lines, separator, name, least) if line.number >= first)
    # Files that were joined repeat their header.
    rows = (line for line in rows if not header or line.cells != header.cells)
    return Table(header.cells if header else None, sample, rows, width, separator, titles)


def _usual_width(sample: list[Line]) -> int:
    widths = Counter(len(line.cells) for line in sample)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _find_header(sample: list[Line], is_header: Callable[[Line], bool]) -> Line | None:
    """Return the header row, or None if there is none.

    Of the first rows that have an expected name, the widest is taken, because a title may happen to be such a
    name too.
    """
    named = [line for line in sample[:_MOST_TITLE_ROWS] if is_header(line)]
    header = max(named, key=lambda line: sum(map(bool, line.cells)), default=None)
    if header is None:
        return None
    # A match below full-width rows is data that happens to hold such a name, unless those rows are a title.
    above = [line for line in sample if line.number < header.number and len(line.cells) >= len(header.cells)]
    is_title = len(above) <= 2 and (
        len(header.cells) > 1 or not above or above[-1].number + 1 < header.number
    )
    looks_like_data = any(len(cell) > 60 or cell.isdecimal() for cell in header.cells)
    return header if is_title and not looks_like_data else None


def _separator_score(sample: list[Line], is_header: Callable[[Line], bool]) -> tuple[int, float]:
    """Score a candidate separator by the width of its header, or else by how regular its rows are."""
    if header := _find_header(sample, is_header):
        return len(header.cells), 0
    width = _usual_width(sample)
    return 0, sum(len(line.cells) == width > 1 for line in sample) / max(len(sample), 1)


def _records(lines: Iterator[str], separator: str, name: str, width: int = 0) -> Iterator[Line]:
    """Yield the rows that are not blank. Given a `width`, the last must have it or end with a line break.

    A quotation mark that is not CSV quoting is kept as text, and does not swallow the lines after it.
    """
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_CHARACTERS))
    pushed_back: deque[str] = deque()
    number = 0

    def continuation(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        size, tabs = 0, taken[0].count("\t")
        while (line := pushed_back.popleft() if pushed_back else next(lines, None)) is not None:
            taken.append(line)
            if separator == "\t" and 0 < tabs <= line.partition('"')[0].count("\t"):
                return  # This is the next row.
            if (size := size + len(line)) > limits.LINE_CHARACTERS:
                raise InputError(f"A quotation mark on line {number:,} of {name} is never closed. Close it.")
            yield line

    while (line := pushed_back.popleft() if pushed_back else next(lines, None)) is not None:
        number, taken, cells, is_open = number + 1, [line], None, False
        if '"' in line:
            try:
                cells = next(
                    csv.reader(continuation(taken), delimiter=separator, strict=True, skipinitialspace=True)
                )
            except csv.Error as error:
                is_open = "end of data" in str(error) and not taken[-1].endswith("\n")
                pushed_back.extendleft(reversed(taken[1:]))
                del taken[1:]
        cells = [cell.strip() for cell in cells or line.split(separator)]
        if width and (is_open or (any(cells) and len(cells) < width and not taken[-1].endswith("\n"))):
            raise InputError(
                f"{name} stops in the middle of the row on line {number:,}, which is skipped. If the file is "
                "whole, end it with a line break."
            )
        while cells and not cells[-1]:
            cells.pop()
        if cells and not _DECLARED.fullmatch(line):
            yield Line(number, cells)
        number += len(taken) - 1
