"""List the pairs that the synonyms export proposes, in the order in which they deserve review."""

import math

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.store import Store
from wordstill.query.exports.pairs import as_typed, proposed_pairs
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.reasons import in_words

LEAST_DOUBT = 0.01  # So that among pairs of full confidence, too, the most used come first.


def proposals(store: Store, *, space: str | None = None, min_confidence: float | None = None) -> list[Row]:
    """Return the pairs that `synonyms` would give but for any verdicts, the most used and least sure first.

    Each pair comes once, with the commoner word first. Rows have word, neighbour, relation, confidence,
    reason, reason_sentence, frequency, neighbour_frequency, and the time `since` which it is proposed.
    """
    connection = store.connection
    with reading(connection, space) as found:
        pairs = proposed_pairs(connection, found, min_confidence=min_confidence)
        distinct = {frozenset(as_typed(found, word) for word in pair): pair for pair in sorted(pairs)}
        values = {"words": [word for word, _ in distinct.values()], "space": found.id}
        values["neighbours"] = [neighbour for _, neighbour in distinct.values()]
        described = sqlfile.load(__file__, "proposed_pairs").run(connection, values)
    listed = [
        _commoner_first(row) | {"reason": in_words(row["reason"], row["reason_sentence"])}
        for row in described
    ]
    return sorted(listed, key=lambda row: (-_priority(row), row["word"], row["neighbour"]))


def _commoner_first(row: Row) -> Row:
    if (row["frequency"] or 0, row["neighbour"]) >= (row["neighbour_frequency"] or 0, row["word"]):
        return row
    words = {"word": row["neighbour"], "neighbour": row["word"]}
    return row | words | {"frequency": row["neighbour_frequency"], "neighbour_frequency": row["frequency"]}


def _priority(row: Row) -> float:
    """Return the harm to expect of a pair: how much its words are used, times the doubt about it."""
    uses = math.sqrt((row["frequency"] or 1) * (row["neighbour_frequency"] or 1))
    return uses * (1 - float(row["confidence"] or 0) + LEAST_DOUBT)
