"""List the pairs that the synonyms export proposes, in the order in which they deserve review."""

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.store import Store
from wordstill.query.exports.pairs import proposed_pairs
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.reasons import in_words


def proposals(store: Store, *, space: str | None = None, min_confidence: float | None = None) -> list[Row]:
    """Return the pairs that `synonyms` would give but for any verdicts, the most used and least sure first.

    Each pair comes once, with the commoner word first. Rows have word, neighbour, relation, confidence,
    reason, reason_sentence, frequency, neighbour_frequency, and the time `since` which it is proposed.
    """
    connection = store.connection
    with reading(connection, space) as found:
        pairs = proposed_pairs(connection, found, min_confidence=min_confidence)
        distinct = {frozenset(typed): pair for pair, typed in sorted(pairs.items())}
        values = {"words": [word for word, _ in distinct.values()], "space": found.id}
        values["neighbours"] = [neighbour for _, neighbour in distinct.values()]
        described = sqlfile.load(__file__, "proposed_pairs").run(connection, values)
    return [row | {"reason": in_words(row["reason"], row["reason_sentence"])} for row in described]
