"""Open a store, and share work out over several connections to it."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import psycopg

from wordstill.db.connection import (
    Connection,
    configure,
    connect,
    is_behind_transaction_pooler,
    without_timeouts,
)
from wordstill.db.errors import InputError, NoStore, StoreError, explain_database_error
from wordstill.db.server import location, requirements, schema

if TYPE_CHECKING:
    from wordstill.db.server.embedded import EmbeddedServer

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_DEFAULT_CONNECTIONS = 16


class Store(AbstractContextManager["Store"]):
    """A connection to a store whose server and schema have been checked. Made by `open_store`."""

    def __init__(self, url: str, connection: Connection, jobs: int | None, ray: str | None = None) -> None:
        self.connection, self.ray = connection, ray
        self.jobs = jobs or usable_cores()
        self.url = url  # It may hold a password.
        self._most_connections = jobs or min(self.jobs, MOST_DEFAULT_CONNECTIONS)

    def close(self) -> None:
        """Close the connection. An embedded server goes on running."""
        self.connection.close()

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()
        if isinstance(error, psycopg.Error) and (explained := explain_database_error(error)):
            raise explained from error

    def in_parallel(self, work: Callable[[Connection, Task], Result], tasks: list[Task]) -> Iterator[Result]:
        """Yield `work(connection, task)` in task order, on at most `jobs` connections, this one included."""
        count = min(self._most_connections, len(tasks))
        if count <= 1:
            yield from (work(self.connection, task) for task in tasks)
            return
        idle = [self.connection]  # There is one for each thread.

        def run(task: Task) -> Result:
            connection = idle.pop()
            try:
                return work(connection, task)
            finally:
                idle.append(connection)

        with ExitStack() as stack:
            for _ in range(count - 1):
                idle.append(stack.enter_context(self._further_connection()))
            connections, threads = list(idle), stack.enter_context(ThreadPoolExecutor(count))
            try:
                yield from threads.map(run, tasks)
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                for connection in connections:
                    connection.cancel_safe()
                raise

    @contextmanager
    def in_background(self, work: Callable[["Store"], object]) -> Iterator[None]:
        """Run `work` beside the block, on a further connection. With only one job, it runs first."""
        if self._most_connections == 1:
            work(self)
            yield
            return
        with self._further_connection() as connection, ThreadPoolExecutor(1) as thread:
            done = thread.submit(work, Store(self.url, connection, self.jobs - 1))
            try:
                yield
                done.result()
            finally:
                while not done.done():  # It may be between two statements.
                    connection.cancel_safe()
                    wait([done], timeout=0.1)

    @contextmanager
    def _further_connection(self) -> Iterator[Connection]:
        with connect(self.url) as connection:
            configure(connection)
            with without_timeouts(connection):
                yield connection


def usable_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def server_url(place: Path | str) -> str:
    """Return the URL of a store's server. An embedded one is started if need be."""
    return place if isinstance(place, str) else embedded_server(place).start()


def embedded_server(folder: Path) -> "EmbeddedServer":
    """Return the embedded server of a folder, without starting it."""
    if os.name != "posix":
        raise StoreError("The embedded server needs Linux or macOS. Use WSL, or --db postgresql://...")
    from wordstill.db.server.embedded import EmbeddedServer

    return EmbeddedServer(folder)


def connect_store(
    place: Path | str, jobs: int | None = None, ray: str | None = None, *, must_exist: bool = False
) -> Store:
    """Connect to a server and check it. With `must_exist`, it must hold a store, of any format."""
    if must_exist and isinstance(place, Path) and not embedded_server(place).data.exists():
        raise NoStore(str(place))
    url = server_url(place)
    with ExitStack() as on_failure:
        store = on_failure.enter_context(Store(url, connect(url), jobs, ray))
        requirements.check_server(store.connection)
        if must_exist and schema.stored_version(store.connection) is None:
            raise NoStore(location.describe(place))
        store.connection.shares_session = is_behind_transaction_pooler(store.connection, url)
        on_failure.pop_all()
    return store


def open_store(
    db: location.Location = None,
    *,
    jobs: int | None = None,
    ray: str | None = None,
    upgrade: bool = False,
    create: bool = True,
) -> Store:
    """Open the store in a folder or at a postgresql:// URL. If there is none, `create` makes one.

    `jobs` caps worker processes, threads and connections. With `ray`, a cluster's address, parsing and
    encoding run there. An older store is migrated if it is embedded, or if `upgrade` is set.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}.")
    place = location.resolve(db)
    with ExitStack() as on_failure:
        store = on_failure.enter_context(connect_store(place, jobs, ray, must_exist=not create))
        is_embedded = isinstance(place, Path)
        if schema.ensure_current(store.connection, may_upgrade=upgrade or is_embedded) or upgrade:
            requirements.warn_of_ascii_parser(store.connection, is_embedded=is_embedded)
        configure(store.connection)
        on_failure.pop_all()
    return store
