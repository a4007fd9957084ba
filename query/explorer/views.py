"""Gather what the pages about a space or the store show."""

from wordstill import ingest, query
from wordstill.db.connection import Row, column
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE
from wordstill.db.spaces import all_spaces, find_space
from wordstill.db.store import Store
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.lookups.key_terms import key_headwords
from wordstill.query.lookups.results import headline_results

KEY_TERMS_SHOWN = 80
SENTENCES_IN_A_PARAGRAPH = 6  # For documents that were stored without their own paragraphs.


def frame(store: Store, space: str | None) -> Row:
    """Gather the spaces for the search box. Those that are only inputs to another come last."""
    spaces = all_spaces(store.connection)
    inputs = set(column(store.connection, "SELECT parent FROM wordstill.lineage"))
    steps = [one.name for one in spaces if one.name in inputs and not one.thesaurus_depth]
    default = next((one.name for one in spaces if one.is_default), None)
    return {
        "results": [one.name for one in spaces if one.name not in steps],
        "steps": steps,
        "space": space if any(one.name == space for one in spaces) else default,
    }


def home(store: Store, space: str | None) -> Row:
    """Gather the home page: a space's key terms, or the corpora if there is no space."""
    if not all_spaces(store.connection):
        return {"found": None, "corpora": ingest.list_corpora(store)}
    found = find_space(store.connection, space)
    return {"found": found, "key_terms": key_headwords(store.connection, found, KEY_TERMS_SHOWN)}


def search(store: Store, text: str, space: str | None) -> dict[str, list[Row]]:
    """Map each term of a search to its expansions, each with the sentences that only it `finds`."""
    finds = query.found_by_expansions(store, text, space=space)
    terms: dict[str, list[Row]] = {}
    for row in query.expansions(store, text, space=space):
        own = [one for one in finds if (one["term"], one["expansion"]) == (row["term"], row["expansion"])]
        terms.setdefault(row["term"], []).append(row | {"finds": own})
    return terms


def review(store: Store, space: str | None) -> Row:
    """Gather the space under review, and the formats that it can be exported in."""
    found = find_space(store.connection, space)
    is_possible = {
        "synonyms": True,
        "weighted": found.judging,
        "thesaurus": True,
        "vectors": found.dimensions,
    }
    formats = [
        one for kind in is_possible if is_possible[kind] for one in ExportFormat if one.spec.kind == kind
    ]
    return {"found": found, "formats": formats, "min_confidence": DEFAULT_MIN_CONFIDENCE}


def paragraphs(sentences: list[Row]) -> list[list[Row]]:
    """Group a document's sentences into paragraphs. A heading or the like is one by itself."""
    are_marked = any(row["opens_paragraph"] for row in sentences)
    groups: list[list[Row]] = []
    for row in sentences:
        if not groups or row["opens_paragraph"] or not (are_marked or _goes_on(groups[-1], row)):
            groups.append([])
        groups[-1].append(row)
    return groups


def _goes_on(paragraph: list[Row], row: Row) -> bool:
    return len(paragraph) < SENTENCES_IN_A_PARAGRAPH and paragraph[-1]["kind"] == row["kind"] == "sentence"


def space_details(store: Store, name: str | None) -> Row:
    """Gather a space's recipe and its evaluations."""
    found = find_space(store.connection, name)
    return {
        "found": found,
        "recipe": query.recipe(store, found.name),
        "evaluations": query.evaluations(store, found.name),
    }


def contents(store: Store) -> Row:
    """Gather the store's corpora and spaces."""
    return {
        "corpora": ingest.list_corpora(store),
        "spaces": query.spaces(store),
        "headlines": headline_results(store),
    }
