"""A strategy: one SELECT that ranks sentences for many terms at once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.errors import InputError
from wordstill.db.sqlfile import Statement

BUILT_IN = Path(__file__).parent / "strategies"


@dataclass(frozen=True)
class Strategy:
    name: str
    sql: str

    @property
    def preparations(self) -> list[str]:
        """What the header's `-- prepare:` lines ask for."""
        lines = re.findall(r"^--\s*prepare:(.*)$", self.sql, re.MULTILINE | re.IGNORECASE)
        return [name for line in lines for name in re.findall(r"\w+", line.lower())]

    def rank(self, connection: Connection, values: Mapping[str, Any]) -> list[Row]:
        with connection.transaction():
            connection.execute("SET TRANSACTION READ ONLY")
            return Statement(
                sqlfile.load(__file__, "rank_sentences").text.replace("{strategy}", self.sql)
            ).run(connection, values)


def load_strategy(name: str) -> Strategy:
    known = {path.stem: path for path in BUILT_IN.glob("*.sql")}
    if name not in known:
        raise InputError(f"There is no strategy {name!r}. Choose from: {', '.join(sorted(known))}.")
    return Strategy(name, known[name].read_text(encoding="utf-8"))
