"""Advisory locks between commands. The server releases them when a client dies."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from wordstill.db.connection import Connection, is_usable, scalar

log = logging.getLogger(__name__)


_STORE = "the store"


@contextmanager
def hold(connection: Connection, subject: str, *, shared: bool = False) -> Iterator[None]:
    """Hold the lock on `subject`, such as "the space wiki", and say so if that means waiting."""
    with share_store(connection), _lock(connection, subject, shared=shared):
        yield


def share_store(connection: Connection) -> AbstractContextManager[None]:
    """Keep out whoever needs the whole store, also between one's other locks."""
    return _lock(connection, _STORE, shared=True)


def hold_store(connection: Connection) -> AbstractContextManager[None]:
    """Be the only command that holds any lock. Look-ups take none, and go on."""
    return _lock(connection, _STORE, shared=False)


@contextmanager
def _lock(connection: Connection, subject: str, *, shared: bool) -> Iterator[None]:
    key = int.from_bytes(
        hashlib.blake2b(f"wordstill {subject}".encode(), digest_size=8).digest(), signed=True
    )
    mode = "_shared" if shared else ""
    if not scalar(connection, f"SELECT pg_try_advisory_lock{mode}(%s::bigint)", [key]):
        log.info("Waiting for another command that is working on %s.", subject)
        connection.execute(f"SELECT pg_advisory_lock{mode}(%s::bigint)", [key])
    try:
        yield
    finally:
        if is_usable(connection):
            connection.execute(f"SELECT pg_advisory_unlock{mode}(%s::bigint)", [key])
