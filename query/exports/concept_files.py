"""Write a space's concepts as SKOS, or as a workbook that loads back."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import IO
from urllib.parse import quote

import xlsxwriter
from rdflib import DC, RDF, SKOS, Graph, Literal, URIRef
from rdflib.term import Node

from wordstill.db import sqlfile
from wordstill.db.connection import Row, rows
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError, NotFound
from wordstill.db.files import replacing
from wordstill.db.spaces import Space
from wordstill.ingest.thesauri.records import NOTES, Concept, Thesaurus, clean
from wordstill.ingest.thesauri.skos import DEFAULT_BASE_URI
from wordstill.ingest.thesauri.workbook import AS_EXPORTED, COLUMNS, CONCEPTS

_IMPORTED = """
    SELECT graph, base_uri, deleted_ids FROM wordstill.imported_thesaurus
    WHERE space = %s AND space IN (SELECT space FROM wordstill.imported_concept)
"""


def save_concepts(
    space: Space,
    path: Path,
    syntax: str,
    base_uri: str | None,
    unreviewed: bool,
    glossaries: dict[str, list[Row]],
) -> int:
    """Write a space's concepts as a workbook, or in a syntax that rdflib names, and count them.

    `glossaries` gives them labels in further languages.
    """
    imported, concepts = rows(space.connection, _IMPORTED, [space.name]), []
    if not (is_all := unreviewed or not imported):
        log.info("This is the imported thesaurus. --unreviewed adds the corpus's other concepts to it.")
    values = {"space": space.name, "is_all": is_all}
    for row in sqlfile.load(__file__, "exported_concepts").run(space.connection, values):
        row |= {name: clean(row[name] or "") for name in ("label", *NOTES)}
        row["alternatives"] = sorted(set(map(clean, row["alternatives"])) - {row["label"]})
        concepts.append(Concept(**row))
    if not concepts:
        raise NotFound(f"The space {space.name} has no concepts. Find them with `distil judge`.")
    with replacing(path) as file:
        if syntax == "workbook":
            _write_workbook(file, concepts)
            return len(concepts)
        foreign = _foreign_labels(space, glossaries, is_all)
        graph = _graph(Thesaurus(concepts, **next(iter(imported), {})), space, base_uri, foreign)
        if syntax == "json-ld":  # rdflib lists its nodes in no set order.
            document = json.loads(graph.serialize(format=syntax, context={"skos": str(SKOS), "dc": str(DC)}))
            document["@graph"].sort(key=lambda node: node["@id"])
            file.write(json.dumps(document, ensure_ascii=False, indent=1).encode())
        else:
            graph.serialize(file, syntax)
    return len(concepts)


def _foreign_labels(space: Space, glossaries: dict[str, list[Row]], is_all: bool) -> dict[str, list[Literal]]:
    """Return the counterparts of each concept's headwords: the accepted ones and, with `is_all`, the sure."""
    listed = "SELECT unnest(headwords), concept_id FROM wordstill.concepts WHERE space = %s"
    concepts, labels = defaultdict(list), defaultdict(list)
    for word, id_ in space.connection.execute(listed, [space.name]) if glossaries else ():
        concepts[word].append(id_)
    for language, pairs in glossaries.items():
        for pair in sorted(pairs, key=lambda pair: (not pair["verdict"], -(pair["frequency"] or 0))):
            for id_ in concepts[pair["word"]] if is_all or pair["verdict"] else ():
                labels[id_].append(Literal(clean(pair["counterpart"]), language))
    return labels


def _uri(id_: str, base: str) -> URIRef:
    """Return an id that is a URI, or else put it under the base. What no URI may hold is escaped."""
    whole = id_ if re.match(r"[A-Za-z][\w+.-]*:", id_) else base + id_
    return URIRef(re.sub(r'[ <>"{}|\\^`]', lambda found: quote(found[0]), whole))


