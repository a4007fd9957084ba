"""Read a workbook of concepts, as `query export` writes it and as people then edit it."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from wordstill.db.concepts.assembly import mint_id
from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError
from wordstill.db.workers.bounded import BoundedPool
from wordstill.ingest.files.delimited import plain_name, read_table
from wordstill.ingest.sources.text.conversion import Conversion
from wordstill.ingest.thesauri.records import NOTES, Concept, Thesaurus, clean

COLUMNS = ("label", "alternatives", "broader", "related", *NOTES, "id")
CONCEPTS = "Concepts"
AS_EXPORTED = "As exported"  # This sheet tells which rows have been renamed or deleted since.


def read_workbook(path: Path) -> Thesaurus:
    """Return the thesaurus in the sheet Concepts, or else the first. Links to a deleted row go with it."""
    with BoundedPool(1) as pool:
        sheets = Conversion(path, "workbook", None).start(pool)()
    records = [sheet for sheet in sheets.items() if sheet[0].endswith(f"(sheet {AS_EXPORTED})")]
    before = {one.id: one for sheet in records for one in _rows(*sheet)}
    concepts = list(_rows(*min(sheets.items(), key=lambda one: not one[0].endswith(f" {CONCEPTS})"))))
    ids, labels = Counter(one.id for one in concepts), Counter(one.label for one in concepts)
    if repeated := [one.label for one in concepts if (ids[one.id] if one.id else labels[one.label]) > 1]:
        raise InputError(f"Rows of {path} share an id or label: {some_of(repeated)}. A new row needs no id.")
    taken, named = {*ids, *before}, defaultdict(set)
    for one in concepts:
        one.id = one.id or mint_id(one.label, taken)
        for name in (one.id, one.label, one.label.casefold()):
            named[name].add(one.id)
    for one in before.values():
        named.setdefault(one.label, {one.id})
        named.setdefault(one.id, {one.id})

    def resolve(row: Concept, name: str) -> str:
        if len(found := named[name] or named[name.casefold()]) != 1:
            fault = "several rows have. Give the id" if found else "no row has. Add one, or correct it"
            raise InputError(f"In {path}, {row.label!r} is linked to {name!r}, a label that {fault}.")
        return min(found)

    related = {one.id: {resolve(one, name) for name in one.related} for one in concepts}
    for one in concepts:
        one.broader = sorted({resolve(one, name) for name in one.broader} & related.keys())
        # An exported pair stands in both its rows, and taking it out of either removes it.
        exported = before[one.id].related if one.id in before else []
        others = sorted(related[one.id] & related.keys())
        one.related = [id_ for id_ in others if id_ not in exported or one.id in related[id_]]
    removed = []
    for one in (one for one in concepts if one.id in before):
        _drop_stale_sources(before[one.id], one)
        removed += [(one.id, name) for name in _other_names(before[one.id]) - _other_names(one) - {one.label}]
    return Thesaurus(concepts, deleted_ids=sorted(before.keys() - related.keys()), removed=removed)


def _other_names(row: Concept) -> set[str]:
    return {*row.alternatives, *row.broader, *row.related}


def _drop_stale_sources(exported: Concept, row: Concept) -> None:
    """Stop crediting a document with a text that an editor has rewritten."""
    for note, source in zip(NOTES[:2], NOTES[2:], strict=True):
        if vars(row)[note] != vars(exported)[note] and vars(row)[source] == vars(exported)[source]:
            setattr(row, source, "")


def _rows(name: str, text: str) -> Iterator[Concept]:
    """Yield a sheet's concepts, with their links as they were typed."""
    table = read_table(iter([text]), name, COLUMNS, also=COLUMNS, separators=",")
    header = [plain_name(cell).replace(" ", "_") for cell in table.header or []]
    if lacking := [column for column in COLUMNS if column not in header]:
        raise InputError(f"{name} lacks the columns {some_of(lacking)}. Start from `query export NAME.xlsx`.")
    for line in table.rows:
        cells = dict.fromkeys(COLUMNS, "") | dict(zip(header, line.cells, strict=False))
        if not (label := clean(cells["label"])):
            filled = [cell for cell in line.cells if cell]
            raise InputError(f"{name} has a row with no label: {some_of(filled)}. Label or delete it.")
        notes = [clean(cells[note]) or ("" if cells["id"] else None) for note in NOTES]
        others, broader, related = (_split(cells[column]) for column in COLUMNS[1:4])
        yield Concept(clean(cells["id"]), label, others, broader, related, *notes)


def _split(cell: str) -> list[str]:
    rows = csv.reader(cell.splitlines(), delimiter=";", skipinitialspace=True)
    return [clean(item) for row in rows for item in row if clean(item)]
