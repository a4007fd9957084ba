"""Make the SKOS graph of a thesaurus, by editing the imported graph, so that all else in it stays."""

import re

from rdflib import DCTERMS, RDF, SKOS, Graph, Literal, URIRef

from wordstill.db.errors import InputError
from wordstill.ingest.thesauri.records import Concept, Thesaurus
from wordstill.ingest.thesauri.skos import (
    DEFAULT_BASE_URI,
    LINKS,
    XL,
    concepts_of,
    remove_text,
    uri_of,
)


def graph_of(thesaurus: Thesaurus, title: str, language: str, base_uri: str | None) -> Graph:
    """Return the graph, with its statements in order. Wordstill's own ids go under `base_uri`."""
    earlier = thesaurus.base_uri or DEFAULT_BASE_URI
    base = re.sub(r"(?<![/#:])$", "/", base_uri or earlier)
    if str(uri_of(base, DEFAULT_BASE_URI)) != base:
        raise InputError(f"{base_uri!r} is not a URI. Give --base-uri one such as {DEFAULT_BASE_URI}")
    graph = Graph().parse(data=thesaurus.graph, format="nt")
    before = {URIRef(one.id): one for one in concepts_of(graph, language)}
    uris = {one.id: uri_of(one.id, earlier) for one in thesaurus.concepts}
    for gone in before.keys() - uris.values():
        graph.remove((gone, None, None)).remove((None, None, gone))
    for link in LINKS:
        graph -= [triple for triple in graph.triples((None, link, None)) if {*triple[::2]} <= before.keys()]
    if not (schemes := sorted(graph.subjects(RDF.type, SKOS.ConceptScheme))):
        schemes = [URIRef(earlier)]
        graph.add((schemes[0], RDF.type, SKOS.ConceptScheme))
        graph.add((schemes[0], SKOS.prefLabel, Literal(title, language)))
    for concept in thesaurus.concepts:
        uri = uris[concept.id]
        old = before.get(uri, Concept("", ""))
        _edit_texts(graph.add((uri, RDF.type, SKOS.Concept)), uri, old, concept, language)
        for other in map(uris.__getitem__, concept.broader):
            graph.add((uri, SKOS.broader, other)).add((other, SKOS.narrower, uri))
        for other in concept.related:
            graph.add((uri, SKOS.related, uris[other]))
        own_schemes = [*graph.objects(uri, SKOS.inScheme), *graph.objects(uri, SKOS.topConceptOf)]
        for scheme in own_schemes or [*graph.subjects(SKOS.hasTopConcept, uri)] or schemes[:1]:
            graph.add((uri, SKOS.inScheme, scheme))
            if not concept.broader:
                graph.add((uri, SKOS.topConceptOf, scheme)).add((scheme, SKOS.hasTopConcept, uri))
            elif not old.broader:
                graph.remove((uri, SKOS.topConceptOf, scheme)).remove((scheme, SKOS.hasTopConcept, uri))
    moved = {URIRef(earlier): URIRef(base)} | {uri: uri_of(id_, base) for id_, uri in uris.items()}
    ordered = Graph("SimpleMemory", bind_namespaces="core")  # This store keeps the order of its statements.
    ordered += sorted(tuple(moved.get(node, node) for node in triple) for triple in graph)
    for prefix, namespace in (("skos", SKOS), ("skosxl", XL), ("dcterms", DCTERMS)):
        ordered.bind(prefix, namespace)
    return ordered


def _edit_texts(graph: Graph, uri: URIRef, old: Concept, new: Concept, language: str) -> None:
    """Change the texts that differ. The others keep their tags, and their form in SKOS-XL."""
    labels = {(old.label, "prefLabel"), *((text, "altLabel") for text in old.alternatives)}
    wanted = {(new.label, "prefLabel"), *((text, "altLabel") for text in new.alternatives)}
    for text, name in labels ^ wanted:
        remove_text(graph, uri, ("prefLabel", "altLabel", "hiddenLabel"), text, language)
    for text, name in wanted - labels:
        graph.add((uri, SKOS[name], Literal(text, language)))
    for name in ("definition", "example"):
        text, source = getattr(new, name), getattr(new, f"{name}_source")
        if text != getattr(old, name) and not source:
            remove_text(graph, uri, [name], getattr(old, name), language)
        if text and text != getattr(old, name):
            graph.add((uri, SKOS[name], Literal(text, language)))
        if text and source:
            graph.add((uri, DCTERMS.source, Literal(f"{name.title()}: {source}")))
