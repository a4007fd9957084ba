"""A strategy: one SELECT that ranks sentences for many terms at once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordstill.db.connection import Connection, Row
from wordstill.db.errors import InputError
from wordstill.db.sqlfile import Statement

BUILT_IN = Path(__file__).parent / "strategies"

# Each distinct sentence once for a term, best first. A hash of the text breaks ties.
_RANKED = """
SELECT term_id, sentence_id, hash, text, coalesce(nullif(title, ''), document_id) AS source
FROM (
    SELECT *, row_number() OVER (PARTITION BY term_id ORDER BY priority, hash) AS place
    FROM (
        SELECT DISTINCT ON (term_id, hash) term_id, sentence_id, priority, hash
        FROM ({strategy}
        ) AS strategy,
        LATERAL (SELECT hash FROM wordstill.sentences WHERE sentence_id = strategy.sentence_id LIMIT 1) AS sentence
        ORDER BY term_id, hash, priority, sentence_id
    ) AS once
) AS ranked,
LATERAL (SELECT text, title, document_id FROM wordstill.sentences WHERE sentence_id = ranked.sentence_id LIMIT 1) AS sentence
WHERE place <= 4 * :n + 20
ORDER BY term_id, place
"""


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
            return Statement(_RANKED.format(strategy=self.sql)).run(connection, values)


def load_strategy(name: str) -> Strategy:
    known = {path.stem: path for path in BUILT_IN.glob("*.sql")}
    if name not in known:
        raise InputError(f"There is no strategy {name!r}. Choose from: {', '.join(sorted(known))}.")
    return Strategy(name, known[name].read_text(encoding="utf-8"))
