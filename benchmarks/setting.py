"""What the benchmarks share: a command's cost, a scratch store, the machine's description and a table."""

import os
import platform
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from wordstill import db
from wordstill.db.store import usable_cores


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure(*command: str) -> Cost:
    began = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"{command[0]} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak)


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
    """As Markdown, ready for docs/performance.md."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
