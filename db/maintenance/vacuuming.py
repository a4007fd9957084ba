"""Vacuum the store after a deletion, and clear the planner's statistics, which quote deleted rows."""

from functools import partial

from wordstill.db import locks, sqlfile
from wordstill.db.connection import Connection, column, scalar
from wordstill.db.console.messages import log
from wordstill.db.maintenance.backups import fixed_tables
from wordstill.db.vector_tables import SECONDS_TO_WAIT_WHEN_DELETING

_WITH_STATISTICS = """
    SELECT relname FROM pg_class
    WHERE relnamespace = 'wordstill'::regnamespace AND pg_has_role(relowner, 'USAGE') AND {}
      AND relname IN (SELECT tablename FROM pg_stats WHERE schemaname = 'wordstill')
"""
_VECTOR_TABLES = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'r' AND relispartition
"""


def vacuum(connection: Connection) -> None:
    """Free the room of deleted rows for reuse. The files are not shortened, which would block readers.

    ANALYZE keeps the statistics of an emptied table, and only PostgreSQL 18 can clear them. So each is
    analysed with one blank row, which no other transaction sees. Every table gets such a row, since the blank
    ones refer to each other.
    """
    tables = [f"wordstill.{name}" for name in fixed_tables(connection)]
    vectors = column(connection, _VECTOR_TABLES)
    connection.execute(f"VACUUM (ANALYZE, INDEX_CLEANUP ON, TRUNCATE OFF) {', '.join(tables + vectors)}")
    # Only a user's own ANALYZE samples the parents of the vector tables, and nothing renews that sample.
    for parent in column(connection, _WITH_STATISTICS.format("relname ~ '^vectors_\\d+$'")):
        _analyse_parent(connection, parent)
    emptied = column(connection, _WITH_STATISTICS.format("reltuples = 0"))
    if not (stale := [f"wordstill.{name}" for name in emptied if f"wordstill.{name}" in tables]):
        return
    with connection.transaction():
        places = {table: _add_blank_row(connection, table) for table in tables}
        connection.execute(f"ANALYZE {', '.join(stale)}")
        for table, place in reversed(places.items()):
            connection.execute(f"DELETE FROM {table} WHERE ctid = %s::tid", [place])
    connection.execute(f"VACUUM (TRUNCATE OFF) {', '.join(stale)}")


def _analyse_parent(connection: Connection, name: str) -> None:
    """Sample the vectors of one width again or, if there are none, a blank one in a passing partition."""
    parent, width = f"wordstill.{name}", name.removeprefix("vectors_")
    if scalar(connection, f"SELECT true FROM {parent} LIMIT 1"):
        connection.execute(f"ANALYZE {parent}")
    elif scalar(connection, "SELECT reltuples <> 1 FROM pg_class WHERE oid = %s::regclass", [parent]):
        blank = (
            f"CREATE TABLE {parent}_blank PARTITION OF {parent} DEFAULT;"
            f"INSERT INTO {parent} VALUES ('', '', array_fill(0, '{{{width}}}')::halfvec, 0);"
            f"ANALYZE {parent}; DROP TABLE {parent}_blank"
        )
        analyse = partial(connection.execute, blank)
        if not locks.alter_tables(connection, [parent], analyse, patience=SECONDS_TO_WAIT_WHEN_DELETING):
            log.warning("The statistics of %s still quote old words. Run `db prune` again later.", parent)


def _add_blank_row(connection: Connection, table: str) -> str | None:
    """Insert a row of zeros and empty values, and return its place, unless the table has such a row."""
    (blank,) = sqlfile.load(__file__, "blank_row").run(connection, {"table": table})
    insert = (
        f"INSERT INTO {table} OVERRIDING SYSTEM VALUE SELECT * FROM json_populate_record(NULL::{table}, %s) "
        "ON CONFLICT DO NOTHING RETURNING ctid"
    )
    place: str | None = scalar(connection, insert, [blank["json"]])
    return place
