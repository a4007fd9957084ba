"""Gather what each page shows."""

from contextlib import suppress

import numpy as np

from wordstill import ingest, query
from wordstill.db.connection import Row, column
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import NotFound
from wordstill.db.spaces import all_spaces, find_space, words_in
from wordstill.db.store import Store
from wordstill.query.lookups.forms import forms_of, terms_of
from wordstill.query.lookups.headwords import NoEntry, headword, reading
from wordstill.query.lookups.in_corpus import collocates_of
from wordstill.query.lookups.results import headline_results
from wordstill.query.lookups.samples import sample_mentions
from wordstill.query.lookups.suggestions import near_words
from wordstill.query.lookups.tracing import closest_pairs
from wordstill.query.plots.maps import place_labels

MOST_MAPPED, SOURCES_SHOWN, COLLOCATES_SHOWN = 30, 20, 15
MAP_SIZE = (440, 360)


def frame(store: Store, space: str | None) -> Row:
    """Gather the spaces for the search box. Those that are only inputs to another come last."""
    spaces = all_spaces(store.connection)
    inputs = set(column(store.connection, "SELECT parent FROM wordstill.lineage"))
    steps = [one.name for one in spaces if one.name in inputs and not one.thesaurus_depth]
    default = next((one.name for one in spaces if one.is_default), None)
    return {
        "results": [one.name for one in spaces if one.name not in steps],
        "steps": steps,
        "space": space or default,
    }


def home(store: Store, space: str | None) -> Row:
    """Gather the home page: a space's most frequent words, or the corpora if there is no space."""
    if not all_spaces(store.connection):
        return {"found": None, "corpora": ingest.list_corpora(store)}
    found = find_space(store.connection, space)
    return {"found": found, "frequent": words_in(store.connection, found.name, 60)}


def word(store: Store, given: str, space: str | None, k: int) -> Row:
    """Gather a word's page. If the space lacks the word, `missing` says so."""
    connection = store.connection
    with reading(connection, space) as found:
        try:
            own = headword(connection, found, given)
        except NotFound as error:
            near = near_words(connection, found, given)
            starting = query.complete(store, given, 5, space=found.name)
            return _missing(error) | {"word": given, "near": list(dict.fromkeys(near + starting))}
        entry = query.thesaurus(store, own, k, space=found.name)
        pairs = {
            row["neighbour"]: row
            for row in closest_pairs(connection, found, own, [row["neighbour"] for row in entry], 1)
        }
        shown: Row = {
            "word": own,
            "found": found,
            "k": k,
            "entry": [row | {"pair": pairs.get(row["neighbour"])} for row in entry],
            "sources": query.sources(store, own, SOURCES_SHOWN + 1, space=found.name),
            "map": _map(store, own, found.name, min(k, MOST_MAPPED)) if found.dimensions and entry else None,
        }
        with suppress(NotFound):
            shown["senses"] = query.senses(store, own, space=found.name)
        if found.corpus:
            corpus = find_corpus(connection, found.corpus)
            shown["forms"] = forms_of(connection, found, [own]).get(own)
            # There is none for a word placed by a prompt, or one whose sentences were erased.
            for term in terms_of(connection, found, corpus, [own]):
                shown["collocates"] = collocates_of(connection, corpus, term, COLLOCATES_SHOWN)
                if not any(row["sentence_id"] for row in shown["sources"]):
                    shown["samples"] = sample_mentions(connection, corpus, term, 5)
    return shown


def evidence(store: Store, given: str, neighbour: str, space: str | None) -> Row:
    """Gather the sentences that bring two words closest."""
    with reading(store.connection, space) as found:
        first, second = (headword(store.connection, found, each) for each in (given, neighbour))
        return {
            "word": first,
            "neighbour": second,
            "found": found,
            "score": query.similarity(store, first, second, space=found.name) if found.dimensions else None,
            "pairs": closest_pairs(store.connection, found, first, [second], 10),
        }


def comparison(store: Store, given: str, names: list[str], k: int) -> list[Row]:
    """Gather a word's entry in two spaces. If one lacks the word it says so, and the other still answers."""
    sides: list[Row] = []
    for name in names:
        try:
            sides.append({"space": name, "entry": query.neighbours(store, given, k, space=name)})
        except NotFound as error:
            sides.append({"space": name, "entry": []} | _missing(error))
    for side, other in zip(sides, reversed(sides), strict=True):
        side["other_ranks"] = {row["neighbour"]: row["rank"] for row in other["entry"]}
    return sides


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


def _missing(error: NotFound) -> Row:
    """Say why a word has no entry, and give any sentences apart, so that a page can link them."""
    if isinstance(error, NoEntry):
        return {"missing": error.without_sentences, "samples": error.mentions}
    return {"missing": str(error)}


def _map(store: Store, own: str, space: str, k: int) -> Row:
    near = query.neighbourhood(store, own, k, space=space)
    labels = [row["word"] if len(row["word"]) <= 22 else row["word"][:21] + "…" for row in near]
    sizes = [(8.0 * len(label) + 10, 24.0) for label in labels]
    places = place_labels(np.array([[row["x"], row["y"]] for row in near]), sizes, MAP_SIZE)
    points = [
        row | {"label": label, "x": x, "y": y}
        for row, label, (x, y) in zip(near, labels, places.round(1).tolist(), strict=True)
    ]
    return {"size": MAP_SIZE, "points": points}
