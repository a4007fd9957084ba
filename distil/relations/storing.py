"""Store judged entries and expansions: for all of a space's words, or merged into those that it has."""

from collections.abc import Iterable, Set
from operator import itemgetter
from typing import Any, NamedTuple

from wordstill.db import bulk
from wordstill.db.connection import Connection

Entry = tuple[Any, ...]  # A word, and then arrays of one length, of which the first holds other words.


class EntryTable(NamedTuple):
    """A table with a row of arrays for each word, which are in falling order of the last."""

    name: str
    arrays: tuple[str, ...]


JUDGED = EntryTable(
    "wordstill.judged_entry",
    ("neighbours", "scores", "relations", "confidences", "reasons", "sentence_ids", "priorities"),
)
EXPANSIONS = EntryTable("wordstill.expansion_entry", ("expansions", "relations", "weights"))


def store_entries(
    connection: Connection,
    table: EntryTable,
    space_id: int,
    entries: Iterable[Entry],
    touched: Set[str] | None,
) -> None:
    """Replace a space's entries. With `touched`, only those words' own, and their places in others."""
    delete = f"DELETE FROM {table.name} WHERE space_id = %s"
    if touched is None:
        connection.execute(delete, [space_id])
    else:
        new = {word: list(zip(*arrays, strict=True)) for word, *arrays in entries}
        gaining = [word for word, items in new.items() if any(item[0] in touched for item in items)]
        taken = connection.execute(
            f"{delete} AND (word = ANY (%b::text[]) OR EXISTS ("
            f"SELECT FROM (SELECT unnest({table.arrays[0]})) AS listed (other) "
            "WHERE (other IN (SELECT unnest(%b::text[]))) IS TRUE)) "
            f"RETURNING word, {', '.join(table.arrays)}",
            [space_id, [*touched, *gaining], list(touched)],
            binary=True,
        )
        merged = {word: items for word, items in new.items() if word in touched}
        for word, *arrays in (row for row in taken if row[0] not in touched):
            items = [item for item in zip(*arrays, strict=True) if item[0] not in touched]
            items += [item for item in new.get(word, ()) if item[0] in touched]
            merged[word] = sorted(items, key=itemgetter(-1), reverse=True)
        entries = (
            (word, *([item[place] for item in items] for place in range(len(table.arrays))))
            for word, items in merged.items()
        )
    rows = ((space_id, *entry) for entry in entries)
    bulk.copy_rows(connection, table.name, ["space_id", "word", *table.arrays], rows)
