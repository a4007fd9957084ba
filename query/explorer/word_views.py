"""Define the pages about one or two words."""

from contextlib import suppress
from typing import get_args

import numpy as np

from wordstill import query
from wordstill.db import sqlfile
from wordstill.db.connection import Row, rows
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import ModelError, NotFound
from wordstill.db.spaces import Space, all_spaces, space_or_none, spellings_in
from wordstill.db.store import Store
from wordstill.ingest.terms.parts_of_speech import parts_of_speech
from wordstill.ingest.text.sentences import normalise
from wordstill.ingest.text.tokens import tokeniser
from wordstill.query.explorer.api import MOST_LINES_DOWNLOADED
from wordstill.query.explorer.pages import page, space_menu
from wordstill.query.explorer.parameters import FarOffset, Limit, Lines, Name, Word
from wordstill.query.lookups.concordances import Measure, Position, corpus_to_read
from wordstill.query.lookups.forms import forms_of, terms_of
from wordstill.query.lookups.headwords import NoEntry, accepted_word, headword, reading, without_outer_marks
from wordstill.query.lookups.in_space import by_relation
from wordstill.query.lookups.reasons import reasons_for
from wordstill.query.lookups.suggestions import near_words
from wordstill.query.lookups.tracing import closest_pairs
from wordstill.query.plots.maps import map_of, place_labels

MOST_MAPPED, SOURCES_SHOWN, COLLOCATES_SHOWN, LINES_SHOWN, SENSE_WORDS_SHOWN = 30, 5, 12, 10, 10
MAP_SIZE = (440, 360)
LINES_PER_PAGE = 50

_CONCEPTS = "SELECT concept_id, label FROM wordstill.concepts WHERE space = %s AND "
_WITH_WORD, _WITH_LABEL = _CONCEPTS + "%s = ANY (headwords)", _CONCEPTS + "lower(label) = lower(%s)"


@page("/word", "word.html")
def word_page(
    store: Store,
    word: Word,
    space: Name = None,
    k: Limit = 20,
    measure: Measure = "logdice",
    sentences: bool = False,
) -> Row:
    """Gather what is known of a word. `missing` says why it has no entry."""
    connection = store.connection
    if space is None and not all_spaces(connection):
        with suppress(NotFound):
            own = without_outer_marks(find_corpus(connection), word)
            missing = "The store has no thesaurus yet. This builds one:\n  distil run"
            return {"word": own, "missing": missing} | _usage(store, own, None, measure)
    with reading(connection, space) as found:
        try:
            own = accepted_word(connection, found, word) or headword(connection, found, word)
        except NotFound as error:
            shown: Row = {
                "concepts": rows(connection, _WITH_LABEL, [found.name, word])
            }  # It may be imported.
            if isinstance(error, NoEntry):
                shown |= _usage(store, error.word, found.name, measure)
                return shown | {"word": error.word, "missing": error.without_sentences}
            near = near_words(connection, found, word) + query.complete(store, word, 5, space=found.name)
            return shown | {"template": "unknown.html", "status": 404, "missing": str(error), "near": near}
        shown = {"word": own, "found": found} | _entry(store, found, own, k, sentences)
        shown["concepts"] = rows(connection, _WITH_WORD, [found.name, own])
        if found.corpus:
            corpus = find_corpus(connection, found.corpus)
            with suppress(ModelError):  # No tagger is installed.
                tags = parts_of_speech(connection, corpus, terms_of(connection, found, corpus, [own]))
                shown["part_of_speech"] = tags.get(own)
            with suppress(NotFound):  # A word may have been placed by a prompt, or its sentences erased.
                shown |= _usage(store, own, found.name, measure)
    return shown


def _entry(store: Store, space: Space, own: str, k: int, with_sentences: bool) -> Row:
    """Gather what a space knows of a word."""
    entry = query.thesaurus(store, own, k, space=space.name)
    known = [row for row in entry if row["score"] is not None]
    explained = [row["neighbour"] for row in known if with_sentences]
    pairs = {row["neighbour"]: row for row in closest_pairs(space, own, explained, 1)}
    is_held = spellings_in(store.connection, space, [own])[0]  # Otherwise only a verdict names it.
    sources = query.sources(store, own, SOURCES_SHOWN, space=space.name) if is_held else []
    return {
        "groups": list(by_relation(entry)),
        "pairs": pairs,
        "has_more": len(entry) == k,
        "forms": forms_of(store.connection, space, [own]).get(own) if space.corpus else None,
        "senses": query.senses(store, own, SENSE_WORDS_SHOWN, space=space.name) if is_held else [],
        "sources": [row for row in sources if row["strategy"] != "corpus"],
        "map": _map(space, own, known[:MOST_MAPPED]) if space.dimensions and known else None,
    }


def _usage(store: Store, own: str, space: str | None, measure: Measure) -> Row:
    """Gather what a corpus shows of a word."""
    return {
        "lines": query.concordance(store, own, LINES_SHOWN, space=space),
        "collocates": {
            position: query.collocates(
                store, own, COLLOCATES_SHOWN, position=position, measure=measure, space=space
            )
            for position in get_args(Position)
        },
    }


def _space_to_read(store: Store, space: str | None) -> str | None:
    """Return the space named, or else the default one if it has a corpus, so that lines match entries."""
    default = space_or_none(store.connection, None)
    return space or (default.name if default and default.corpus else None)


