"""List what there is to review: the pairs of a synonyms file, and the parents and merges of concepts."""

from typing import Literal

from psycopg.types.json import Jsonb

from wordstill.db import sqlfile
from wordstill.db.connection import Row, scalar
from wordstill.db.relations import PROPERTIES, SAME_MEANING, Relation
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.query.exports.pairs import proposed_pairs
from wordstill.query.lookups.filters import check_choice
from wordstill.query.lookups.gaps import gaps
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.reasons import in_words

Kind = Literal["synonyms", "parents", "merges"]
Pairs = dict[frozenset[str], Row]

GAPS_AHEAD = 500  # Each missing term costs a look-up, so only so many undecided ones are listed at a time.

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
        if check_choice("kind", kind, Kind) == "synonyms":
            typed = sorted(proposed_pairs(found, min_confidence).items())
            pairs: Pairs = {
                frozenset(own): {"word": word, "neighbour": other} for (word, other), own in typed
            }
        else:
            pairs = _links(store, found, Relation.BROADER if kind == "parents" else Relation.SYNONYM)
        wanted = [pair for pair in pairs.values() if pair.get("confidence", 1) >= (min_confidence or 0)]
        values = {"space": found.id, "name": found.name, "pairs": Jsonb(wanted)}
        listed = sqlfile.load(__file__, "proposed_pairs").run(store.connection, values)
    return _on_cards([row | {"reason": in_words(row["reason"], row["reason_sentence"])} for row in listed])


def _links(store: Store, space: Space, relation: Relation) -> Pairs:
    """Return the proposed links between concepts, and those for terms that an imported thesaurus lacks."""
    values = {"space": space.id, "name": space.name, "relation": relation, "same": list(SAME_MEANING)}
    links = sqlfile.load(__file__, "proposed_links").run(store.connection, values)
    decided = "SELECT count(DISTINCT headword) FROM wordstill.verdict WHERE space = %s"
    limit = GAPS_AHEAD + scalar(store.connection, decided, [space.name])
    for row in gaps(store, space=space.name, limit=limit):
        if row["is_term"] and row["relation"] == relation:
            other = row["other_headword"] or row["other"].lower()
            links.append(row | {"word": row["headword"], "neighbour": other})
    return {frozenset([row["word"], row["neighbour"]]): row for row in links}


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
