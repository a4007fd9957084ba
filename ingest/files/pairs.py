"""Read two columns of a table: a glossary, or forms and their lemmas."""

from collections.abc import Collection, Iterator

from wordstill.db.errors import InputError
from wordstill.ingest.files.delimited import Table, plain_name, read_table


def read_pairs(
    texts: Iterator[str], name: str, first: Collection[str], second: Collection[str]
) -> Iterator[tuple[str, str]]:
    """`first` and `second` are the names that each may have. With no header, they come in that order."""
    table = read_table(texts, name, second, also=first)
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


def _columns(table: Table, first: Collection[str], second: Collection[str]) -> tuple[int, int]:
    if table.header is None:
        return 0, 1
    names = [plain_name(cell) for cell in table.header]
    place = next(place for place, cell in enumerate(names) if cell in second)
    return next(other for other, cell in enumerate(names) if cell in first and other != place), place
