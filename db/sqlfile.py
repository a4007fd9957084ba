"""Load and run SQL that is kept in files, with `:name` parameters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql
from psycopg.rows import dict_row

from wordstill.db.connection import Connection, Row

_LEXEME = re.compile(
    r"""
    --[^\n]* | /\*.*?\*/                                  # comments
    | \b[eE]'(?:[^'\\]|\\.)*' | '[^']*' | "[^"]*"         # strings and quoted names
    | \$(?P<tag>[A-Za-z_]*)\$ .*? \$(?P=tag)\$
    | (?<![:\w\])]) : (?P<name>[A-Za-z_]\w*)              # a parameter, but not a ::cast or a[i:j]
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Statement:
    """One statement. Values are bound by the server, and never spliced into its text."""

    text: str

    @property
    def parameters(self) -> list[str]:
        """The names of its parameters, in order of first use."""
        return list(dict.fromkeys(found["name"] for found in _LEXEME.finditer(self.text) if found["name"]))

    def run(self, connection: Connection, values: Mapping[str, Any], *, binary: bool = False) -> list[Row]:
        """Execute it, and return any rows. An `sql.Identifier` or `sql.Literal` is quoted, not bound."""
        bound = [name for name in self.parameters if not isinstance(values[name], sql.Composable)]

        def placeholder(found: re.Match[str]) -> str:
            if not (name := found["name"]):
                return found[0]
            if name not in bound:
                return str(values[name].as_string(connection))
            # Padded to the name's length, so that the server's error positions hold for the file.
            return f"${bound.index(name) + 1}".ljust(len(found[0]))

        cursor = psycopg.RawCursor(connection, row_factory=dict_row)
        cursor.execute(_LEXEME.sub(placeholder, self.text), [values[name] for name in bound], binary=binary)
        return cursor.fetchall() if cursor.description else []

    def run_script(self, connection: Connection, values: Mapping[str, Any]) -> None:
        """Execute several statements. They cannot have bound values, so each value is quoted."""
        self.run(connection, {name: sql.SQL("{}").format(value) for name, value in values.items()})


@cache
def load(module_file: str, name: str) -> Statement:
    """Return the statement in `sql/NAME.sql`, beside the module `module_file`."""
    return Statement((Path(module_file).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8"))
