"""What the benchmarks share: a scratch store, the machine's description and the table they print."""

import platform
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wordstill import db
from wordstill.db.store import usable_cores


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
