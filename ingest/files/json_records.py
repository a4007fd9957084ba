"""Read JSON objects, given one on each line or in an array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Skipped
from wordstill.ingest.files.decoding import peek, split_lines

Record = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\[\]]*")


def read_json(texts: Iterator[str], name: str, skipped: Skipped | None = None) -> Iterator[Record]:
    """Yield the objects of a JSON Lines or JSON file.

    In JSON Lines, a line that is not an object is a fault in `skipped` or, without that, raises InputError.
    """
    start, texts = peek(texts, 1000)
    if re.match(r"\s*(?:\[\s*[{\]]|\{[ \t]*\n)", start):
        yield from _across_lines(texts, name)
        return
    has_title = re.match(r"[^{}\n]*\n\s*\{", start)  # A line with a brace may be the end of a cut record.
    for number, line in enumerate(split_lines(texts, name), 1):
        if (line := line.strip().rstrip(",`")) and not (number == 1 and has_title):
            try:
                record = _DECODER.decode(line)
            except (ValueError, RecursionError):
                record = None
            if isinstance(record, dict):
                yield record
            elif skipped is None:
                raise InputError(f"Line {number:,} of {name} is not a JSON object. Mend or remove it.")
            else:
                fault = "is not a whole JSON object, and is skipped. Mend or remove it."
                skipped.reject("lines that are not JSON objects", f"Line {number:,} of {name} {fault}")


def _across_lines(texts: Iterator[str], name: str) -> Iterator[Record]:
    """Yield the objects of an array, or of a file whose objects span several lines."""
    buffer, records = "", 0
    for text in texts:
        buffer, at = buffer + text, 0
        while (between := _BETWEEN.match(buffer, at)) and (at := between.end()) < len(buffer):
            try:
                record, at = _DECODER.raw_decode(buffer, at)
            except (ValueError, RecursionError):
                break  # The rest of it may be in the next block.
            if not isinstance(record, dict):
                break
            records += 1
            yield record
        if len(buffer := buffer[at:]) > limits.LINE_CHARACTERS:
            break
    if buffer.strip():
        raise InputError(
            f"Record {records + 1:,} of {name} is not a whole JSON object of at most "
            f"{limits.LINE_CHARACTERS:,} characters. Mend it, or save the file as JSON Lines."
        )
