"""Open a connection to the server, set its session up, and run simple queries on it."""

import select
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

from wordstill.db.errors import StoreError
from wordstill.db.server.location import without_password

Row = dict[str, Any]
Query = str | sql.Composed
Parameters = Sequence[Any] | Mapping[str, Any] | None

SETTINGS = {"jit": "off", "work_mem": "64MB", "max_parallel_workers_per_gather": "0"}
POOLER_PROBES = 4
POOLER_PROBE_SECONDS = 1

SECONDS_BETWEEN_PINGS = 1
_TIMEOUTS = [
    "statement_timeout",
    "lock_timeout",
    "idle_in_transaction_session_timeout",
    "idle_session_timeout",
    "transaction_timeout",  # Since PostgreSQL 17.
]


class Connection(psycopg.Connection[Any]):
    """A psycopg connection, with what Wordstill knows about it."""

    shares_session = False  # True behind a transaction pooler, where no lock or setting may be left behind.
    is_kept_alive = False  # True within `without_timeouts`.

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        self._in_use = threading.RLock()  # Keeps a ping apart from all other use. psycopg's lock has gaps.

    def wait(self, *given: Any, **named: Any) -> Any:
        """Exchange messages with the server, as psycopg does for every operation."""
        with self._in_use:
            return super().wait(*given, **named)

    def close(self) -> None:
        """Close the connection."""
        with self._in_use:
            super().close()

    def ping_until(self, done: threading.Event) -> None:
        """Send empty statements in the gaps between others. They affect no transaction.

        No setting lifts the idle limit of a pooler, or of a host that suspends.
        """
        with suppress(psycopg.OperationalError):  # The next statement will report it.
            while not done.wait(SECONDS_BETWEEN_PINGS):
                with self._in_use:
                    if self.is_usable:
                        self.pgconn.exec_(b"-- Wordstill is at work.")

    @property
    def is_idle(self) -> bool:
        """Whether it is outside any transaction."""
        with self._in_use:
            return self.info.transaction_status == TransactionStatus.IDLE

    @property
    def is_usable(self) -> bool:
        """Whether it can still clean up. An interrupt can leave it in the middle of a statement."""
        with self._in_use:
            return self.is_idle or self.info.transaction_status == TransactionStatus.INTRANS


def connect(url: str) -> Connection:
    """Connect in autocommit mode. Work that must be atomic uses `connection.transaction()`."""
    defaults: dict[str, Any] = {"connect_timeout": 15, "application_name": "wordstill"}
    defaults["keepalives_idle"] = 60  # Firewalls drop a connection that is silent during a long statement.
    try:
        settings: Row = defaults | conninfo_to_dict(url) | {"client_encoding": "UTF8"}
        return Connection.connect(autocommit=True, prepare_threshold=None, **settings)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0].removeprefix("connection failed: ")
        remedy = (
            "Lower --jobs."
            if "too many" in cause or "slots are reserved" in cause
            else "Check the URL, and that the server is running."
        )
        raise StoreError(f"Cannot connect to {without_password(url)}: {cause}. {remedy}") from None


def is_behind_transaction_pooler(connection: Connection, url: str) -> bool:
    """Tell whether a pooler, such as PgBouncer, lends the connection's server process to other clients.

    Any pooler announces a process id of its own making. In transaction mode, the real process also changes
    between statements, or serves a second client.
    """
    ask = "SELECT pg_backend_pid()"
    if (pid := scalar(connection, ask)) == connection.info.backend_pid:
        return False
    with suppress(StoreError), closing(connect(url)) as other:
        for _ in range(POOLER_PROBES):
            # Sent without blocking, because a pooler in session mode may have no second process to give.
            other.pgconn.send_query(ask.encode())
            answered = select.select([other], [], [], POOLER_PROBE_SECONDS)[0]
            results = list(iter(other.pgconn.get_result, None)) if answered else []
            lent = [int(result.get_value(0, 0) or 0) for result in results if result.ntuples]
            # Asked twice, or two clients that take turns could each keep one of two processes.
            if pid in lent or {scalar(connection, ask), scalar(connection, ask)} != {pid}:
                return True
            if not lent:
                break
    return False


def configure(connection: Connection) -> None:
    """Put pgvector's schema on the search path, and tune the session for short, bulky statements.

    In a shared session, the settings last only until the current transaction ends.
    """
    with_pgvector = "concat_ws(', ', nullif(current_setting('search_path'), ''), extnamespace::regnamespace)"
    settings = "".join(f", set_config('{name}', '{value}', %(local)s)" for name, value in SETTINGS.items())
    connection.execute(
        f"SELECT set_config('search_path', {with_pgvector}, %(local)s){settings} "
        "FROM pg_extension WHERE extname = 'vector'",
        {"local": connection.shares_session},
    )
    if not connection.shares_session:
        # Lets the server notice a killed client in mid-statement and release its locks. Windows lacks it.
        with suppress(psycopg.errors.InvalidParameterValue), connection.transaction():
            connection.execute("SET client_connection_check_interval = 1000")


@contextmanager
def snapshot(connection: Connection, *, read_only_seconds: int | None = None) -> Iterator[None]:
    """Read one moment of the store, whatever is replaced meanwhile. An open transaction is simply joined.

    With `read_only_seconds`, nothing can be written and no statement may take longer than that.
    """
    is_first = connection.is_idle
    with connection.transaction():
        if read_only_seconds:
            connection.execute(
                f"SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = '{read_only_seconds}s'"
            )
        if is_first:
            # A restore reuses the names of tables, which no snapshot can hide. This lock holds it back.
            connection.execute(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; LOCK wordstill.space IN ACCESS SHARE MODE"
            )
        if connection.shares_session:
            configure(connection)
        yield


def scalar(connection: Connection, query: Query, parameters: Parameters = None) -> Any:
    """Return the first column of the first row, or None if there is no row."""
    row = connection.execute(query, parameters).fetchone()
    return None if row is None else row[0]


def column(connection: Connection, query: Query, parameters: Parameters = None) -> list[Any]:
    """Return the first column of every row."""
    return [row[0] for row in connection.execute(query, parameters)]


def rows(connection: Connection, query: Query, parameters: Parameters = None) -> list[Row]:
    """Return every row as a dictionary."""
    return connection.cursor(row_factory=dict_row).execute(query, parameters).fetchall()


@contextmanager
def without_timeouts(connection: Connection) -> Iterator[None]:
    """Lift the session's timeouts and keep the connection alive, until the block ends.

    Behind a transaction pooler no setting may be left behind, so there it acts only within a transaction.
    """
    is_local = not connection.is_idle
    if connection.is_kept_alive or (connection.shares_session and not is_local):
        yield
        return
    in_force = "SELECT name, setting FROM pg_settings WHERE name = ANY (%s) AND setting <> '0'"
    earlier = dict(connection.execute(in_force, [_TIMEOUTS]).fetchall())
    _set_config(connection, dict.fromkeys(earlier, "0"), is_local)
    done = threading.Event()
    threading.Thread(target=connection.ping_until, args=[done], daemon=True).start()
    connection.is_kept_alive = True
    try:
        yield
    finally:
        connection.is_kept_alive = False
        done.set()
        if connection.is_usable:
            _set_config(connection, earlier, is_local)


def _set_config(connection: Connection, settings: Mapping[str, str], is_local: bool) -> None:
    for name, value in settings.items():
        connection.execute("SELECT set_config(%s, %s, %s)", [name, value, is_local])
