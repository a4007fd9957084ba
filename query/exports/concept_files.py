"""Write a space's concepts as SKOS, or as a workbook that loads back."""

import io
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import xlsxwriter
from rdflib import Graph
from rdflib.plugins.serializers.jsonld import from_rdf

from wordstill.db import sqlfile
from wordstill.db.connection import rows
from wordstill.db.errors import InputError, NotFound
from wordstill.db.files import replacing
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.skos import graph_of
from wordstill.db.spaces import Space
from wordstill.ingest.thesauri.records import NOTES, Concept, Thesaurus, clean
from wordstill.ingest.thesauri.workbook import AS_EXPORTED, COLUMNS

_STORED = "SELECT graph, base_uri FROM wordstill.imported_thesaurus WHERE space = %s"
_WIDTHS = {"definition": 70, "example": 70, "id": 14}


def save_concepts(space: Space, path: Path, form: ExportFormat, base_uri: str | None, unreviewed: bool) -> int:
    """Write a space's concepts to a file, and count them."""
    thesaurus = thesaurus_of(space, unreviewed)
    with replacing(path) as file:
        if form is not ExportFormat.WORKBOOK:
            graph = graph_of(thesaurus, space.corpus or space.name, space.language or "en", base_uri)
            write_rdf(file, graph, form.spec.writer)
        elif base_uri:
            raise InputError("A workbook holds ids, and no URIs. Give --base-uri when you export SKOS.")
        else:
            write_workbook(file, thesaurus.concepts)
    return len(thesaurus.concepts)


def thesaurus_of(space: Space, unreviewed: bool) -> Thesaurus:
    """Return the concepts to export, in order of label, with the graph of any imported SKOS."""
    values, concepts = {"space": space.name, "unreviewed": unreviewed}, []
    for row in sqlfile.load(__file__, "exported_concepts").run(space.connection, values):
        row |= {name: clean(row[name] or "") or None for name in ("label", *NOTES)}
        row["alternatives"] = sorted(set(map(clean, row["alternatives"])) - {row["label"]})
        concepts.append(Concept(**row))
    if not concepts:
        message = f"The space {space.name} has no concepts. Judging finds them:"
        raise NotFound(message, command=["distil", "judge", "--space", space.name])
    return Thesaurus(concepts, **next(iter(rows(space.connection, _STORED, [space.name])), {}))


def write_rdf(file: IO[bytes], graph: Graph, syntax: str) -> None:
    """Write a graph in a syntax that rdflib names. It would write JSON-LD's nodes in no set order."""
    if syntax != "json-ld":
        graph.serialize(file, syntax)
        return
    document = from_rdf(graph, {prefix: str(uri) for prefix, uri in graph.namespaces()})
    document.get("@graph", []).sort(key=lambda node: node["@id"])
    document["@context"] = dict(graph.namespaces())
    file.write(json.dumps(document, ensure_ascii=False, indent=1, sort_keys=True).encode())


def write_workbook(file: IO[bytes], concepts: list[Concept]) -> None:
    """Write a row for each concept. A link names the other's label, or its id if that label is not unique."""
    uses = Counter(one.label for one in concepts)
    names = {one.id: one.label if uses[one.label] == 1 else one.id for one in concepts}
    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        # In the format "@", a spreadsheet also keeps as text whatever is typed later.
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        for title, columns in (("Concepts", COLUMNS), (AS_EXPORTED, ("id", "label", "related"))):
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, [name.replace("_", " ") for name in columns], book.add_format({"bold": True}))
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(concepts), len(columns) - 1)
            for place, name in enumerate(columns):
                sheet.set_column(place, place, _WIDTHS.get(name, 30), text)
                for number, concept in enumerate(concepts, 1):
                    value = getattr(concept, name)
                    if name in ("broader", "related") and title != AS_EXPORTED:
                        value = sorted(names[id_] for id_ in value)
                    if value:
                        sheet.write_string(number, place, value if isinstance(value, str) else _joined(value))
        sheet.protect()
    file.write(packed.getvalue())


def _joined(items: Iterable[str]) -> str:
    """Join with semicolons, and quote as CSV does any item that has one."""
    return "; ".join('"' + item.replace('"', '""') + '"' if {";", '"'} & set(item) else item for item in items)
