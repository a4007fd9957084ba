"""Read the lists that users type or export: words, ids, pairs, verdicts and gold data."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path

from wordstill.db.console.messages import log
from wordstill.db.console.output import unguarded
from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import peek, read_short_text, split_lines
from wordstill.ingest.files.delimited import SEPARATORS, Line, Table, plain_name, read_table

MOST_CHARACTERS = 100_000_000
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
COMMENT = r'```|[ "]*#(?!"?[\t;,|]\s*"?\w)'  # A lone # may head a column of row numbers.
_COLON = re.compile(r'^([^\t,;|:"]{1,60}?)(?::| [-–—]) (?=\S)')
_TOTAL = re.compile(
    r"\t*(?=[^a-z])(?i:(?:grand )?totaa?l[es]?|sum(?:me|a)?|gesamt\w*|итого|合计|合計):?\t[\W\d]+"
)


def read_lines(path: Path, comment: str = COMMENT) -> list[str]:
    """Return a file's lines, with comments left blank so that the other lines keep their numbers."""
    text = read_short_text(path, MOST_CHARACTERS, "Split the list.")
    return ["\n" if re.match(comment, line) else line + "\n" for line in text.split("\n")]


def read_list(lines: Iterable[str], name: str, *headings: Collection[str]) -> Table:
    """Split a list into cells, and return it with its header in plain names, or with no header.

    `headings` gives the names that one or two columns may have. A row of such names is the header only if it
    has no number and nothing but a title stands above it. Otherwise every line is kept.
    """
    start, texts = peek(iter(lines), 200_000)
    expected, also = (*headings, (), ())[:2]
    found = read_table(iter([start]), name, expected, also=also)
    # One line such as "Key, Alabama" among single entries does not make a table.
    split = sum(found.separator in line for line in start.split("\n")) - 1
    is_table = len(headings) > 1 or found.width == 1 or 2 * split > len(found.sample) or not found.sample
    if found.header and is_table and not any(map(NUMBER.fullmatch, found.header)):
        if all(_is_title(line, found) for line in found.titles):
            if found.titles or len(found.header) == len(headings):
                log.info("%s is read from below its header, %r.", name, ", ".join(found.header))
            table = read_table(texts, name, expected, also=also)
            return table._replace(header=list(map(plain_name, found.header)), rows=_entries(table.rows))
        log.warning("%r is read as an entry of %s. A header must come first.", ", ".join(found.header), name)
    separators = SEPARATORS
    if read_table(iter([start]), name, ()).width == 1:  # Even so, a few lines may have several cells.
        bare = re.sub(r'"[^"\n]*"|\\.', "", start).split("\n")
        separators = max(SEPARATORS, key=lambda candidate: sum(candidate in line for line in bare))
    table = read_table(texts, name, (), separators=separators)
    return table._replace(rows=_entries(chain(table.titles, table.rows)))


def _entries(rows: Iterator[Line]) -> Iterator[Line]:
    """Yield the rows unguarded, less a last one of totals. In a list of counts, "total" is in lower case."""
    for row, following in pairwise(chain(rows, [None])):
        if row and (following or not _TOTAL.fullmatch("\t".join(row.cells))):
            yield Line(row.number, list(map(unguarded, row.cells)))


def _is_title(line: Line, table: Table) -> bool:
    """Return whether a line above a header is narrower than the table, or a sentence set apart from it."""
    is_apart = not table.sample or table.titles[-1].number + 2 < table.sample[0].number
    return len(line.cells) < table.width or (
        is_apart and len(" ".join(line.cells).split()) >= table.width + 2
    )


def column_of(table: Table, names: Iterable[str]) -> int | None:
    """Return the index of the column that is headed by the earliest of `names`, or None."""
    header = table.header or []
    return next((header.index(name) for name in names if name in header), None)


def read_column(table: Table, lines: list[str], names: Iterable[str]) -> list[str]:
    """Return the cells under one of `names`. If that is the only column, lines are taken as typed."""
    if table.width == 1:
        first = table.sample[0].number if table.sample else len(lines) + 1
        typed = as_typed(line.strip().rstrip(table.separator) for line in lines[first - 1 :])
        return list(map(unguarded, typed))
    column = column_of(table, names) or 0
    return [cells[column] for _, cells in table.rows if len(cells) > column]


def as_typed(lines: Iterable[str]) -> list[str]:
    """Return each line that is not blank, without the quotes that a spreadsheet puts round a whole cell."""
    whole = re.compile(r'^"((?:[^"]|"")*)"$')
    return [
        whole.sub(lambda cell: cell[1].replace('""', '"'), text) for line in lines if (text := line.strip())
    ]


def json_array(lines: list[str]) -> list[str]:
    """Return the strings and integers of a JSON array, or nothing if the lines are not such an array."""
    with suppress(ValueError, RecursionError):
        found = json.loads("".join(lines))
        if isinstance(found, list) and all(isinstance(item, str | int) for item in found):
            return list(map(str, found))
    return []


def read_pairs(
    texts: Iterator[str], name: str, first: Collection[str], second: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yield two cells of each row: those under a name in `first` and in `second`, or else the first two."""
    start, texts = peek(texts, 10_000)
    lines = as_typed(start[:10_000].splitlines())
    if sum(bool(_COLON.match(line)) for line in lines) > 0.7 * len(lines):  # skiff: A small, light boat.
        texts = (_COLON.sub("\\1\t", line, count=1) for line in split_lines(texts, name))
    table = read_list(texts, name, second, first)
    if table.sample and table.width < 2:
        raise InputError(f"{name} has one column. It needs two, separated by a tab, a comma or a semicolon.")
    if table.header is None and table.sample and _is_unclear(table, second):
        headings = f"{next(iter(first))} and {next(iter(second))}"
        raise InputError(f"It is unclear which columns of {name} to read. Head them {headings}.")
    left, right = (column_of(table, first), column_of(table, second)) if table.header else (0, 1)
    for number, cells in table.rows:
        if len(cells) > table.width and table.separator != "\t":
            raise too_many_fields(table, Line(number, cells), name)
        row: dict[int | None, str] = dict(enumerate(cells))
        yield row.get(left, ""), row.get(right, "")


def too_many_fields(table: Table, line: Line, name: str) -> InputError:
    """Return the error for a row that is wider than its table."""
    return InputError(
        f"Line {line.number:,} of {name} has {len(line.cells)} fields, not {table.width}. "
        f"Put double quotes round any field that holds a {table.separator!r}."
    )


def _is_unclear(table: Table, second: Collection[str]) -> bool:
    """Return whether a table has a header that is only half recognised, or starts with row numbers."""
    is_numbered = table.width > 2 and all(line.cells[0].isdecimal() for line in table.sample[1:])
    return is_numbered or any(plain_name(cell) in second for cell in table.sample[0].cells[1:])
