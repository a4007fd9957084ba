"""How ingest's time and the client's memory grow from a tenth of a corpus to all of it.

Run: python benchmarks/ingest_scale.py FILE.jsonl.xz...
"""

import lzma
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil
from setting import machine, print_table, scratch_store

from wordstill import db, ingest


def measure(path: Path) -> tuple[float, float, float, str]:
    """Words, seconds, the peak megabytes of the command and its workers together, and the store's size."""
    with scratch_store() as folder:
        command = [str(Path(sys.executable).with_name("ingest")), "text", str(path), "--db", str(folder)]
        began, peak = time.perf_counter(), 0
        with psutil.Popen(command, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(
                        peak, sum(member.memory_info().rss for member in [process, *process.children()])
                    )
                time.sleep(0.1)
        seconds = time.perf_counter() - began
        if process.returncode:
            sys.exit(f"ingest failed on {path}")
        with db.open_store(folder) as store:
            return ingest.list_corpora(store)[0]["words"], seconds, peak / 1e6, db.status(folder)["size"]


def main(*files: str) -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for step in (10, 1):
            path = Path(folder, f"every-{step}.jsonl")
            with path.open("wb") as corpus:
                for file in files:
                    with lzma.open(file) as lines:
                        corpus.writelines(islice(lines, 0, None, step))
            results.append((*measure(path), f"{path.stat().st_size / 2**20:.0f} MB"))
    rows = [
        [f"{words:,}", f"{seconds:.1f}", f"{peak:.0f}", *sizes] for words, seconds, peak, *sizes in results
    ]
    rows.append([f"{results[1][place] / results[0][place]:.2f}×" for place in (0, 1, 2)] + ["", ""])  # type: ignore[operator]
    print(f"{machine()}\n")
    print_table(["words", "seconds", "client's peak MB", "store", "input"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
