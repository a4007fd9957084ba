"""Apply verdicts to neighbours that were searched for. The view `thesaurus` does so for stored entries."""

from collections.abc import Mapping

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.spaces import Space


def obeying_verdicts(
    connection: Connection, space: Space, entries: Mapping[str, list[Row]]
) -> dict[str, list[Row]]:
    """Return each word's rows with the accepted neighbours first, and without the rejected ones.

    An accepted one that was not listed has only neighbour, score, frequency, relation and confidence.
    """
    values = {"space": space.id, "name": space.name, "words": list(entries)}
    decided: dict[str, dict[str, Row]] = {word: {} for word in entries}
    everywhere = set()
    for row in sqlfile.load(__file__, "verdicts_on").run(connection, values):
        if row["neighbour"]:
            decided[row.pop("word")][row["neighbour"]] = row
        else:
            everywhere.add(row["word"])
    return {
        word: [row for row in _obeying(entry, decided[word]) if row["neighbour"] not in everywhere]
        for word, entry in entries.items()
    }


def _obeying(entry: list[Row], decided: dict[str, Row]) -> list[Row]:
    listed = {row["neighbour"]: row for row in entry}
    accepted = {neighbour for neighbour, own in decided.items() if own.pop("is_accepted")}
    for neighbour, own in decided.items():
        if neighbour in accepted or (own["relation"] and neighbour in listed):
            relation = {"relation": own["relation"] or "synonym", "confidence": 1.0}
            listed[neighbour] = own | listed.get(neighbour, {}) | relation
        else:
            listed.pop(neighbour, None)
    return sorted(listed.values(), key=lambda row: row["neighbour"] not in accepted)
