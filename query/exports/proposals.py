"""List what there is to review: the pairs of a synonyms file, and the parents and merges of concepts."""

from typing import Literal

from psycopg.types.json import Jsonb

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.relations import PROPERTIES, SAME_MEANING
from wordstill.db.store import Store
from wordstill.query.exports.pairs import proposed_pairs
from wordstill.query.lookups.filters import check_choice
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.reasons import in_words

Kind = Literal["synonyms", "parents", "merges"]

_SAME_TERM = [relation for relation, properties in PROPERTIES.items() if properties.is_same_term]


def proposals(
    store: Store, *, space: str | None = None, min_confidence: float | None = None, kind: Kind = "synonyms"
) -> list[Row]:
    """Return the pairs of a `kind` that there are to review, the field's terms first.

    Synonyms are the pairs that `synonyms` would give but for any verdicts. Each pair comes once, with the
    commoner word first, or a child before its parent. Rows have word, neighbour, relation, confidence,
    reason, reason_sentence, frequency, neighbour_frequency, the time `since` which it is proposed, and a
    `card`. Pairs with one `card` differ only in a concept's spellings, and all but the first come last.
    """
    with reading(store.connection, space) as found:
        values: Row = {"space": found.id, "name": found.name, "kind": check_choice("kind", kind, Kind)}
        if kind == "synonyms":
            typed = sorted(proposed_pairs(found, min_confidence).items())
            pairs = list(
                {frozenset(own): {"word": pair[0], "neighbour": pair[1]} for pair, own in typed}.values()
            )
        else:
            values["relations"] = list(SAME_MEANING)
            links = sqlfile.load(__file__, "proposed_links").run(store.connection, values)
            pairs = [row for row in links if row["confidence"] >= (min_confidence or 0)]
        listed = sqlfile.load(__file__, "proposed_pairs").run(
            store.connection, values | {"pairs": Jsonb(pairs)}
        )
    return _on_cards([row | {"reason": in_words(row["reason"], row["reason_sentence"])} for row in listed])


def _on_cards(listed: list[Row]) -> list[Row]:
    """Give each pair its card. A pair that repeats an earlier one goes last, and is turned the same way."""
    spelt = [row for row in listed if row["concept_id"] and row["relation"] in _SAME_TERM]
    terms = {
        row[side].replace("-", " "): row["concept_id"] for row in spelt for side in ("word", "neighbour")
    }
    cards: dict[object, tuple[int, str]] = {}
    firsts, repeats = list[Row](), list[Row]()
    for row in listed:
        word, other = (terms.get(own := row[side].replace("-", " "), own) for side in ("word", "neighbour"))
        key = frozenset([word, other]), word == other and row["relation"] in _SAME_TERM
        (repeats if key in cards else firsts).append(row)
        row["card"], first_word = cards.setdefault(key, (len(cards) + 1, word))
        if word != first_word:
            row["word"], row["neighbour"] = row["neighbour"], row["word"]
            row["frequency"], row["neighbour_frequency"] = row["neighbour_frequency"], row["frequency"]
    return firsts + repeats
