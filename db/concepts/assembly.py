"""Assemble a space's concepts and their links, and store them."""

import hashlib
from collections.abc import Container
from typing import Any

from wordstill.db import bulk, sqlfile
from wordstill.db.concepts.grouping import Pair, group_words
from wordstill.db.concepts.linking import Hierarchy, link_concepts
from wordstill.db.connection import Connection, Row, column
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, SAME_MEANING

OWN_ID = "^[0-9a-f]{10}$"
LIKELY = 0.4  # The confidence from which a broader term or a contrast links two concepts.
_TERMS = "SELECT word FROM wordstill.word_fact WHERE space_id = %s AND is_term"


def mint_id(text: str, taken: Container[str] = ()) -> str:
    """Return an id that is not taken. It is a hash of the text, so a returning concept has its old one."""
    own = hashlib.sha256(text.encode()).hexdigest()[:10]
    return mint_id(own, taken) if own in taken else own


def assemble_concepts(connection: Connection, name: str, space_id: int, *, match_labels: bool = True) -> None:
    """Bring the concepts of a space or a draft up to date with its entries, verdicts and imported thesaurus.

    The caller holds the lock on its verdicts. `match_labels` may be false if only they have changed.
    """

    def run(statement: str, **values: Any) -> list[Row]:
        values |= {"space": space_id, "name": name, "same": list(SAME_MEANING)}
        return sqlfile.load(__file__, statement).run(connection, values)

    earlier = {row["word"]: row["id"] for row in run("earlier_concepts", own_id=OWN_ID)}
    imported = set(column(connection, "SELECT id FROM wordstill.imported_concept WHERE space = %s", [name]))
    if match_labels:
        connection.execute("DELETE FROM wordstill.imported_word WHERE space_id = %s", [space_id])
        # An id that no concept has just now still shows which term it was minted for.
        terms = column(connection, _TERMS, [space_id]) if imported else []
        run("match_labels", words=[*earlier, *terms], ids=[*earlier.values(), *map(mint_id, terms)])
    pairs = [Pair(**row) for row in run("read_pairs", sure=DEFAULT_MIN_CONFIDENCE, likely=LIKELY)]
    joining = [pair for pair in pairs if pair.is_decided and pair.relation in (*SAME_MEANING, "broader")]
    named, chosen = ([word for pair in some for word in pair[:2]] for some in (pairs, joining))
    words = {row["word"]: row for row in run("read_words", named=list(set(named)), chosen=chosen)}
    groups = group_words(words, [pair for pair in pairs if pair.word in words and pair.other in words])

    ids = _ids(groups, words, earlier, set(imported))
    removed = "SELECT unnest(deleted_ids) FROM wordstill.imported_thesaurus WHERE space = %s"
    deleted = set(column(connection, removed, [name]))
    kept = {word for word in ids if ids[word] not in deleted}
    between = [Pair(ids[pair.word], ids[pair.other], *pair[2:]) for pair in pairs if {*pair[:2]} <= kept]
    parents = "SELECT concept_id, other_id FROM wordstill.imported_link WHERE (space, relation) = (%s, %s)"
    links = link_concepts(between, imported, Hierarchy(connection.execute(parents, [name, "broader"])))
    concepts = [(ids[group[0]], *_columns([words[word] for word in group])) for group in groups]
    _replace(connection, "concept", space_id, concepts)
    _replace(connection, "concept_link", space_id, [(one, how, to, sure) for one, to, how, sure, _ in links])


def _ids(groups: list[list[str]], words: dict[str, Row], earlier: Row, taken: set[str]) -> dict[str, str]:
    """Return each word's concept's id. An `earlier` one goes with the first of its words that has none."""
    preferred = {word: group[0] for group in groups for word in group}
    ids = {word: words[word]["imported_id"] for word in preferred.values()}
    for word, id_ in [*earlier.items(), *dict.fromkeys(ids).items()]:
        if (own := preferred.get(word)) and not ids[own] and id_ not in taken:
            ids[own] = id_ or mint_id(word, taken)
            taken.add(ids[own])
    return {word: ids[own] for word, own in preferred.items()}


def _columns(members: list[Row]) -> tuple[Any, ...]:
    """Return a concept's columns after its id. An imported one stores only the labels that verdicts add."""
    added = [row for row in members if row["is_chosen"] and not row["imported_id"]]
    labels = dict.fromkeys(row["label"] for row in (added if members[0]["imported_id"] else members))
    headwords, frequencies, scores, definitions, examples = (
        [row[key] for row in members if row[key] is not None]
        for key in ("headword", "frequency", "score", "definition_id", "example_id")
    )
    frequency, notes = sum(frequencies) or None, [own[0] if own else None for own in (definitions, examples)]
    return list(labels), headwords, frequency, max(scores, default=None), *notes


def _replace(connection: Connection, table: str, space_id: int, new: list[tuple[Any, ...]]) -> None:
    """Make a space's rows of a table the `new` ones. Only changes are written, since a verdict makes few."""
    listed = connection.execute(f"SELECT ctid, * FROM wordstill.{table} WHERE space_id = %s", [space_id])
    stored = {repr(row[2:]): row[0] for row in listed}
    added = [(space_id, *row) for row in new if not stored.pop(repr(row), None)]
    connection.execute(f"DELETE FROM wordstill.{table} WHERE ctid = ANY (%s::tid[])", [list(stored.values())])
    bulk.copy_rows(connection, f"wordstill.{table}", None, added)
