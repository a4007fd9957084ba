"""Print rows as a table, JSON or CSV, so that users' text stays text in each."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, TextIO

from wordstill.db.connection import Row

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Text that already starts like a guarded formula is guarded too, so that taking a guard off is exact.
_FORMULA = re.compile(r"'*[-=+@\t\r]")


class Format(StrEnum):
    """A way to print rows."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def csv_text(text: str) -> str:
    """Return text that is safe in a CSV cell. A spreadsheet would run one that starts like a formula."""
    return ("'" if _FORMULA.match(text) else "") + printable(text)


def unguarded(cell: str) -> str:
    """Return a cell without the apostrophe that `csv_text` puts before a formula."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def print_rows(
    rows: Sequence[Row], output_format: Format, table_columns: Sequence[str] | None = None
) -> None:
    """Print rows. JSON and CSV have every column; a table, which must fit a screen, only `table_columns`."""
    if output_format is Format.JSON:
        print(printable(json.dumps(list(rows), ensure_ascii=False, indent=1, default=str)))
    elif not rows:
        return
    elif output_format is Format.CSV:
        write_csv(sys.stdout, rows, list(rows[0]))
    else:
        _print_table(rows, table_columns or list(rows[0]))


def write_csv(file: TextIO, rows: Iterable[Row], columns: Sequence[str]) -> None:
    """Write a header and some columns of each row, with formulas guarded."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_csv_cell(row[name]) for name in columns] for row in rows)


def csv_field(value: Any) -> str:
    """Return one cell as `write_csv` would write it, for files in which the same cells recur."""
    csv.writer(line := io.StringIO(), lineterminator="\n").writerow([_csv_cell(value), None])
    return line.getvalue().removesuffix(",\n")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    return csv_text(value) if isinstance(value, str) else value


def _table_cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, dict):
        return ", ".join(f"{printable(key)}: {_table_cell(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_table_cell, value))
    return "" if value is None else printable(str(value))


def _print_table(rows: Sequence[Row], columns: Sequence[str]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for name in columns:
        numeric = any(type(row[name]) in (int, float) for row in rows)
        table.add_column(name, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_table_cell(row[name])) for name in columns))
    if sys.stdout.isatty():
        Console().print(table)
        return
    # In a pipe a row stays on one line, for grep.
    console = Console(width=1_000_000, color_system=None)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
