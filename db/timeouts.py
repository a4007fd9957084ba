"""Keep long work going on a server, or through a pooler, that is set up for short requests."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import psycopg

from wordstill.db.connection import Connection

SECONDS_BETWEEN_PINGS = 1
_TIMEOUTS = [
    "statement_timeout",
    "lock_timeout",
    "idle_in_transaction_session_timeout",
    "idle_session_timeout",
    "transaction_timeout",  # Since PostgreSQL 17.
]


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
    _set(connection, dict.fromkeys(earlier, "0"), is_local)
    done = threading.Event()
    threading.Thread(target=_keep_alive, args=(connection, done), daemon=True).start()
    connection.is_kept_alive = True
    try:
        yield
    finally:
        connection.is_kept_alive = False
        done.set()
        if connection.is_usable:
            _set(connection, earlier, is_local)


def _set(connection: Connection, settings: Mapping[str, str], is_local: bool) -> None:
    for name, value in settings.items():
        connection.execute("SELECT set_config(%s, %s, %s)", [name, value, is_local])


def _keep_alive(connection: Connection, done: threading.Event) -> None:
    """Ping until `done` is set. No setting lifts the idle limit of a pooler, or of a host that suspends."""
    with suppress(psycopg.OperationalError):  # The next statement will report it.
        while not done.wait(SECONDS_BETWEEN_PINGS):
            connection.ping()
