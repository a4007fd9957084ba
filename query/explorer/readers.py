"""Share a few connections among all requests, and replace them if the server restarts."""

import time
from collections.abc import Callable
from queue import LifoQueue
from typing import Any, TypeVar

import psycopg

from wordstill.db.connection import snapshot
from wordstill.db.errors import StoreError, explain_database_error
from wordstill.db.server.location import Location
from wordstill.db.store import Store, open_store

Answer = TypeVar("Answer")

CONNECTIONS = 8
STATEMENT_SECONDS = 15
RECONNECT_SECONDS = 10


class Readers:
    """A set of connections for look-ups, which also store verdicts.

    psycopg's own pool cannot start an embedded server, or repeat a request.
    """

    def __init__(self, db: Location) -> None:
        self._db = db
        self._idle: LifoQueue[Store | None] = LifoQueue()
        for _ in range(CONNECTIONS):
            self._idle.put(None)

    def ask(self, look_up: Callable[..., Answer], *given: Any, **named: Any) -> Answer:
        """Return `look_up(store, ...)`, which cannot write."""

        def read(store: Store) -> Answer:
            with snapshot(store.connection, read_only_seconds=STATEMENT_SECONDS):
                return look_up(store, *given, **named)

        return self._run(read)

    def write(self, change: Callable[[Store], Answer]) -> Answer:
        """Return `change(store)`, run in one transaction. It must be safe to repeat."""

        def commit(store: Store) -> Answer:
            with store.connection.transaction():
                store.connection.execute(f"SET LOCAL statement_timeout = '{STATEMENT_SECONDS}s'")
                return change(store)

        return self._run(commit)

    def _run(self, work: Callable[[Store], Answer]) -> Answer:
        """Do the work on an idle connection, and again if that has died."""
        store, deadline = self._idle.get(), time.monotonic() + RECONNECT_SECONDS
        try:
            while True:
                try:
                    store = store or open_store(self._db, jobs=1, create=False)
                    return work(store)
                except psycopg.errors.QueryCanceled:
                    raise StoreError(
                        f"The answer took over {STATEMENT_SECONDS} s. Ask for less, or use the command line."
                    ) from None
                except (psycopg.Error, StoreError) as error:
                    is_lost = store is None or store.connection.closed
                    if store:
                        store.close()  # The next request opens and checks the store anew.
                    store = None
                    if not is_lost or time.monotonic() > deadline:
                        explained = isinstance(error, psycopg.Error) and explain_database_error(error)
                        raise explained or error from None
                    time.sleep(0.1)
        finally:
            self._idle.put(store)

    def close(self) -> None:
        """Close the connections that are idle."""
        for store in filter(None, self._idle.queue):
            store.close()
