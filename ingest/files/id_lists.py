"""Read a user's list of document ids."""

import json
import logging
import os
from contextlib import suppress
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import peek, read_text, split_lines
from wordstill.ingest.files.delimited import plain_name, read_table
from wordstill.ingest.files.fields import ID_NAMES

MOST_CHARACTERS = 100_000_000

_HEADERS = [*ID_NAMES, "ids"]

log = logging.getLogger(__name__)


def read_ids(path: str | os.PathLike[str]) -> list[str]:
    """Return the distinct document ids in a file, in order.

    The file may have one id on each line, or be a table with a column `id`, or a JSON array.
    """
    text, _ = peek(read_text(Path(path)), MOST_CHARACTERS + 1)
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"{path} has over {MOST_CHARACTERS:,} characters. Split the list.")
    ids = [id_.strip() for id_ in _entries(text, str(path))]
    if not any(ids):
        raise InputError(f"{path} lists no ids. Write one document id to a line.")
    return list(dict.fromkeys(filter(None, ids)))


def _entries(text: str, name: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), list) and all(isinstance(id_, str | int) for id_ in found):
            return list(map(str, found))
    table = read_table(iter([text]), name, _HEADERS)
    lines = [line.strip() for line in split_lines(iter([text]), name) if line.strip()]
    rows = sum(table.separator in line for line in lines)
    # One line such as "Key, Alabama" does not make a table.
    if table.header and (table.width == 1 or rows > min(len(table.sample) / 2 + 1, len(table.sample))):
        names = list(map(plain_name, table.header))
        column = next(names.index(known) for known in _HEADERS if known in names)
        log.info("%s: ids from the column %s.", name, table.header[column])
        if table.width == 1:
            return [table.separator.join(cells) for _, cells in table.rows]
        return [cells[column] for _, cells in table.rows if len(cells) > column]
    # An id may hold commas, as a file's name can, so a line is taken whole.
    return list(map(_unquoted, lines))


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if len(line) > 1 and line[0] == line[-1] == '"' else line
