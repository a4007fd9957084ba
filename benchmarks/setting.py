"""What the benchmarks share: the choice of parts, a scratch store, a command's cost, and tables."""

import argparse
import inspect
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

import psutil

from wordstill import db
from wordstill.db.connection import Row, scalar
from wordstill.db.store import usable_cores

WORDNET = Path("/usr/share/wordnet")


def new_parser(description: str | None, *paths: str) -> argparse.ArgumentParser:
    """Return a parser whose first arguments are these paths."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    for name in paths:
        parser.add_argument(name, type=Path)
    return parser


def parse_with_parts(parser: argparse.ArgumentParser, names: Collection[str]) -> argparse.Namespace:
    """Parse a command line whose last positional arguments choose among a script's parts."""
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(names))
    given = parser.parse_intermixed_args()
    if unknown := [name for name in given.parts if name not in names]:
        parser.error(f"There is no part {unknown[0]!r}. The parts are {', '.join(names)}.")
    return given


def run_parts(parser: argparse.ArgumentParser, *parts: Callable[..., None]) -> None:
    """Run the parts that the command line names, or else all whose inputs it gives.

    A part is a function. Each of its parameters gets the argument of that name, and `store` is opened first.
    The argument `folder` is then that store's.
    """
    by_name = {part.__name__.replace("_", "-"): part for part in parts}
    given = vars(parse_with_parts(parser, by_name))
    given["folder"] = given.get("store")
    parameters = {name: inspect.signature(part).parameters for name, part in by_name.items()}
    lacking = {
        name: [f"--{key}" for key, one in own.items() if given[key] is None and one.default is one.empty]
        for name, own in parameters.items()
    }
    chosen = given["parts"] or [name for name in by_name if not lacking[name]] or list(by_name)
    if needs := [f"{name} needs {' and '.join(lacking[name])}" for name in chosen if lacking[name]]:
        parser.error("; ".join(needs))
    with ExitStack() as stack:
        if "store" in given:
            given["store"] = stack.enter_context(db.open_store(given["store"], create=False))
        for name in chosen:
            print(f"## {name}\n", flush=True)
            by_name[name](**{key: given[key] for key in parameters[name]})


@contextmanager
def scratch_store() -> Iterator[Path]:
    """Yield the folder of a new store, which is deleted afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            db.start(folder)
            yield Path(folder)
        finally:
            db.stop(folder)


def store_bytes(store: db.Store) -> int:
    """Return the size of every table, with its indexes."""
    tables = "FROM pg_class WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'r'"
    return int(scalar(store.connection, f"SELECT sum(pg_total_relation_size(oid)) {tables}"))


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int  # Of the command and its workers, without the server.


def cost(folder: Path, program: str, *arguments: object) -> Cost:
    """Run one of Wordstill's commands on a store."""
    command = [str(part) for part in (Path(sys.executable).with_name(program), *arguments, "--db", folder)]
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=sys.stderr) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children()]))
            time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - began, peak)


def machine() -> str:
    import torch

    processor = torch.cpu.get_capabilities().get("cpu_name", platform.machine())
    return f"{usable_cores()} cores of {processor}, torch {torch.__version__}"


def figure(rows: Sequence[Row], beside: Literal["interval", "p"] | None = None, **wanted: str) -> str:
    """Format the value of an evaluation's first row that has the `wanted` fields. It is empty if none has."""
    row = next((row for row in rows if wanted.items() <= row.items()), None)
    if row is None:
        return ""
    if beside == "interval" and row["low"] is not None:
        return f"{row['value']:.1f} ({row['low']:.1f}–{row['high']:.1f})"
    return f"{row['value']:.1f}" + (f" (p {row['p']:.2g})" if beside == "p" and row["p"] is not None else "")


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print Markdown, ready for the docs."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
