"""Assemble a space's concepts and their links, and store them."""

import hashlib

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection, rows
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, SAME_MEANING

_WORDS = """
    SELECT word, coalesce(label, word) AS label, frequency, score, definition_id, example_id,
           coalesce(is_term, true) AS is_term, neighbours, relations, confidences
    FROM wordstill.space_word JOIN wordstill.judged_entry USING (space_id, word)
    LEFT JOIN wordstill.word_fact USING (space_id, word)
    WHERE space_id = %s AND NOT is_private ORDER BY frequency DESC, word
"""


def assemble_concepts(connection: Connection, name: str, space_id: int, *, match_labels: bool = True) -> None:
    """Bring the concepts of a space or a draft up to date with its entries, verdicts and imported thesaurus.

    `match_labels` may be false if neither its words nor the imported labels have changed.
    """
    with connection.transaction():
        for table in ("imported_word", "concept", "concept_link"):
            connection.execute(f"DELETE FROM wordstill.{table} WHERE space_id = %s", [space_id])
        sqlfile.load(__file__, "match_labels").run(connection, {"space": space_id, "name": name})
        matched = "SELECT word, concept_id FROM wordstill.imported_word WHERE space_id = %s"
        ids = dict(connection.execute(matched, [space_id]).fetchall())
        imported, words = (
            set(ids.values()),
            {row["word"]: row for row in rows(connection, _WORDS, [space_id])},
        )
        pairs = {
            word: list(zip(row["neighbours"], row["relations"], row["confidences"], strict=False))
            for word, row in words.items()
        }
        groups: dict[str, list[str]] = {}
        for word, row in words.items():
            if word not in ids and row["is_term"]:
                ids[word] = hashlib.sha256(word.encode()).hexdigest()[:10]
                for other, relation, confidence in pairs[word]:
                    if relation in SAME_MEANING and confidence >= DEFAULT_MIN_CONFIDENCE - 1e-6:
                        ids.setdefault(other, ids[word])
            if word in ids:
                groups.setdefault(ids[word], []).append(word)
        concepts = []
        for key, members in groups.items():
            labels = [] if key in imported else [words[word]["label"] for word in members]
            facts = [words[members[0]][one] for one in ("frequency", "score", "definition_id", "example_id")]
            concepts.append((space_id, key, labels, members, *facts))
        links = {
            (space_id, ids[word], relation, ids[other]): confidence
            for word in words
            for other, relation, confidence in pairs[word]
            if relation == "broader" and ids.get(word) in groups and ids[word] not in imported
            if ids.get(other) in groups and ids[word] != ids[other]
        }
        bulk.copy_rows(connection, "wordstill.concept", None, concepts)
        bulk.copy_rows(connection, "wordstill.concept_link", None, [(*k, v) for k, v in links.items()])
