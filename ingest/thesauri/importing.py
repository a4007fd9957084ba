"""Load a thesaurus for a space, and find which of its concepts the corpus uses."""

import os
from dataclasses import dataclass
from pathlib import Path

from wordstill.db import bulk, locks, sqlfile
from wordstill.db.concepts.linking import Hierarchy
from wordstill.db.connection import Row, rows, scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import some_of
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.db.verdicts import attach_verdicts, lock_verdicts
from wordstill.ingest.sources.text.readers import format_by_name
from wordstill.ingest.terms.matching import find_terms
from wordstill.ingest.text.blocks import Blocks
from wordstill.ingest.text.english import plurals_of
from wordstill.ingest.text.tokens import tokeniser
from wordstill.ingest.thesauri.records import NOTES, Concept, Thesaurus
from wordstill.ingest.thesauri.skos import read_skos
from wordstill.ingest.thesauri.workbook import read_workbook

_ANALYZE = "ANALYZE (SKIP_LOCKED) wordstill.imported_concept (space, id), wordstill.imported_link"
_MISSING = "SELECT count(*) FROM wordstill.concepts WHERE space = %s AND NOT is_imported"
_NO_HEADWORD = """
    SELECT concept_id, label, alternatives FROM wordstill.concepts
    WHERE space = %s AND is_imported AND headwords = '{}' ORDER BY label, concept_id
"""


@dataclass(frozen=True)
class ThesaurusReport:
    """This is the report of a loaded thesaurus."""

    space: str
    concepts: int
    missing: int  # The corpus's terms that it lacks.
    unused: int  # Its concepts that the corpus never uses.


def ingest_thesaurus(
    store: Store, path: str | os.PathLike[str] | None, *, space: str | None = None
) -> ThesaurusReport:
    """Load SKOS or a workbook in place of a space's earlier thesaurus. With None, only drop that."""
    connection, found = store.connection, find_space(store.connection, space)
    name, language = found.name, found.language
    thesaurus, is_workbook = Thesaurus([]), format_by_name(file := Path(path or "")) == "workbook"
    if path is not None:
        thesaurus = read_workbook(file) if is_workbook else read_skos(file, language)
        if not thesaurus.concepts:
            raise InputError(f"{path} has no concept with a label in {language}. Give SKOS or a workbook.")
    concepts, columns = thesaurus.concepts, ("id", "label", "alternatives", *NOTES)
    links = [(name, *link) for link in _sound_links(concepts, refuse_cycles=is_workbook)]
    records = [[name, _spellings(vars(one)), *(vars(one)[key] for key in columns)] for one in concepts]
    values = thesaurus._asdict() | {"space": name, "ids": [one.id for one in concepts]}
    with locks.writing(connection), connection.transaction():
        lock_verdicts(connection, name)
        found = find_space(connection, name)  # It may have been replaced before the lock.
        ids, others = ([pair[side] for pair in thesaurus.removed] for side in (0, 1))
        undone = {"space": name, "id": found.id, "ids": ids, "others": others}
        sqlfile.load(__file__, "withdraw_verdicts").run(connection, undone)
        sqlfile.load(__file__, "replace_thesaurus").run(connection, values)
        bulk.copy_rows(connection, "wordstill.imported_concept", ("space", "spellings", *columns), records)
        bulk.copy_rows(connection, "wordstill.imported_link", None, links)
        connection.execute(_ANALYZE)  # Or the planner takes them for empty, and compares every two concepts.
        attach_verdicts(connection, name, found.id, has_vectors=bool(found.dimensions))
    return ThesaurusReport(name, len(concepts), scalar(connection, _MISSING, [name]), len(find_unused(found)))


def _sound_links(concepts: list[Concept], refuse_cycles: bool) -> list[tuple[str, str, str]]:
    """Return the links, less those that close a cycle, or join concepts that a chain of parents joins."""
    hierarchy, labels = Hierarchy(), {one.id: one.label for one in concepts}
    upward = [(one.id, "broader", other) for one in concepts for other in one.broader]
    sideways = [(one.id, "related", other) for one in concepts for other in one.related]
    unsound = {link for link in upward if not hierarchy.add(link[0], link[2])}
    if unsound and refuse_cycles:
        raise InputError(f"{labels[min(unsound)[0]]!r} is broader than itself. Break that cycle.")
    unsound.update(link for link in upward if hierarchy.is_implied(link[0], link[2]))
    unsound.update(link for link in sideways if hierarchy.joins(link[0], link[2]))
    if named := [f"{labels[one]} ({relation}: {labels[other]})" for one, relation, other in sorted(unsound)]:
        log.warning("Links that close a cycle or repeat the hierarchy are left out: %s.", some_of(named, 5))
    return [link for link in upward + sideways if link not in unsound]


def _spellings(concept: Row) -> list[str]:
    """Return a concept's labels, and their English singulars: a corpus may never use a thesaurus's plural."""
    labels = [concept["label"], *concept["alternatives"]]
    guesses = [(one, cut) for one in labels for cut in (one[:-1], one[:-2], one[:-3] + "y")]
    return labels + [cut for one, cut in guesses if one in plurals_of(cut)]


def find_unused(space: Space) -> list[Row]:
    """Return the imported concepts that have no label in the corpus, even one too rare to be a headword."""
    if not (concepts := rows(connection := space.connection, _NO_HEADWORD, [space.name])) or not space.corpus:
        return concepts
    corpus = find_corpus(connection, space.corpus)
    labels = [(label, row["concept_id"]) for row in concepts for label in _spellings(row)]
    terms = find_terms(connection, corpus, dict(labels), blocks=Blocks(connection, corpus))
    used = {id_ for label, id_ in labels if terms[tokeniser(corpus.language, corpus.rules).spelling(label)]}
    return [row for row in concepts if row["concept_id"] not in used]
