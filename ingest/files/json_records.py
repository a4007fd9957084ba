"""JSON objects, one to a line or in an array."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.files.decoding import peek, split_lines

Record = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\[\]]*")


def read_json(texts: Iterator[str], name: str, reject: Callable[[int], None]) -> Iterator[Record]:
    """`reject` is told the number of each line that is not an object."""
    start, texts = peek(texts, 1000)
    if re.match(r"\s*(?:\[\s*[{\]]|\{[ \t]*\n)", start):
        yield from _across_lines(texts, name)
        return
    for number, line in enumerate(split_lines(texts, name), 1):
        if line := line.strip().removesuffix(","):
            try:
                record = _DECODER.decode(line)
            except (ValueError, RecursionError):
                record = None
            if isinstance(record, dict):
                yield record
            else:
                reject(number)


def _across_lines(texts: Iterator[str], name: str) -> Iterator[Record]:
    held, records = "", 0
    for text in texts:
        held, at = held + text, 0
        while (between := _BETWEEN.match(held, at)) and (at := between.end()) < len(held):
            try:
                record, at = _DECODER.raw_decode(held, at)
            except (ValueError, RecursionError):
                break  # The rest of it may be in the next block.
            if not isinstance(record, dict):
                break
            records += 1
            yield record
        if len(held := held[at:]) > limits.LINE_CHARACTERS:
            break
    if held.strip():
        raise InputError(
            f"Record {records + 1:,} of {name} is not a whole JSON object of at most "
            f"{limits.LINE_CHARACTERS:,} characters. Mend it, or save the file as JSON Lines."
        )