@page("/concordance", "concordance.html")
def concordance(store: Store, asked: Lines, offset: FarOffset = 0) -> Row:
    """Gather a page of a word's mentions."""
    if not asked["corpus"]:
        asked["space"] = _space_to_read(store, asked["space"])
    shown = {"word": asked["word"], "space": asked["space"], "step": LINES_PER_PAGE}
    try:
        return shown | {"lines": _lines(store, asked, offset), "most_downloaded": MOST_LINES_DOWNLOADED}
    except NotFound as error:  # The form stays, so that a typing slip can be mended.
        return shown | {"lines": [], "problem": error.message, "status": 404}


def _lines(store: Store, asked: Row, offset: int) -> list[Row]:
    """Return a page of lines. Each has in `other` the span of the filter's nearest mention on its side."""
    lines = query.concordance(store, n=LINES_PER_PAGE, offset=offset, **asked)
    if not asked["containing"]:
        return lines
    corpus = corpus_to_read(store.connection, asked["corpus"], asked["space"])
    values = asked | {
        "word": normalise(asked["containing"]),
        "sentences": [row["sentence_id"] for row in lines],
    }
    located = sqlfile.load(__file__, "locate_term").run(store.connection, values)
    for row in lines:
        start, end = len(row["before"]), len(row["before"] + row["keyword"])
        tokens = tokeniser(corpus.language, corpus.rules).spans(row["before"] + row["keyword"] + row["after"])
        own = [one for one in located if one["sentence_id"] == row["sentence_id"]]
        spans = [(tokens[one["first_token"] - 1][0], tokens[one["last_token"] - 1][1]) for one in own]
        before = [
            (start - span[1], span) for span in spans if span[1] <= start and asked["position"] != "after"
        ]
        after = [(span[0] - end, span) for span in spans if span[0] >= end and asked["position"] != "before"]
        row["other"] = min(before + after, default=(0, None))[1]
    return lines


@page("/contrast", "contrast.html")
def side_by_side(
    store: Store, word: Word, other: Word, space: Name = None, position: Position = "sentence"
) -> Row:
    """Gather each of two words with its entry, some lines, and the collocates that prefer it."""
    space = _space_to_read(store, space)
    found = query.contrast(store, word, other, 20, position=position, space=space)
    sides = []
    for own, sign in [(word, 1), (other, -1)]:
        collocates = [row for row in found if row["difference"] * sign > 0]
        sides.append(
            {"word": own, "collocates": collocates, "lines": query.concordance(store, own, 5, space=space)}
        )
        with suppress(NotFound):
            sides[-1]["entry"] = [row["neighbour"] for row in query.thesaurus(store, own, space=space)]
    return {"space": space, "sides": sides}


@page("/evidence", "evidence.html")
def evidence(store: Store, word: Word, neighbour: Word, space: Name = None, k: Limit = 10) -> Row:
    """Gather two words' relation with its reason, and the sentences that bring them closest."""
    with reading(store.connection, space) as found:
        first, second = (headword(store.connection, found, each) for each in (word, neighbour))
        pair = {"space": found.name, "space_id": found.id, "word": first, "neighbour": second}
        return {
            "word": first,
            "neighbour": second,
            "found": found,
            "has_inputs": bool(found.inputs),  # A template must not read the store.
            "score": query.similarity(store, first, second, space=found.name) if found.dimensions else None,
            "judged": next(iter(sqlfile.load(__file__, "relation_of_pair").run(store.connection, pair)), {}),
            "why": reasons_for(found, first).get(second),
            "pairs": closest_pairs(found, first, [second], k),
        }


@page("/compare", "compare.html")
def comparison(store: Store, word: Word = "", first: Name = None, second: Name = None, k: Limit = 20) -> Row:
    """Gather a word's entry in two spaces or, with no word, the words whose meanings differ most.

    If one space lacks the word it says so, and the other still answers.
    """
    menu, is_pair_named = space_menu(store, first), second not in (None, first)
    first = first or menu["space"]
    second = second or next((name for name in menu["results"] + menu["steps"] if name != first), None)
    sides: list[Row] = []
    for name in (first, second) if word and first and second else ():
        try:
            sides.append({"space": name, "entry": query.neighbours(store, word, k, space=name)})
        except NotFound as error:
            missing = error.without_sentences if isinstance(error, NoEntry) else str(error)
            sides.append({"space": name, "entry": [], "missing": missing})
    for side, other in zip(sides, reversed(sides), strict=True):
        side["other_ranks"] = {row["neighbour"]: row["rank"] for row in other["entry"]}
    shown = {"space": first, "second": second, "sides": sides}
    if word and second and second != first:
        with suppress(NotFound):  # They need not be aligned.
            shown["counterparts"] = query.counterparts(store, word, 5, space=first, other=second)
    elif not word and is_pair_named and first and second:
        try:
            shown["changes"] = query.most_changed(store, first, second, n=k)
        except NotFound as error:
            shown["problem"] = str(error)
    return shown


def _map(space: Space, own: str, entry: list[Row]) -> Row:
    near = map_of(space, own, entry)
    labels = [row["word"] if len(row["word"]) <= 22 else row["word"][:21] + "…" for row in near]
    sizes = [(8.0 * len(label) + 10, 24.0) for label in labels]
    places = place_labels(np.array([[row["x"], row["y"]] for row in near]), sizes, MAP_SIZE)
    points = [
        row | {"label": label, "x": x, "y": y}
        for row, label, (x, y) in zip(near, labels, places.round(1).tolist(), strict=True)
    ]
    return {"size": MAP_SIZE, "points": points}
