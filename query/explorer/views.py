"""Define the pages about a space, a document or the store."""

from wordstill import ingest, query
from wordstill.db.connection import Row
from wordstill.db.errors import NotFound
from wordstill.db.spaces import all_spaces, find_space
from wordstill.db.store import Store
from wordstill.query.explorer.pages import page
from wordstill.query.explorer.parameters import FarOffset, Limit, Name, SentenceId, Word
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.proposals import Kind
from wordstill.query.lookups.key_terms import key_headwords
from wordstill.query.lookups.results import headline_results
from wordstill.query.lookups.searching import indexed_corpus, locate

KEY_TERMS_SHOWN = 80
SENTENCES_PER_PAGE = 100
SENTENCES_IN_A_PARAGRAPH = 6  # For documents that were stored without their own paragraphs.


@page("/", "home.html")
def home(store: Store, space: Name = None) -> Row:
    """Gather the home page: a space's key terms, or the corpora if there is no space."""
    if not all_spaces(store.connection):
        return {"found": None, "corpora": ingest.list_corpora(store)}
    found = find_space(store.connection, space)
    return {"found": found, "key_terms": key_headwords(store.connection, found, KEY_TERMS_SHOWN)}


@page("/search", "search.html")
def search(
    store: Store, text: str = "", like: str = "", corpus: Name = None, space: Name = None, k: Limit = 20
) -> Row:
    """Gather a search's results and completions, or else the documents that are `like` one."""
    shown = {"corpora": ingest.list_corpora(store)}
    try:
        corpus = indexed_corpus(store, corpus)
        found = (query.similar_documents if like else query.search)(store, like or text, k, corpus=corpus)
    except NotFound as error:
        return shown | {"missing": str(error)}
    sentence_ids, completions = locate(store, corpus, found), query.suggest(store, text, 6, corpus=corpus)
    return shown | {
        "corpus": corpus,
        "found": found,
        "sentence_ids": sentence_ids,
        "completions": completions,
    }


@page("/review", "review.html")
def review(store: Store, space: Name = None, kind: Kind = "synonyms") -> Row:
    """Gather the space under review, and the formats that it can be exported in."""
    found = find_space(store.connection, space)
    judged = ["weighted", "concepts"] if found.judging else []
    kinds = ["synonyms", *judged, "thesaurus", found.dimensions and "vectors"]
    formats = [one for own in kinds for one in ExportFormat if one.spec.kind == own]
    return {"found": found, "formats": formats}


@page("/api", "api.html")
@page("/verdicts", "verdicts.html")
def check_space(store: Store, space: Name = None) -> Row:
    """Check the space, for a page whose content comes from its script or from the application."""
    return {"space": space and find_space(store.connection, space).name}


@page("/sources", "sources.html")
def sources(store: Store, word: Word, space: Name = None, offset: FarOffset = 0) -> Row:
    """Gather a page of the sentences that a word's vector came from."""
    listed = query.sources(store, word, SENTENCES_PER_PAGE + 1, space=space, offset=offset)
    return {"sources": listed, "step": SENTENCES_PER_PAGE}


@page("/document", "document.html")
def document(
    store: Store, sentence_id: SentenceId, space: Name = None, offset: FarOffset | None = None
) -> Row:
    """Gather a page of the document that a sentence is from."""
    found = query.document(store, sentence_id, SENTENCES_PER_PAGE, offset=offset)
    return {"document": found, "paragraphs": _paragraphs(found["sentences"]), "step": SENTENCES_PER_PAGE}


def _paragraphs(sentences: list[Row]) -> list[list[Row]]:
    """Group a document's sentences into paragraphs. A heading or the like is one by itself."""
    are_marked = any(row["opens_paragraph"] for row in sentences)
    groups: list[list[Row]] = []
    for row in sentences:
        last = groups[-1] if groups else []
        has_room = 0 < len(last) < SENTENCES_IN_A_PARAGRAPH and last[-1]["kind"] == row["kind"] == "sentence"
        if not last or row["opens_paragraph"] or not (are_marked or has_room):
            groups.append([])
        groups[-1].append(row)
    return groups


@page("/space", "space.html")
def space_details(store: Store, space: Name = None) -> Row:
    """Gather a space's recipe and its evaluations."""
    found = find_space(store.connection, space)
    return {
        "found": found,
        "recipe": query.recipe(store, found.name),
        "evaluations": query.evaluations(store, found.name),
    }


@page("/store", "store.html")
def contents(store: Store, space: Name = None) -> Row:
    """Gather the store's corpora and spaces."""
    return {
        "corpora": ingest.list_corpora(store),
        "spaces": query.spaces(store),
        "headlines": headline_results(store),
    }
