"""Load a thesaurus for a space, or drop it."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from wordstill.db import bulk, locks, sqlfile
from wordstill.db.concepts.assembly import assemble_concepts
from wordstill.db.concepts.linking import Hierarchy
from wordstill.db.connection import scalar
from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError, NotFound
from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.db.verdicts import lock_verdicts
from wordstill.ingest.sources.text.readers import format_by_name
from wordstill.ingest.thesauri.records import NOTES, Thesaurus
from wordstill.ingest.thesauri.skos import read_skos_thesaurus
from wordstill.ingest.thesauri.usage import find_unused
from wordstill.ingest.thesauri.workbook import read_workbook

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ThesaurusReport:
    """This is the report of a loaded thesaurus."""

    space: str
    concepts: int
    missing: int  # The corpus's terms that it lacks.
    unused: int  # Its concepts that the corpus never uses.


def read_thesaurus(path: Path, language: str) -> Thesaurus:
    """Read SKOS, or by its name a workbook or CSV, without the links that SKOS forbids or a chain implies."""
    is_table = (kind := format_by_name(path)) in ("workbook", "csv")
    thesaurus = read_workbook(path, kind == "csv") if is_table else read_skos_thesaurus(path, language)
    if not (labels := {one.id: one.label for one in thesaurus.concepts}):
        raise InputError(f"{path} has no concept with a label. Give SKOS, or a workbook from `query export`.")
    hierarchy, implied = Hierarchy(), []
    links = [(one.id, parent) for one in thesaurus.concepts for parent in one.broader]
    if cycles := [f"{labels[id_]} under {labels[up]}" for id_, up in links if not hierarchy.add(id_, up)]:
        if is_table:
            raise InputError(f"In {path}, a concept is above itself: {some_of(cycles)}. Take a link out.")
        log.warning("These links would close a cycle, and are left out: %s.", some_of(cycles))
    for one in thesaurus.concepts:
        given = len(one.broader + one.related)
        one.broader = sorted(up for up in hierarchy.parents[one.id] if not hierarchy.is_implied(one.id, up))
        one.related = [other for other in one.related if not hierarchy.joins(one.id, other)]
        implied += [one.label] * (len(one.broader + one.related) < given)
    if implied:
        log.warning("Links that the hierarchy implies are left out of: %s.", some_of(implied))
    return thesaurus


def ingest_thesaurus(
    store: Store, path: str | os.PathLike[str], *, space: str | None = None
) -> ThesaurusReport:
    """Load SKOS or a workbook as a space's thesaurus, in place of any earlier one."""
    connection, found = store.connection, find_space(store.connection, space)
    thesaurus = read_thesaurus(Path(path), found.language or "en")
    _replace(store, found.name, thesaurus)
    lacking = "SELECT count(*) FROM wordstill.concepts WHERE space = %s AND NOT is_imported"
    unused = find_unused(find_space(connection, found.name))
    return ThesaurusReport(
        found.name, len(thesaurus.concepts), scalar(connection, lacking, [found.name]), len(unused)
    )


def drop_thesaurus(store: Store, *, space: str | None = None) -> None:
    """Delete a space's imported thesaurus, which leaves it the concepts of its corpus."""
    name = find_space(store.connection, space).name
    if not scalar(store.connection, "SELECT true FROM wordstill.imported_thesaurus WHERE space = %s", [name]):
        raise NotFound(f"The space {name} has no imported thesaurus. Check --space.")
    _replace(store, name, None)


def _replace(store: Store, name: str, thesaurus: Thesaurus | None) -> None:
    connection, concepts = store.connection, thesaurus.concepts if thesaurus else []
    links = [
        (name, one.id, relation, other)
        for one in concepts
        for relation, others in (("broader", one.broader), ("related", one.related))
        for other in others
    ]
    with locks.writing(connection), connection.transaction():
        lock_verdicts(connection, name)
        if thesaurus:
            values = vars(thesaurus) | {"space": name, "ids": [one.id for one in concepts]}
            sqlfile.load(__file__, "keep_thesaurus").run(connection, values)
        else:
            connection.execute("DELETE FROM wordstill.imported_thesaurus WHERE space = %s", [name])
        connection.execute("DELETE FROM wordstill.imported_link WHERE space = %s", [name])
        connection.execute("DELETE FROM wordstill.imported_concept WHERE space = %s", [name])
        columns = ("id", "label", "alternatives", *NOTES)
        records = ([name, *(getattr(one, column) for column in columns)] for one in concepts)
        bulk.copy_rows(connection, "wordstill.imported_concept", ("space", *columns), records)
        bulk.copy_rows(connection, "wordstill.imported_link", None, links)
        connection.execute("ANALYZE wordstill.imported_concept, wordstill.imported_link")
        assemble_concepts(connection, name, find_space(connection, name).id)
