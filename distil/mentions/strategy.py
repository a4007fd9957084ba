"""Load and run strategies. Each is one SELECT that ranks sentences for many terms at once."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psycopg

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.errors import InputError
from wordstill.db.sqlfile import Statement
from wordstill.ingest.files.decoding import read_short_text

BUILT_IN = Path(__file__).parent.parent / "strategies"
PREPARATIONS = ("pmi", "token_pool", "topics", "definitions", "generics")
LONGEST_SQL = 1_000_000

_REQUIRED = ("term_id", "sentence_id", "priority")
_OPTIONAL = {"topic": "smallint", "share": "real", "first_token": "integer"}
_FINAL_SEMICOLON = re.compile(r";(?=(?:\s|--[^\n]*+)*\Z)")


class Strategy:
    """A strategy's SQL file, whose header comments hold its settings."""

    def __init__(self, name: str, sql: str, path: Path) -> None:
        self.name, self.sql, self.path = name, sql, path
        self.is_built_in = path.parent == BUILT_IN
        self.summary = sql.partition("\n")[0].removeprefix(f"-- {name}:").strip()
        self.parameters = Statement(sql).parameters  # The names of all those in its SQL.
        self.defaults = dict(map(parse_parameter, self._header("param")))  # Those of its own parameters.
        # What must be made or loaded before it runs, such as PMI.
        self.preparations = re.findall(r"\w+", " ".join(self._header("prepare")).lower())
        # Whether it chooses by token vectors, so that candidate mentions must be encoded first.
        self.needs_candidates = "token_pool" in self.preparations
        # Whether it must see all terms at once, and not in batches.
        self.needs_whole_vocabulary = "vocabulary" in self._header("scope")

    def _header(self, key: str) -> list[str]:
        return [
            line.strip() for line in re.findall(rf"^--\s*{key}:(.*)$", self.sql, re.MULTILINE | re.IGNORECASE)
        ]

    def columns(self, connection: Connection, values: Mapping[str, Any]) -> list[str]:
        """Check the SELECT without running it, and return the columns that it gives."""
        if missing := [name for name in self.parameters if name not in values]:
            raise InputError(
                f"{self.path} uses :{missing[0]}, which has no value. Add --param {missing[0]}=VALUE."
            )
        # The strategy gives no row, so the outer join gives one row of nulls with its columns.
        probe = "SELECT none.* FROM (SELECT * FROM (\n{strategy}\n) AS given LIMIT 0) AS none"
        found = list(self._run(connection, probe + " RIGHT JOIN (VALUES (1)) AS one ON true", values)[0])
        if lacking := [column for column in _REQUIRED if column not in found]:
            raise InputError(
                f"{self.path} returns {', '.join(found)}, but no {lacking[0]}. "
                "A strategy returns term_id, sentence_id and priority (lowest first)."
            )
        return found

    def rank(self, connection: Connection, values: Mapping[str, Any]) -> list[Row]:
        """Run it, and return each term's sentences, best first."""
        given = self.columns(connection, values)
        optional = ", ".join(
            f"{name if name in given else 'NULL'}::{kind} AS {name}" for name, kind in _OPTIONAL.items()
        )
        return self._run(
            connection, sqlfile.load(__file__, "rank_sentences").text.replace("{optional}", optional), values
        )

    def _run(self, connection: Connection, wrapper: str, values: Mapping[str, Any]) -> list[Row]:
        before, _, after = wrapper.partition("{strategy}")
        try:
            with connection.transaction(force_rollback=True):
                connection.execute("SET TRANSACTION READ ONLY")
                return Statement(before + _FINAL_SEMICOLON.sub(" ", self.sql) + after).run(connection, values)
        except psycopg.Error as error:
            if error.sqlstate is None or error.sqlstate[:2] in ("08", "53", "57", "58"):
                raise  # The server's trouble, not the strategy's.
            raise InputError(self._explain(error, len(before))) from None

    def _explain(self, error: psycopg.Error, offset: int) -> str:
        hint = error.diag.message_hint or ""
        if error.sqlstate in ("25006", "0A000", "42601"):
            hint = hint or "A strategy is one SELECT, and only reads."
        if self.is_built_in:
            return (
                f"The strategy {self.name} failed: {error.diag.message_primary}. Check the values of --param."
            )
        at = min(int(error.diag.statement_position or 0) - 1 - offset, len(self.sql.rstrip()))
        if at < 0:
            return f"{self.path}: {error.diag.message_primary}. {hint}".strip()
        number, column = self.sql.count("\n", 0, at) + 1, at - self.sql.rfind("\n", 0, at) - 1
        line = self.sql.split("\n")[number - 1].replace("\t", " ")
        return (
            f"{self.path}, line {number}: {error.diag.message_primary}. {hint}\n  {line}\n  {' ' * column}^"
        )


def parse_parameter(given: str) -> tuple[str, Any]:
    """Split NAME=VALUE. A value that looks like a number becomes one."""
    name, equals, value = (part.strip() for part in given.partition("="))
    if not equals or not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise InputError(f"{given!r} is not a parameter. Write NAME=VALUE.")
    if re.fullmatch(r"-?(?:0|[1-9][0-9]{0,17})", value):
        return name, int(value)
    return name, float(value) if re.fullmatch(r"-?[0-9]*\.[0-9]+", value) else value


def load_strategies(given: str) -> list[Strategy]:
    """Load the parts of `a+b`, each a built-in name or a .sql file."""
    return [load_strategy(part.strip()) for part in ([given] if Path(given).is_file() else given.split("+"))]


def with_candidates(strategies: list[Strategy]) -> list[Strategy]:
    """Return the strategies and, if one needs candidates, the strategy `pool`, which draws those."""
    needs_pool = any(one.needs_candidates for one in strategies)
    return [*strategies, load_strategy("pool")] if needs_pool else strategies


def load_strategy(name: str) -> Strategy:
    """Load one strategy, by its built-in name or from a .sql file."""
    known = {path.stem: path for path in BUILT_IN.glob("*.sql")}
    if name.lower() in known:
        return Strategy(name.lower(), known[name.lower()].read_text(encoding="utf-8"), known[name.lower()])
    if not name.lower().endswith(".sql"):
        raise InputError(
            f"There is no strategy {name!r}. Give a .sql file, or one of: {', '.join(sorted(known))}."
        )
    path = Path(name).expanduser().resolve()
    text = read_short_text(path, LONGEST_SQL, "It must hold one SELECT.")
    if not text.strip() or "\0" in text:
        raise InputError(f"{path} must hold one SELECT.")
    strategy = Strategy(path.stem, text, path)
    if unknown := set(strategy.preparations) - set(PREPARATIONS):
        raise InputError(f"{path} asks to prepare {min(unknown)!r}. Choose from: {', '.join(PREPARATIONS)}.")
    return strategy


def list_strategies() -> list[Row]:
    """List the built-in strategies, each with its parameters' defaults and its SQL."""
    found = [load_strategy(name) for name in sorted(path.stem for path in BUILT_IN.glob("*.sql"))]
    return [{"strategy": s.name, "parameters": s.defaults, "summary": s.summary, "sql": s.sql} for s in found]
