"""What the benchmarks share: a command's cost, a scratch store, the machine's description and a table."""

import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from wordstill import db
from wordstill.db.connection import scalar
from wordstill.db.store import usable_cores


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


class Figure(NamedTuple):
    """A row of the table of `make bench`."""

    stage: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


# A child's peak memory starts from its parent's, so the command is started by a small process.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(bool(status))
"""


def measure(*command: str) -> Cost:
    began = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command], text=True)
    cpu_seconds, peak = map(float, printed.split()[-2:])
    return Cost(
        time.perf_counter() - began, cpu_seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def server_cpu_seconds(folder: Path) -> float:
    """Of the server's processes that have ended, as those of closed connections have."""
    time.sleep(1)
    with db.open_store(folder) as store:
        backend = psutil.Process(scalar(store.connection, "SELECT pg_backend_pid()"))
        times = psutil.Process(backend.ppid()).cpu_times()
    return times.children_user + times.children_system


def cost(folder: Path, program: str, *arguments: object) -> Cost:
    """Seconds, CPU seconds with the server's, and the peak megabytes of the command and its workers."""
    command = [str(part) for part in (Path(sys.executable).with_name(program), *arguments, "--db", folder)]
    cpu_before = server_cpu_seconds(folder) + sum(psutil.Process().cpu_times()[2:4])
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children()]))
            time.sleep(0.5)
    seconds = time.perf_counter() - began
    if process.returncode:
        sys.exit(f"{program} failed.")
    return Cost(
        seconds,
        server_cpu_seconds(folder) + sum(psutil.Process().cpu_times()[2:4]) - cpu_before,
        peak / 1e6,
    )


def store_bytes(store: db.Store) -> int:
    """Of every table, with its indexes."""
    tables = "FROM pg_class WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'r'"
    return int(scalar(store.connection, f"SELECT sum(pg_total_relation_size(oid)) {tables}"))


@contextmanager
def scratch_store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            db.start(folder)
            yield Path(folder)
        finally:
            db.stop(folder)


def machine() -> str:
    import torch

    processor = torch.cpu.get_capabilities().get("cpu_name", platform.machine())
    return f"{usable_cores()} cores of {processor}, torch {torch.__version__}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for docs/background/performance.md."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
