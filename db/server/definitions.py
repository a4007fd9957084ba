"""Keep the store's views and functions equal to their files in `db/schema/`.

Each file defines the view or function that has its name. The object's comment holds the hash of the file that
made it, so any role can tell which are out of date.
"""

import hashlib
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import psycopg
from psycopg import sql

from wordstill.db import locks, sqlfile
from wordstill.db.connection import Connection, Row, scalar

FOLDER = Path(__file__).parent.parent / "schema"
# pgvector's schema, as the store's functions are made with it and keep it.
SEARCH_PATH = "SELECT extnamespace::regnamespace || ', pg_temp' FROM pg_extension WHERE extname = 'vector'"
SECONDS_FOR_CALLS = 2
_STAMP = "Wordstill's definition "


@cache
def read_files() -> dict[str, str]:
    """Return the SQL of each view and function, by name."""
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*/*.sql"))}


def find_outdated(connection: Connection) -> set[str]:
    """Name the views and functions that are missing, have changed, or no longer have a file."""
    wanted = _stamps(connection).items()
    stored = {(row["name"], row["comment"]) for row in _list_objects(connection)}
    ours = {(name, comment) for name, comment in stored if comment.startswith(_STAMP)}
    return {name for name, _ in ours ^ wanted}


def apply_files(connection: Connection) -> None:
    """Bring the outdated views and functions up to date, in the caller's transaction.

    They are replaced in place, which keeps their grants and the users' views that read them.
    """
    files, stamps, outdated = read_files(), _stamps(connection), find_outdated(connection)
    before = _list_objects(connection)
    for name in _in_order_of_use(files):
        if name in outdated:
            _apply(connection, files[name], [row for row in before if row["name"] == name])
    for row in _list_objects(connection, outdated & files.keys()):
        if row["kind"] == "ROUTINE" and row in before:  # Its file no longer has this signature.
            _drop(connection, [row])
        else:
            stamp = sql.quote(stamps[row["name"]])
            connection.execute(f"COMMENT ON {row['kind']} {row['signature']} IS {stamp}")


def drop_retired(connection: Connection) -> None:
    """Drop the views and functions that have lost their files, once the calls under way can have ended."""
    if retired := _list_objects(connection, find_outdated(connection) - read_files().keys()):
        locks.wait_for_readers(connection, snapshots=True, patience=SECONDS_FOR_CALLS)
        _drop(connection, retired)


def _drop(connection: Connection, objects: list[Row]) -> None:
    for row in objects:
        connection.execute(f"DROP {row['kind']} {row['signature']}")


def _apply(connection: Connection, script: str, earlier: list[Row]) -> None:
    try:
        with connection.transaction():
            connection.execute(script)
    except (psycopg.errors.InvalidFunctionDefinition, psycopg.errors.InvalidTableDefinition):
        # PostgreSQL cannot change the columns of a result in place.
        _drop(connection, earlier)
        connection.execute(script)


def _in_order_of_use(files: dict[str, str]) -> list[str]:
    """Order the files so that each comes after those that it names."""
    uses = {name: set(re.findall(r"wordstill\.(\w+)", text)) - {name} for name, text in files.items()}
    graph = {name: sorted(used & files.keys()) for name, used in uses.items()}
    return list(TopologicalSorter(graph).static_order())


def _stamps(connection: Connection) -> dict[str, str]:
    """Return the comment that each object should have. It also changes when pgvector moves."""
    path = scalar(connection, SEARCH_PATH)
    return {
        name: _STAMP + hashlib.sha256(f"{path}\n{text}".encode()).hexdigest()[:16]
        for name, text in read_files().items()
    }


def _list_objects(connection: Connection, names: set[str] | None = None) -> list[Row]:
    listed = sqlfile.load(__file__, "list_objects").run(connection, {})
    return [row for row in listed if names is None or row["name"] in names]
