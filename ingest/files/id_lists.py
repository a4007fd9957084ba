"""Read a user's list of document ids."""

import os
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.ingest.files.fields import ID_NAMES
from wordstill.ingest.files.lists import as_typed, json_array, read_column, read_lines, read_list

_HEADINGS = [*ID_NAMES, "ids"]


def read_ids(path: str | os.PathLike[str]) -> list[str]:
    """Return the distinct document ids in a file, in order.

    The file may have one id on each line, or be a table with a column `id`, or a JSON array.
    """
    lines = read_lines(Path(path), comment="```|# ")
    table = read_list(lines, str(path), _HEADINGS)
    ids = json_array(lines) or (read_column(table, lines, _HEADINGS) if table.header else as_typed(lines))
    if not any(ids := [id_.strip() for id_ in ids]):
        raise InputError(f"{path} lists no ids. Write one document id to a line.")
    return list(dict.fromkeys(filter(None, ids)))
