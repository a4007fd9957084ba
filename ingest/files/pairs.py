"""Read two columns of a table: a glossary, or forms and their lemmas."""

import re
from collections.abc import Collection, Iterator

from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import peek, split_lines
from wordstill.ingest.files.delimited import Table, plain_name, read_table

_COLON = re.compile(r'^([^\t,;|:"]{1,60}?)(?::| [-–—]) (?=\S)')


def read_pairs(
    texts: Iterator[str], name: str, first: Collection[str], second: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yield two cells from each row of a table.

    `first` and `second` list the names that each column may have. Without a header, the first two columns are
    read.
    """
    start, texts = peek(texts, 10_000)
    lines = [line for line in start[:10_000].splitlines() if line.strip()]
    if sum(bool(_COLON.match(line)) for line in lines) > 0.7 * len(lines):  # skiff: A small, light boat.
        texts = (_COLON.sub("\\1\t", line, count=1) for line in split_lines(texts, name))
    table = read_table(texts, name, second, also=first)
    if table.header is None and table.sample and _is_unclear(table, second):
        raise InputError(
            f"It is unclear which columns of {name} to read. Head them {next(iter(first))} and "
            f"{next(iter(second))}."
        )
    columns = _columns(table, first, second)
    if table.sample and table.width < 2:
        raise InputError(f"{name} has one column. It needs two, separated by a tab, a comma or a semicolon.")
    for number, cells in table.rows:
        if len(cells) > table.width and table.separator != "\t":
            raise InputError(
                f"Line {number:,} of {name} has {len(cells)} fields, not {table.width}. "
                f"Put double quotes round any field that holds a {table.separator!r}."
            )
        cells = cells + [""] * (table.width - len(cells))
        yield cells[columns[0]], cells[columns[1]]


def _is_unclear(table: Table, second: Collection[str]) -> bool:
    """Return whether a table has a header that is only half recognised, or starts with row numbers."""
    is_numbered = table.width > 2 and all(line.cells[0].isdecimal() for line in table.sample[1:])
    return is_numbered or any(plain_name(cell) in second for cell in table.sample[0].cells[1:])


def _columns(table: Table, first: Collection[str], second: Collection[str]) -> tuple[int, int]:
    if table.header is None:
        return 0, 1
    names = [plain_name(cell) for cell in table.header]
    place = next(place for place, cell in enumerate(names) if cell in second)
    return next(other for other, cell in enumerate(names) if cell in first and other != place), place