def _graph(
    thesaurus: Thesaurus, space: Space, base_uri: str | None, foreign: dict[str, list[Literal]]
) -> Graph:
    """Add the concepts to the rest of any imported graph, and return the statements in order."""
    base, language = thesaurus.base_uri or DEFAULT_BASE_URI, space.language
    if base_uri and not (str(_uri(base_uri, base)) == base_uri and base_uri[-1] in "/#:"):
        raise InputError(f"--base-uri takes a URI that ends in /, # or :, such as {DEFAULT_BASE_URI}")
    graph = Graph().parse(data=thesaurus.graph, format="nt")
    for gone in (_uri(id_, base) for id_ in thesaurus.deleted_ids or []):
        graph.remove((gone, None, None)).remove((None, None, gone))
    if not (main := min(graph.subjects(RDF.type, SKOS.ConceptScheme), key=str, default=None)):
        graph.add((main := URIRef(base), RDF.type, SKOS.ConceptScheme))
        graph.add((main, SKOS.prefLabel, Literal(space.corpus or space.name, language)))
    moved: dict[Node, Node] = {URIRef(base): URIRef(base_uri or base)}
    for one in thesaurus.concepts:
        graph.add((uri := _uri(one.id, base), RDF.type, SKOS.Concept))
        moved[uri] = _uri(one.id, base_uri or base)
        texts = [("prefLabel", one.label), *(("altLabel", text) for text in one.alternatives)]
        for name in ("definition", "example"):
            texts.append((name, getattr(one, name)))
            if getattr(one, name) and (source := getattr(one, f"{name}_source")):
                graph.add((uri, DC.source, Literal(f"{name.title()}: {source}")))
        graph += [(uri, SKOS[name], Literal(text, language)) for name, text in texts if text]
        for label in foreign.get(one.id, []):  # An imported thesaurus may have its own, which stay.
            preferred = {getattr(own, "language", None) for own in graph.objects(uri, SKOS.prefLabel)}
            if label not in graph.objects(uri, SKOS.prefLabel | SKOS.altLabel | SKOS.hiddenLabel):
                graph.add((uri, SKOS.altLabel if label.language in preferred else SKOS.prefLabel, label))
        graph += [(uri, SKOS.related, _uri(other, base)) for other in one.related]
        for parent in (_uri(other, base) for other in one.broader):
            graph.add((uri, SKOS.broader, parent)).add((parent, SKOS.narrower, uri))
        for scheme in {*graph.objects(uri, SKOS.inScheme | SKOS.topConceptOf)} or {main}:
            graph.add((uri, SKOS.inScheme, scheme))
            mark = graph.remove if one.broader else graph.add
            mark((uri, SKOS.topConceptOf, scheme))
            mark((scheme, SKOS.hasTopConcept, uri))
    ordered = Graph("SimpleMemory")  # This store keeps the order of its statements.
    ordered += sorted((moved.get(one, one), link, moved.get(other, other)) for one, link, other in graph)
    return ordered


def _write_workbook(file: IO[bytes], concepts: list[Concept]) -> None:
    """Write a row for each concept. A link names the other's label, or its id if that label is not unique."""
    uses = Counter(one.label for one in concepts)
    labels = {one.id: one.label for one in concepts if uses[one.label] == 1}
    with xlsxwriter.Workbook(file) as book:
        # In the format "@", a spreadsheet also keeps as text whatever is typed later.
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        for title, names in ((CONCEPTS, labels), (AS_EXPORTED, {})):
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, COLUMNS, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 1)
            for place, column in enumerate(COLUMNS):
                sheet.set_column(place, place, 70 if column in NOTES[:2] else 30, text)
                for number, concept in enumerate(concepts, 1):
                    sheet.write_string(number, place, _cell(getattr(concept, column), names))
        sheet.protect()


def _cell(value: str | list[str], names: dict[str, str]) -> str:
    """Return a cell's text. A list has `names` for its ids, and CSV's quotes round any semicolon."""
    if isinstance(value, str):
        return value
    items = sorted(names.get(item, item) for item in value)
    return "; ".join('"' + one.replace('"', '""') + '"' if {";", '"'} & set(one) else one for one in items)
