"""Make commands take turns, and change tables without holding up the clients that read them."""

import hashlib
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import psycopg

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, column, scalar, without_timeouts
from wordstill.db.console.messages import log
from wordstill.db.errors import StoreError
from wordstill.db.server import requirements

SECONDS_BETWEEN_LOOKS = 0.05
SECONDS_BEFORE_MESSAGE = 2
_STORE = "the store"
_HOLDERS = """
    SELECT pid FROM pg_locks JOIN pg_database ON pg_database.oid = database AND datname = current_database()
    WHERE locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = %s AND pid <> pg_backend_pid()
    ORDER BY granted DESC, pid
"""


@contextmanager
def writing(connection: Connection, *, alone: bool = False) -> Iterator[None]:
    """Check the right to write, and keep out the commands that delete. With `alone`, keep out all writers.

    Look-ups take no such lock, and go on.
    """
    requirements.check_right_to_write(connection)
    with _advisory_lock(connection, _STORE, shared=not alone):
        yield


@contextmanager
def hold(connection: Connection, subject: str, *, shared: bool = False) -> Iterator[None]:
    """Hold the lock on `subject`, such as "the space wiki", and say so if that means waiting."""
    with _advisory_lock(connection, _STORE, shared=True), _advisory_lock(connection, subject, shared=shared):
        yield


@contextmanager
def _advisory_lock(connection: Connection, subject: str, *, shared: bool) -> Iterator[None]:
    """Hold a lock of the session, which the server releases if the client dies. No timeout applies."""
    if connection.shares_session:
        raise StoreError(
            "This command writes, and needs a session of its own, but the URL leads to a connection pooler "
            "in transaction mode. Give --db the server's direct address, or a pooler in session mode. "
            "Look-ups work through either."
        )
    key, mode = _key_of(subject), "_shared" if shared else ""
    with without_timeouts(connection):
        if not scalar(connection, f"SELECT pg_try_advisory_lock{mode}(%s::bigint)", [key]):
            holders = column(connection, _HOLDERS, [key])
            log.info("Waiting for another command that is working on %s%s.", subject, _naming(holders))
            connection.execute(f"SELECT pg_advisory_lock{mode}(%s::bigint)", [key])
        try:
            yield
        finally:
            if connection.is_usable:
                connection.execute(f"SELECT pg_advisory_unlock{mode}(%s::bigint)", [key])


def _key_of(subject: str) -> int:
    digest = hashlib.blake2b(f"wordstill {subject}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _naming(pids: Iterable[int]) -> str:
    """Return the words that point a message to these server processes, if there are any."""
    listed = ", ".join(map(str, pids))
    return f" (pid {listed} in pg_stat_activity)" if listed else ""


def wait_for_readers(
    connection: Connection, tables: Sequence[str] = (), *, snapshots: bool = False, patience: float = math.inf
) -> bool:
    """Wait until the transactions that now use `tables` have ended. Return False after `patience` seconds.

    With `snapshots`, also wait for those that hold a snapshot, since they could still come to the tables.
    """
    values = {"tables": list(tables), "snapshots": snapshots, "writers": _key_of(_STORE)}
    readers = sqlfile.load(__file__, "find_readers").run(connection, values)
    waiting = {row["virtualtransaction"]: row["pid"] for row in readers}
    message_at, deadline = time.monotonic() + SECONDS_BEFORE_MESSAGE, time.monotonic() + patience
    while waiting and time.monotonic() < deadline:
        if time.monotonic() > message_at:
            log.info("Waiting for another client's transaction to end%s.", _naming(waiting.values()))
            message_at = math.inf
        time.sleep(SECONDS_BETWEEN_LOOKS)
        still_open = "SELECT virtualtransaction, pid FROM pg_locks WHERE virtualtransaction = ANY (%s)"
        waiting = dict(connection.execute(still_open, [list(waiting)]).fetchall())
    return not waiting


def alter_tables(
    connection: Connection, tables: Sequence[str], change: Callable[[], object], *, patience: float = math.inf
) -> bool:
    """Run `change`, which needs `tables` to itself, in one transaction. Give up after `patience` seconds.

    New readers queue behind a lock that is waiting. So this first waits for the present readers with no lock,
    then tries only briefly for its own, and starts again if that fails.
    """
    deadline = time.monotonic() + patience
    while (left := deadline - time.monotonic()) > 0 and wait_for_readers(connection, tables, patience=left):
        if try_altering(connection, tables, change):
            return True
        time.sleep(0.5)
    return False


def try_altering(connection: Connection, tables: Sequence[str], change: Callable[[], object]) -> bool:
    """Run `change` in one transaction. Undo it and return False if it has to wait for a lock."""
    with suppress(psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
        with connection.transaction():
            _stop_autovacuum(connection, tables)
            connection.execute("SET LOCAL lock_timeout = '100ms'")
            change()
            connection.execute("SET LOCAL lock_timeout = 0")
        return True
    return False


def _stop_autovacuum(connection: Connection, tables: Sequence[str]) -> None:
    """Take a lock that blocks no reader on each of `tables` that autovacuum is working on.

    Autovacuum gives way only to a lock that has waited for `deadlock_timeout`, which is a second by default.
    """
    being_vacuumed = (
        "SELECT relation::regclass::text FROM pg_locks JOIN pg_class ON oid = relation AND relkind = 'r' "
        "WHERE mode = 'ShareUpdateExclusiveLock' AND relation IN (SELECT to_regclass(unnest(%s::text[])))"
    )
    for table in column(connection, being_vacuumed, [list(tables)]):
        connection.execute(f"SET LOCAL lock_timeout = '5s'; LOCK ONLY {table} IN SHARE UPDATE EXCLUSIVE MODE")
