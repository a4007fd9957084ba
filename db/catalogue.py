"""Run SQLAlchemy's statements on Wordstill's own connection.

Writers use SQLAlchemy for the catalogue, the small tables that list spaces and their lineage. Look-ups do
not, because importing it takes longer than they do.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from wordstill.db.connection import Connection, Row

DIALECT = "postgresql+psycopg://"


@contextmanager
def as_sqlalchemy(connection: Connection) -> Iterator[sa.Connection]:
    """Lend the connection to SQLAlchemy. Transactions stay with psycopg, and errors are psycopg's own."""
    if connection.engine is None:
        connection.engine = sa.create_engine(
            DIALECT,
            creator=lambda: connection,
            poolclass=sa.StaticPool,
            skip_autocommit_rollback=True,
            use_native_hstore=False,
        )
    try:
        with connection.engine.connect() as lent:
            yield lent
    except sa.exc.DBAPIError as error:
        raise error.orig or error from None


def execute(
    connection: Connection, statement: sa.Executable, rows: Sequence[Row] | None = None
) -> Sequence[sa.Row[Any]]:
    """Run a statement, once or for each of `rows`, and return any rows that it gives."""
    with as_sqlalchemy(connection) as lent:
        result = lent.execute(statement, rows)
        return result.all() if result.returns_rows else []
