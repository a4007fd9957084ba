"""Call functions in helper processes, each call under a bound on its processor time and its memory.

The caller watches each helper's resident memory, with that of any program it runs. A limit on address space
would not do: macOS ignores it, and runtimes reserve far more than they use.
"""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from logging.handlers import BufferingHandler
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple, TypeVar

import psutil

from wordstill.db.workers.local import start_worker

Result = TypeVar("Result")

# Only one call at a time may use more than this, so that several large inputs do not add up.
SHARED_BYTES = 250_000_000
_POLL_SECONDS = 0.03


class Bound(NamedTuple):
    """Holds the processor time and the memory that one call may use."""

    seconds: float
    bytes: int


class Exceeded(Exception):
    """Means that a call was stopped. The message says why, as a predicate: "takes over 20 seconds"."""


class _OutOfMemory(Exceeded):
    """Means that a call needed more memory than its bound, or than the system would give."""


class BoundedPool(AbstractContextManager["BoundedPool"]):
    """Runs up to `jobs` calls at a time. Helpers start when they are first needed, and serve many calls."""

    def __init__(self, jobs: int) -> None:
        self._threads = ThreadPoolExecutor(jobs)
        self._closing, self._large_call = threading.Event(), threading.Lock()
        self._idle = [_Helper(self._closing) for _ in range(jobs)]  # There is one for each thread.

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._threads.shutdown(cancel_futures=True)
        for helper in self._idle:
            helper.stop()

    def submit(self, bound: Bound, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Start a call. Its future raises Exceeded, or whatever the function raised, and its logs go here."""
        return self._threads.submit(self._call, bound, (function, arguments))

    def _call(self, bound: Bound, task: tuple[Any, ...]) -> Any:
        helper = self._idle.pop()
        try:
            with suppress(_OutOfMemory):
                return helper.call(task, bound._replace(bytes=min(bound.bytes, SHARED_BYTES)))
            with self._large_call:
                try:
                    return helper.call(task, bound)
                finally:
                    helper.stop()  # Only then is its memory sure to be freed.
        finally:
            self._idle.append(helper)


class _Helper:
    """Drives one helper process, which is started again after it has been stopped."""

    def __init__(self, closing: threading.Event) -> None:
        self._closing = closing
        self._process: psutil.Popen | None = None

    def call(self, task: tuple[Any, ...], bound: Bound) -> Any:
        """Return the result of a function and its arguments."""
        process = self._process = self._process or self._start()
        try:
            seconds_before = sum(process.cpu_times()[:4])
            self._pipe.send(task)
            while not self._pipe.poll(_POLL_SECONDS):
                seconds, memory = _usage(process)
                if memory > bound.bytes:
                    raise _OutOfMemory(f"needs over {bound.bytes / 1e9:.1f} GB of memory")
                if seconds - seconds_before > bound.seconds or self._closing.is_set():
                    raise Exceeded(f"takes over {bound.seconds:.0f} seconds")
            result, error, records = self._pipe.recv()
            if isinstance(error, MemoryError):
                raise error
        except Exceeded:
            self.stop()
            raise
        except (EOFError, MemoryError, OSError, psutil.NoSuchProcess):
            self.stop()
            raise _OutOfMemory("needs more memory than there is, or crashes its reader") from None
        for name, level, message in records:
            logging.getLogger(name).log(level, "%s", message)
        if error:
            raise error
        return result

    def stop(self) -> None:
        """Kill the process, and any program that it runs."""
        if self._process:
            _kill_family(self._process)
            self._process.wait()
            self._pipe.close()
            self._process = None

    def _start(self) -> psutil.Popen:
        self._pipe, theirs = Pipe()
        with theirs:
            return psutil.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), str(os.getpid())],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is the caller's to handle.
            )


def _usage(helper: psutil.Process) -> tuple[float, int]:
    """Return the processor time and resident memory of a helper and the programs that it runs."""
    seconds, memory = 0.0, 0
    for process in [helper, *helper.children()]:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
            memory += process.memory_info().rss
    return seconds, memory


def _kill_family(helper: psutil.Process) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group that has exited.
        os.killpg(helper.pid, 9)


def _serve(pipe: Connection, parent: int) -> None:
    """Answer calls until the pipe is closed."""
    start_worker(parent, lambda: _kill_family(psutil.Process()))
    logs = BufferingHandler(capacity=sys.maxsize)
    logging.basicConfig(level=logging.INFO, handlers=[logs])
    while True:
        function, arguments = pipe.recv()
        result = error = None
        try:
            result = function(*arguments)
        except Exception as raised:
            error = raised
        pipe.send((result, error, [(line.name, line.levelno, line.getMessage()) for line in logs.buffer]))
        logs.flush()


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
