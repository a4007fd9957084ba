"""Open a connection and ask it simple things."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

from wordstill.db.errors import StoreError
from wordstill.db.server.location import without_password

Connection = psycopg.Connection[Any]
Row = dict[str, Any]
Query = str | sql.Composed
Parameters = Sequence[Any] | Mapping[str, Any] | None


def connect(url: str) -> Connection:
    """Connect in autocommit mode: work that must be atomic says so with `connection.transaction()`."""
    defaults: dict[str, Any] = {"connect_timeout": 15, "application_name": "wordstill"}
    try:
        return psycopg.connect(
            url,
            autocommit=True,
            prepare_threshold=None,
            client_encoding="UTF8",
            **{key: value for key, value in defaults.items() if key not in conninfo_to_dict(url)},
        )
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0].removeprefix("connection failed: ")
        remedy = (
            "Lower --jobs."
            if "too many" in cause or "slots are reserved" in cause
            else "Check the URL, and that the server is running."
        )
        raise StoreError(f"Cannot connect to {without_password(url)}: {cause}. {remedy}") from None


def configure(connection: Connection) -> None:
    """Find pgvector in whichever schema it is, and tune the session for short, bulky statements."""
    connection.execute(
        """
        SELECT set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''),
                                                   extnamespace::regnamespace::text), false),
               set_config('jit', 'off', false),
               set_config('work_mem', '64MB', false),
               set_config('max_parallel_workers_per_gather', '0', false)
        FROM pg_extension WHERE extname = 'vector'
        """
    )
    # Lets the server notice a killed client in mid-statement and release its locks. Windows lacks it.
    with suppress(psycopg.errors.InvalidParameterValue), connection.transaction():
        connection.execute("SET client_connection_check_interval = 1000")


def is_usable(connection: Connection) -> bool:
    """Whether it can still clean up. An interrupt can leave it in the middle of a statement."""
    return connection.info.transaction_status in (TransactionStatus.IDLE, TransactionStatus.INTRANS)


def scalar(connection: Connection, query: Query, parameters: Parameters = None) -> Any:
    """The first column of the first row, or None if there is no row."""
    row = connection.execute(query, parameters).fetchone()
    return None if row is None else row[0]


def rows(connection: Connection, query: Query, parameters: Parameters = None) -> list[Row]:
    return connection.cursor(row_factory=dict_row).execute(query, parameters).fetchall()
