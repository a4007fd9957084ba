"""Show progress and the time left: as a bar on a terminal, and as an occasional line anywhere else."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from wordstill.db.console.messages import log

Item = TypeVar("Item")
Advance = Callable[[int], object]

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(label: str, total: int | None, unit: str) -> Iterator[Advance]:
    """Yield a function to call with each amount of work done. Silent unless logging shows INFO."""
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from tqdm import tqdm

        shape = "{desc}: {percentage:3.0f}%|{bar}| {n:,} of {total:,} {unit}, {remaining} left"
        shape = shape if total else "{desc}: {n:,} {unit}"
        with tqdm(desc=label, total=total, unit=unit, bar_format=shape, leave=False, smoothing=0.05) as bar:
            yield bar.update
        return
    done = 0
    began = shown = time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, shown
        done += amount
        if (now := time.monotonic()) - shown < SECONDS_BETWEEN_LINES or not done:
            return
        shown = now
        if total:
            left = duration((now - began) * max(total - done, 0) / done)
            log.info("%s: %s of %s %s, %s left", label, f"{done:,}", f"{total:,}", unit, left)
        else:
            log.info("%s: %s %s", label, f"{done:,}", unit)

    yield advance


def in_steps(label: str, items: list[Item], size: int, unit: str = "words") -> Iterator[list[Item]]:
    """Yield `size` items at a time, and show the progress."""
    with progress(label, len(items), unit) as advance:
        for start in range(0, len(items), size):
            yield (batch := items[start : start + size])
            advance(len(batch))


def duration(seconds: float) -> str:
    """Write a length of time in a unit that suits it."""
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, as in 1 word or 2,000 words."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: list[str], most: int = 10) -> str:
    """List the first few names, and say how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
