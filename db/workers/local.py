"""Run work on this machine: in a thread, or in worker processes that never outlive the caller."""

import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import loky

from wordstill.db.errors import WordstillError

Label = TypeVar("Label")
Result = TypeVar("Result")
Tasks = Iterable[tuple[Label, tuple[Any, ...]]]


def ahead(items: Iterator[Result]) -> Iterator[Result]:
    """Yield the items, prefetching the next in a thread while the caller uses the current one."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(list, islice(items, 1))
        while made := future.result():
            future = thread.submit(list, islice(items, 1))
            yield made[0]


def in_order(
    submit: Callable[..., Future[Result]], tasks: Tasks[Label], waiting: int
) -> Generator[tuple[Label, Result], None, None]:
    """Submit each (label, arguments), and yield (label, result) in the same order.

    At most `waiting` tasks are submitted beyond the one whose result is awaited.
    """
    pending: deque[tuple[Label, Future[Result]]] = deque()
    try:
        for label, arguments in tasks:
            pending.append((label, submit(*arguments)))
            if len(pending) > waiting:
                label, future = pending.popleft()
                yield label, future.result()
        yield from ((label, future.result()) for label, future in pending)
    finally:
        for _, future in pending:
            future.cancel()


def map_in_order(
    work: Callable[..., Result], tasks: Tasks[Label], jobs: int
) -> Iterator[tuple[Label, Result]]:
    """Run `work` for each (label, arguments) in `jobs` processes, and yield (label, result) in order."""
    tasks = iter(tasks)
    first = list(islice(tasks, 3))
    if jobs == 1 or len(first) < 3:  # So few tasks are not worth starting processes for.
        yield from ((label, work(*arguments)) for label, arguments in chain(first, tasks))
        return
    # loky starts clean processes, which hold no copy of a database connection, and unlike
    # multiprocessing it does not run the caller's script again in each.
    executor = loky.ProcessPoolExecutor(jobs, initializer=start_worker, initargs=(os.getpid(),))
    try:
        # Submitting starts the workers. In this thread no Ctrl-C can cut that short, or reach them.
        with ThreadPoolExecutor(1, initializer=_block_ctrl_c) as starter:

            def submit(*arguments: Any) -> Future[Result]:
                future: Future[Result] = starter.submit(executor.submit, work, *arguments).result()
                return future

            yield from in_order(submit, chain(first, tasks), jobs + 1)
    except loky.BrokenProcessPool:
        raise WordstillError(
            "A worker process was killed, perhaps for lack of memory. "
            "Finished work is kept; run the command again with a lower --jobs."
        ) from None
    finally:
        executor.shutdown()


def _block_ctrl_c() -> None:
    """Block SIGINT in this thread, and so in the processes that it starts."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # Starting it later would unblock the signal.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def start_worker(parent: int, leave: Callable[[], None] = lambda: os._exit(1)) -> None:
    """Make this worker process `leave` when its parent exits, and ignore Ctrl-C."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        leave()

    gc.set_threshold(100_000)  # Parsing makes millions of objects, and hardly any cycles.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=watch, daemon=True).start()
