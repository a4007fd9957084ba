"""Read SKOS in Turtle, RDF/XML or JSON-LD, without opening any other file or address."""

import json
import re
from pathlib import Path
from typing import Any

from rdflib import DC, OWL, RDF, SKOS, Graph, Literal, Namespace
from rdflib.term import BNode, Node

from wordstill.db.concepts.assembly import OWN_ID
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import read_text
from wordstill.ingest.thesauri.records import NOT_IN_XML, Concept, Thesaurus, clean

DEFAULT_BASE_URI = "https://example.org/thesaurus/"
XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
# Plain entities, such as &skos;, are common. Others name a file, or can grow without bound.
_UNSAFE_ENTITY = re.compile(r"<!(?:DOCTYPE|ENTITY)\s[^>\[\"']*\s(?:SYSTEM|PUBLIC)\s|<!ENTITY\s[^>]*&")


def read_skos(path: Path, language: str) -> Thesaurus:
    """Return the concepts that have a label in `language`, and the rest of the graph. A URI is an id."""
    try:
        graph = _parse("".join(read_text(path)).lstrip())
        graph.serialize(format="nt")  # This finds any URI that no export could hold.
    except Exception as error:  # The parsers of rdflib raise errors of many types.
        raise InputError(f"{path} cannot be read as SKOS: {clean(str(error))[:250]}") from None
    used = {str(one).removeprefix(str(SKOS)) for one in graph.predicates() if str(one).startswith(str(SKOS))}
    if unknown := sorted(used - SKOS.__annotations__.keys()):
        log.warning("SKOS has no property %s, so that is not read. Check its spelling.", repr(unknown)[1:-1])
    links = graph.subject_objects(SKOS.broader | SKOS.narrower | SKOS.related)
    nodes = {*graph.subjects(RDF.type, SKOS.Concept), *(node for pair in links for node in pair)}
    nodes -= set(graph.subjects(OWL.deprecated, Literal(True)))
    labels = {node: _take(graph, node, "prefLabel", language, 1) for node in sorted(nodes, key=str)}
    ids = {node: str(node) for node in labels if labels[node]}
    if blank := [labels[node][0] for node in ids if isinstance(node, BNode)]:
        raise InputError(f"The concept {blank[0]!r} of {path} has no URI. Give every concept one.")
    bases = {DEFAULT_BASE_URI, *map(str, graph.subjects(RDF.type, SKOS.ConceptScheme))}
    ours = [uri for uri in ids.values() if uri[:-10] in bases and re.match(OWN_ID, uri[-10:])]
    base = ours[0][:-10] if ours else None
    own = {node: uri[-10:] for node, uri in ids.items() if uri[:-10] == base}
    ids, concepts = ids | own, []
    for node, id_ in ids.items():
        lacking = "" if node in own else None  # Our own have been offered the corpus's notes already.
        notes = [[*_take(graph, node, name, language, 1), lacking][0] for name in ("definition", "example")]
        for name in ("Definition: ", "Example: "):
            cited = [one for one in graph.objects(node, DC.source) if str(one).startswith(name)][:1]
            graph -= [(node, DC.source, one) for one in cited]
            notes.append(clean(str(cited[0])).removeprefix(name) if cited else None)
        broader, related = (
            sorted({ids[other] for other in graph.objects(node, way) if other in ids and other != node})
            for way in (SKOS.broader | ~SKOS.narrower, SKOS.related | ~SKOS.related)
        )
        others = _take(graph, node, "altLabel", language)
        concepts.append(Concept(id_, labels[node][0], others, broader, related, *notes))
    for link in (SKOS.broader, SKOS.narrower, SKOS.related):
        graph -= [triple for triple in graph.triples((None, link, None)) if {*triple[::2]} <= ids.keys()]
    return Thesaurus(concepts, NOT_IN_XML.sub(" ", graph.serialize(format="nt")), base)


def _parse(text: str) -> Graph:
    """Parse RDF in the syntax that its start shows."""
    syntax = "xml" if re.match(r"<[?!]|<[\w:]+\s", text) else "turtle"
    if syntax == "xml" and _UNSAFE_ENTITY.search(text):
        raise ValueError("it has an external or nested XML entity. Write its text out in the file.")
    if re.match(r'[\[\s]*\{\s*"', text):
        syntax, text = "json-ld", json.dumps(json.loads(text, object_hook=_refuse_remote))
    parsed, graph = Graph().parse(data=text, format=syntax, publicID=DEFAULT_BASE_URI), Graph()
    graph += (triple for triple, _ in parsed.store.triples((None, None, None), None))  # Named graphs too.
    return graph


def _refuse_remote(node: dict[str, Any]) -> dict[str, Any]:
    contexts = given if isinstance(given := node.get("@context"), list) else [given]
    if "@import" in node or not all(isinstance(context, dict | None) for context in contexts):
        raise ValueError("it takes its @context from elsewhere. Put the context in the file.")
    return node


def _take(graph: Graph, node: Node, name: str, language: str, most: int | None = None) -> list[str]:
    """Return a property's plain texts in a language, and take them out of the graph.

    Failing those, return its regional or untagged texts and those in SKOS-XL, and leave them in.
    """
    values = graph.objects(node, SKOS[name] | XL[name] / XL.literalForm | SKOS[name] / RDF.value)
    texts = sorted(one for one in values if isinstance(one, Literal) and clean(one))
    plain = [one for one in texts if one.language == language and (node, SKOS[name], one) in graph][:most]
    graph -= [(node, SKOS[name], one) for one in plain]
    near = [one for one in texts[::-1] if (one.language or language).lower().split("-")[0] == language]
    return sorted(set(map(clean, plain or near[:most])))
