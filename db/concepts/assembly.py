"""Assemble a space's concepts and their links, and store them."""

import hashlib
from collections.abc import Container
from typing import Any

from wordstill.db import bulk, sqlfile
from wordstill.db.concepts.grouping import Group, Pair, group_words
from wordstill.db.concepts.linking import Hierarchy, link_concepts
from wordstill.db.connection import Connection, Row, column
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, SAME_MEANING, Relation

OWN_ID = "^[0-9a-f]{10}$"

_BARRED = (
    "SELECT replace(headword, '-', ' ') FROM wordstill.verdict WHERE space = %s AND neighbour_headword = ''"
)
_IMPORTED_IDS = "SELECT id FROM wordstill.imported_concept WHERE space = %s"
_IMPORTED_PARENTS = (
    "SELECT concept_id, other_id FROM wordstill.imported_link WHERE space = %s AND relation = 'broader'"
)


def mint_id(text: str, taken: Container[str] = ()) -> str:
    """Return an id that is not taken. It is a hash of the text, so a returning concept has its old one."""
    while (text := hashlib.sha256(text.encode()).hexdigest()[:10]) in taken:
        pass
    return text


def assemble_concepts(connection: Connection, name: str, space_id: int, *, match_labels: bool = True) -> None:
    """Bring the concepts of a space or a draft up to date with its entries, verdicts and imported thesaurus.

    The caller holds the lock on its verdicts. `match_labels` may be false if only they have changed.
    """
    values: Row = {"space": space_id, "name": name, "barred": column(connection, _BARRED, [name])}

    def read(statement: str, **more: Any) -> list[Row]:
        return sqlfile.load(__file__, statement).run(connection, values | more)

    earlier = {row["id"]: row["headwords"] for row in read("earlier_concepts", own_id=OWN_ID)}
    if match_labels:
        connection.execute("DELETE FROM wordstill.imported_word WHERE space_id = %s", [space_id])
        read("match_labels", ids=list(earlier), words=[own[0] for own in earlier.values()])
    pairs = [Pair(**row) for row in read("read_pairs", same=list(SAME_MEANING), sure=DEFAULT_MIN_CONFIDENCE)]
    joining = [
        pair
        for pair in pairs
        if pair.relation in SAME_MEANING or (pair.is_decided and pair.relation == Relation.BROADER)
    ]
    named = list({word for pair in joining for word in pair[:2]})
    words = {row["word"]: row for row in read("read_words", named=named)}
    terms = {word for word, row in words.items() if row["is_term"]}
    terms.update(word for pair in joining if pair.is_decided for word in pair[:2])
    lacks = [word for word, row in words.items() if not row["is_headword"]]
    imported = [(row["concept_id"], row["word"]) for row in read("read_imported", lacks=lacks)]

    groups = group_words({word: row["label"] for word, row in words.items()}, terms, pairs, imported)
    imported_ids = set(column(connection, _IMPORTED_IDS, [name]))
    _give_ids([group for group in groups if not group.is_imported], earlier, set(imported_ids))
    ids = {word: group.id for group in groups for word in group.words}
    ids |= {word: id_ for id_, word in reversed(imported)}
    links = link_concepts(pairs, ids, imported_ids, Hierarchy(connection.execute(_IMPORTED_PARENTS, [name])))
    _replace(connection, "concept", space_id, [_concept(group, words) for group in groups])
    _replace(connection, "concept_link", space_id, [(*link, round(sure, 3)) for link, sure in links.items()])


def _give_ids(groups: list[Group], earlier: dict[str, list[str]], taken: set[str]) -> None:
    """Give each earlier id to the group with its preferred word, or else its next. Others get new ones."""
    had = {word: (place, id_) for id_, words in earlier.items() for place, word in enumerate(words)}
    claims = [(*had[word], group) for group in groups for word in group.words if word in had]
    for _, id_, group in sorted(claims, key=lambda claim: claim[0]):
        if not group.id and id_ not in taken:
            group.id = id_
            taken.add(id_)
    for group in groups:
        group.id = group.id or mint_id(group.words[0], taken)
        taken.add(group.id)


def _concept(group: Group, words: dict[str, Row]) -> tuple[Any, ...]:
    """Return a group's row of the table `concept`. The first member that has a note gives it."""
    members = [words[word] for word in group.words if words[word]["is_headword"]]
    labels = dict.fromkeys(
        words[word]["label"] for word in (group.accepted if group.is_imported else group.words)
    )
    frequencies, scores, definitions, examples = (
        [row[name] for row in members if row[name] is not None] or [None]
        for name in ("frequency", "score", "definition_id", "example_id")
    )
    headwords, frequency = [row["word"] for row in members], frequencies[0] and sum(frequencies)
    return group.id, list(labels), headwords, frequency, max(scores), definitions[0], examples[0]


def _replace(connection: Connection, table: str, space_id: int, new: list[tuple[Any, ...]]) -> None:
    """Make a space's rows of a table the `new` ones. Only changes are written, since a verdict makes few."""
    listed = connection.execute(f"SELECT ctid, * FROM wordstill.{table} WHERE space_id = %s", [space_id])
    stored = {repr(row[2:]): row[0] for row in listed}
    added = [(space_id, *row) for row in new if not stored.pop(repr(row), None)]
    connection.execute(f"DELETE FROM wordstill.{table} WHERE ctid = ANY (%s::tid[])", [list(stored.values())])
    bulk.copy_rows(connection, f"wordstill.{table}", None, added)
