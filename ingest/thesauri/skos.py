"""Read SKOS in Turtle, RDF/XML or JSON-LD, without opening any other file or address."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rdflib import DCTERMS, OWL, RDF, SKOS, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from wordstill.db.concepts.assembly import OWN_ID
from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import read_text
from wordstill.ingest.thesauri.records import FORBIDDEN_IN_XML, Concept, Thesaurus, clean

DEFAULT_BASE_URI = "https://example.org/thesaurus/"
XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
LINKS = (SKOS.broader, SKOS.narrower, SKOS.related)
# Plain entities, such as &skos;, are common. Others name a file, or can grow without bound.
_UNSAFE_ENTITY = re.compile(r"<!(?:DOCTYPE|ENTITY)\s[^>\[\"']*\s(?:SYSTEM|PUBLIC)\s|<!ENTITY\s[^>]*&")


def read_skos(path: Path, language: str) -> list[Concept]:
    """Return the concepts of a SKOS file, with their URIs as ids and their texts in `language`."""
    return concepts_of(read_graph(path), language)


def read_skos_thesaurus(path: Path, language: str) -> Thesaurus:
    """Return a SKOS file's concepts and its graph. URIs that Wordstill made become its own ids again."""
    graph = read_graph(path)
    concepts = concepts_of(graph, language)
    bases = {DEFAULT_BASE_URI, *map(str, graph.subjects(RDF.type, SKOS.ConceptScheme))}
    own = [one for one in concepts if one.id[:-10] in bases and re.match(OWN_ID, one.id[-10:])]
    base = own[0].id[:-10] if own else None
    ids = {one.id: one.id[-10:] for one in own if one.id[:-10] == base}
    for concept in concepts:
        uri, concept.id = URIRef(concept.id), ids.get(concept.id, concept.id)
        concept.broader = [ids.get(id_, id_) for id_ in concept.broader]
        concept.related = [ids.get(id_, id_) for id_ in concept.related]
        for name in ("definition", "example"):
            if source := getattr(concept, f"{name}_source"):  # Erasure must find the only copy.
                remove_text(graph, uri, [name], getattr(concept, name), language)
                graph.remove((uri, DCTERMS.source, Literal(f"{name.title()}: {source}")))
            if str(uri) in ids:  # It has been offered the corpus's notes already.
                setattr(concept, name, getattr(concept, name) or "")
    return Thesaurus(concepts, graph.serialize(format="nt"), base)


def uri_of(id_: str, base_uri: str) -> URIRef:
    """Return an id that is a URI, or else put it under the base. What no URI may hold is escaped."""
    whole = id_ if re.match(r"[A-Za-z][\w+.-]*:", id_) else base_uri + id_
    return URIRef(re.sub(r'[\0- <>"{}|\\^`]', lambda found: quote(found[0]), whole))


def read_graph(path: Path) -> Graph:
    """Parse a file, in the syntax that its content shows."""

    def refuse_remote(node: dict[str, Any]) -> dict[str, Any]:
        context = node.get("@context")
        parts = context if isinstance(context, list) else [context]
        if "@import" in node or not all(isinstance(part, dict | None) for part in parts):
            raise InputError(f"{path} takes its @context from elsewhere. Put the context in the file.")
        return node

    text = "".join(read_text(path)).lstrip()
    is_json, is_xml = re.match(r'[\[\s]*\{\s*"', text), re.match(r"<[?!]|<[\w:]+\s", text)
    if is_xml and _UNSAFE_ENTITY.search(text):
        raise InputError(f"{path} has an external or nested XML entity. Write its text out in the file.")
    syntax = "json-ld" if is_json else "xml" if is_xml else "turtle"
    try:
        if is_json:
            json.loads(text, object_hook=refuse_remote)
        parsed = Graph().parse(data=text, format=syntax, publicID=DEFAULT_BASE_URI)
    except InputError:
        raise
    except Exception as error:  # The parsers of rdflib raise errors of many types.
        cause = clean(str(error))[:200]
        raise InputError(f"{path} is not valid {syntax} ({cause}). Give SKOS, or a workbook.") from None
    graph = Graph()
    for triple, _ in parsed.store.triples((None, None, None), None):  # Those of named graphs too.
        graph.add((_writable(triple[0]), _writable(triple[1]), _writable(triple[2])))
    return graph


def _writable(node: Node) -> Node:
    if isinstance(node, Literal) and FORBIDDEN_IN_XML.search(node):
        return Literal(clean(node), node.language, node.datatype)
    return uri_of(node, DEFAULT_BASE_URI) if isinstance(node, URIRef) else node


def remove_text(graph: Graph, concept: Node, names: Iterable[str], text: str | None, language: str) -> None:
    """Take a text in a language out of some of a concept's properties."""
    for name in names:
        while statement := texts(graph, concept, name, language).get(text or ""):
            graph.remove((concept, *statement))


def texts(graph: Graph, concept: Node, name: str, language: str | None) -> dict[str, tuple[Node, Node]]:
    """Map each text of a SKOS property in a language, or in any for None, to the property and its value.

    Texts with the language's own tag come first, then regional ones, and then those with no tag.
    """
    found = []
    for predicate in (SKOS[name], XL[name]):
        for value in graph.objects(concept, predicate):
            for text in [value, *graph.objects(value, XL.literalForm), *graph.objects(value, RDF.value)]:
                if isinstance(text, Literal) and clean(text):
                    tag = (text.language or "").lower()
                    if not (language and tag) or tag.split("-")[0] == language:
                        found.append(((not tag, tag, clean(text)), (predicate, value)))
    return {key[2]: statement for key, statement in sorted(found)}


def concepts_of(graph: Graph, language: str) -> list[Concept]:
    """Return a graph's concepts that are not deprecated. One with no label in `language` takes another's."""
    nodes = set(graph.subjects(RDF.type, SKOS.Concept))
    nodes.update(node for link in LINKS for pair in graph.subject_objects(link) for node in pair)
    concepts = {}
    for node in sorted(nodes - set(graph.subjects(OWL.deprecated, Literal(True)))):
        preferred = list(texts(graph, node, "prefLabel", language))
        if not (label := next(iter(preferred or texts(graph, node, "prefLabel", None)), None)):
            continue
        if not isinstance(node, URIRef):
            raise InputError(f"The concept {label!r} has no URI. Give every concept one.")
        others = {*preferred, *texts(graph, node, "altLabel", language)} - {label}
        notes = [next(iter(texts(graph, node, name, language)), None) for name in ("definition", "example")]
        sources = dict(str(source).partition(": ")[::2] for source in graph.objects(node, DCTERMS.source))
        notes += [sources.get("Definition"), sources.get("Example")]
        concepts[node] = Concept(str(node), label, sorted(others), *notes)
    for node, concept in concepts.items():
        broader = {*graph.objects(node, SKOS.broader), *graph.subjects(SKOS.narrower, node)}
        related = {*graph.objects(node, SKOS.related), *graph.subjects(SKOS.related, node)}
        concept.broader = sorted(str(other) for other in broader - {node} if other in concepts)
        concept.related = sorted(str(other) for other in related - {node} if other in concepts)
    return list(concepts.values())
