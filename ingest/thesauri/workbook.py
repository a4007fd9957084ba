"""Read a workbook of concepts, as `query export` writes it and as people then edit it."""

import csv
import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wordstill.db.concepts.assembly import mint_id
from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError
from wordstill.db.workers.bounded import BoundedPool
from wordstill.ingest.files.decoding import read_text
from wordstill.ingest.files.delimited import plain_name, read_table
from wordstill.ingest.sources.text.conversion import Conversion
from wordstill.ingest.thesauri.records import NOTES, Concept, Thesaurus, clean

COLUMNS = ("label", "alternatives", "broader", "related", *NOTES, "id")
# This sheet tells a renamed row from an unknown one, and a deleted row from one that was never there.
AS_EXPORTED = "As exported"

log = logging.getLogger(__name__)


def read_workbook(path: Path, is_csv: bool) -> Thesaurus:
    """Return the thesaurus in a workbook's first sheet, or in a table that was saved from it."""
    with BoundedPool(1) as pool:
        sheets = (
            {str(path): "".join(read_text(path))}
            if is_csv
            else Conversion(path, "workbook", None).start(pool)()
        )
    record = next((name for name in sheets if name.endswith(f"{AS_EXPORTED})")), None)
    before = {one.id: one for one in _rows(record, sheets.pop(record))} if record else {}
    concepts = list(_rows(*next(iter(sheets.items()), (str(path), ""))))
    _give_ids(concepts, before, path)
    _resolve_links(concepts, before, path)
    return Thesaurus(concepts, deleted_ids=sorted(before.keys() - {one.id for one in concepts}))


def _rows(name: str, text: str) -> Iterator[Concept]:
    """Yield a sheet's concepts, with their links as they were typed."""
    table = read_table(iter([text]), name, ["label"])
    if not table.header:
        raise InputError(f"{name} has no column `label`. Start from `query export thesaurus.xlsx`.")
    header = [plain_name(cell).replace(" ", "_") for cell in table.header]
    if unknown := [cell for cell in header if cell and cell not in COLUMNS]:
        log.warning("These columns are not read: %s. Those read are %s.", some_of(unknown), some_of(COLUMNS))
    for line in table.rows:
        cells = dict.fromkeys(COLUMNS, "") | dict(zip(header, line.cells, strict=False))
        if not (label := clean(cells["label"])):
            raise InputError(f"{name} has a row with no label: {some_of(line.cells)}. Label or delete it.")
        notes = [clean(cells[note]) or ("" if cells["id"] else None) for note in NOTES]
        lists = {column: _split(cells[column]) for column in ("broader", "related")}
        yield Concept(clean(cells["id"]), label, _split(cells["alternatives"]), *notes, **lists)


def _split(cell: str) -> list[str]:
    rows = csv.reader(cell.splitlines(), delimiter=";", skipinitialspace=True)
    return [clean(item) for row in rows for item in row if clean(item)]


def _give_ids(concepts: list[Concept], before: dict[str, Concept], path: Path) -> None:
    """Give each new row an id that its label decides, and refuse rows that repeat another."""
    ids, labels = Counter(one.id for one in concepts), Counter(one.label for one in concepts)
    if repeated := [one.label for one in concepts if (ids[one.id] if one.id else labels[one.label]) > 1]:
        raise InputError(
            f"These rows of {path} repeat another's id or label: {some_of(repeated)}. "
            "Keep one of each, or give a new concept its own label and no id."
        )
    freed = {one.label: one.id for one in before.values() if one.id not in ids}
    taken = {*ids, *before}
    for concept in concepts:
        concept.id = concept.id or freed.get(concept.label) or mint_id(concept.label, taken)


def _resolve_links(concepts: list[Concept], before: dict[str, Concept], path: Path) -> None:
    """Turn the names in `broader` and `related` into ids. Links to deleted rows go with those rows."""
    # The ids that a name may mean. A later way of naming overrules an earlier one.
    meanings: dict[str, list[str]] = {}
    for pairs in (
        [(name.casefold(), one.id) for one in concepts for name in one.alternatives],
        [(one.label.casefold(), one.id) for one in concepts],
        [(name, one.id) for one in before.values() for name in (one.label, one.id)],
        [(name, one.id) for one in concepts for name in (one.label, one.id)],
    ):
        meanings |= {name: [] for name, _ in pairs}
        for name, id_ in set(pairs):
            meanings[name].append(id_)

    def resolve(names: list[str], row: str) -> set[str]:
        found = {name: meanings.get(name) or meanings.get(name.casefold(), []) for name in names}
        for name in [name for name in names if len(found[name]) != 1]:
            fault = "several rows have. Give the id" if found[name] else "no row has. Add one, or correct it"
            raise InputError(f"In {path}, {row!r} is linked to {name!r}, a label that {fault}.")
        return {ids[0] for ids in found.values()}

    related = {one.id: resolve(one.related, one.label) for one in concepts}
    for concept in concepts:
        parents = resolve(concept.broader, concept.label)
        if lost := [before[id_].label for id_ in sorted(parents - related.keys())]:
            log.warning("%r loses the parent %s, whose row was deleted.", concept.label, some_of(lost))
        concept.broader = sorted(parents & related.keys())
        # An exported pair stands in both its rows, and taking it out of either removes it.
        exported = before[concept.id].related if concept.id in before else []
        others = sorted(related[concept.id] & related.keys())
        concept.related = [id_ for id_ in others if id_ not in exported or concept.id in related[id_]]
