"""Search a corpus, expand the text of a search, and turn a text into a vector."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from psycopg import errors
from psycopg.types.json import Jsonb

from wordstill.db import sqlfile
from wordstill.db.connection import Row, column, rows, scalar, snapshot
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError, NotFound
from wordstill.db.spaces import require_vectors
from wordstill.db.store import Store
from wordstill.ingest.corpus.documents import stored_id
from wordstill.query.lookups.filters import check_count, require_judged
from wordstill.query.lookups.headwords import reading

LINES_TRIED = 12  # For each expansion.


def search(
    store: Store, text: str, k: int = 10, *, corpus: str | None = None, among: Iterable[object] | None = None
) -> list[Row]:
    """Return the `k` documents that best answer a search, from `among` these ids if any are given."""
    if isinstance(among, str | bytes | PathLike):
        raise InputError("`among` takes a list of document ids. To read a file, use ingest.read_ids(path).")
    ids = None if among is None else [stored_id(storable(str(one))) for one in among]
    found = "SELECT * FROM wordstill.search(%(text)s, %(k)s::integer, %(corpus)s, %(among)s)"
    return _ask_index(store, found, corpus, text=storable(text), k=k, among=ids)


def similar_documents(
    store: Store, document_id: str | int, k: int = 10, *, corpus: str | None = None
) -> list[Row]:
    """Return the `k` documents that are most like one, as rows of a search."""
    own, corpus = stored_id(storable(str(document_id))), indexed_corpus(store, corpus)
    if not locate(store, corpus, [{"document_id": own}]):
        cause = f"The index of {corpus} has no document with the id {own!r}. If it is new, run:"
        raise NotFound(cause, command=["distil", "index", "--corpus", corpus])
    found = "SELECT * FROM wordstill.similar_documents(%(id)s, %(k)s::integer, %(corpus)s)"
    return _ask_index(store, found, corpus, id=own, k=k)


def suggest(store: Store, text: str, k: int = 10, *, corpus: str | None = None) -> list[Row]:
    """Return `k` completions of a search that is being typed, the commonest first."""
    found = "SELECT * FROM wordstill.suggest(%(text)s, %(k)s::integer, %(corpus)s)"
    return _ask_index(store, found, corpus, text=storable(text), k=k)


def indexed_corpus(store: Store, corpus: str | None) -> str:
    """Return the name of the corpus that a search reads, or raise an error if it has no index."""
    named = (
        "SELECT corpus.name FROM wordstill.find_index(%(corpus)s) JOIN wordstill.space ON id = space_id "
        "JOIN wordstill.corpus ON corpus.id = corpus_id"
    )
    return str(_ask_index(store, named, corpus)[0]["name"])


def locate(store: Store, corpus: str, results: list[Row]) -> dict[str, int]:
    """Map those results' documents that the index has to the ids of the sentences that are their snippets."""
    values = {"corpus": corpus, "results": Jsonb(results)}
    found = sqlfile.load(__file__, "locate_snippets").run(store.connection, values)
    return {row["document_id"]: row["sentence_id"] for row in found}


def _ask_index(store: Store, query: str, corpus: str | None, **values: object) -> list[Row]:
    """Return the rows of a query that reads a corpus's search index, and explain its refusals."""
    try:
        with snapshot(store.connection):
            return rows(store.connection, query, values | {"corpus": corpus and storable(corpus)})
    except errors.DataError as error:  # Any text is safe, which leaves `k`.
        raise InputError(f"{error.diag.message_primary}. Give another -k.") from error
    except errors.UndefinedObject:
        command = ["distil", "index", "--corpus", name := find_corpus(store.connection, corpus).name]
        raise NotFound(f"The corpus {name} has no search index. This builds one:", command=command) from None


def expansions(store: Store, text: str, *, space: str | None = None) -> list[Row]:
    """Return what a search for each term of `text` should find: rows of term, expansion, weight and relation.

    A term is a headword, and its first row is itself, with the weight 1.
    """
    with reading(store.connection, space) as found:
        listed = "SELECT * FROM wordstill.expansions(%s, %s)"
        return rows(store.connection, listed, [storable(text), require_judged(found).name])


def found_by_expansions(store: Store, text: str, n: int = 2, *, space: str | None = None) -> list[Row]:
    """Return up to `n` sentences for each expansion, which have it but not its term.

    Rows have term, expansion, the mention, and `matches_all`: whether the whole expanded search finds it.
    """
    connection = store.connection
    with reading(connection, space) as found:
        if require_judged(found).corpus is None:
            return []
        values = {"text": storable(text), "name": found.name, "language": found.language}
        counts = {"space": found.id, "n": check_count("n", n), "sample": max(LINES_TRIED, n)}
        return sqlfile.load(__file__, "found_by_expansions").run(connection, values | counts)


def websearch(store: Store, text: str, config: str | None = None, *, space: str | None = None) -> str:
    """Return the `tsquery` of `websearch_to_tsquery`, with the other names of each term, as text."""
    parsed = "SELECT wordstill.websearch(%s, coalesce(%s::regconfig, get_current_ts_config()), %s)::text"
    try:
        with reading(store.connection, space) as found:
            values = [storable(text), config, require_judged(found).name]
            return str(scalar(store.connection, parsed, values))
    except (errors.UndefinedObject, errors.InvalidName) as error:
        raise InputError(f"No text search configuration is named {config!r}. Try 'english'.") from error


def embed(store: Store, text: str | Iterable[str], *, space: str | None = None) -> Any:
    """Return the weighted mean of the vectors of the text's terms, or None if the space has none of them.

    Several texts give an array with a row for each, of zeros for a text with no known term.
    """
    texts = [storable(one) for one in ([text] if isinstance(text, str) else text)]
    with reading(store.connection, space) as found:
        embedded = "SELECT wordstill.embed(unnest(%b::text[]), %s)::real[]"
        vectors = column(store.connection, embedded, [texts, require_vectors(found).name])
    if isinstance(text, str):
        return vectors[0]
    import numpy as np  # Slow to import.

    width = found.dimensions or 0
    return np.array([vector or [0] * width for vector in vectors], np.float32).reshape(-1, width)


def storable(text: str) -> str:
    """Return the text without what PostgreSQL cannot hold: NULs, and halves of surrogate pairs."""
    if not isinstance(text, str):
        raise InputError(f"{text!r} is not text. Give a string, or leave it out.")
    return text.replace("\0", "").encode(errors="ignore").decode()
