"""Define the JSON API's look-ups. Their docstrings are published as its OpenAPI descriptions."""

import io
from typing import Any

from fastapi import APIRouter, Response

from wordstill import ingest, query
from wordstill.db.console.output import write_csv
from wordstill.query.explorer import shapes
from wordstill.query.explorer.parameters import (
    Db,
    FarOffset,
    Limit,
    Lines,
    Name,
    Offset,
    SentenceId,
    Window,
    Word,
)
from wordstill.query.lookups.concordances import DEFAULT_WINDOW, Measure, Position

MOST_LINES_DOWNLOADED = 50_000

_FAILURES = {
    400: "A wrong request",
    404: "No such word, space or corpus",
    422: "A parameter out of bounds",
    503: "No answer from the store",
}


def new_router() -> APIRouter:
    """Return an empty group of the API's routes."""
    return APIRouter(
        prefix="/api",
        responses={
            status: {"model": shapes.Failure, "description": text} for status, text in _FAILURES.items()
        },
        generate_unique_id_function=lambda route: route.name,
    )


router = new_router()


@router.get("/corpora", response_model=list[shapes.Corpus])
def corpora(db: Db, limit: Limit = 200, offset: FarOffset = 0) -> Any:
    """List the corpora, with their sizes."""
    return db.ask(ingest.list_corpora)[offset : offset + limit]


@router.get("/spaces", response_model=list[shapes.Space])
def spaces(db: Db, space: Name = None, limit: Limit = 200, offset: FarOffset = 0) -> Any:
    """List the spaces with their recipes, or just the one named."""
    return db.ask(query.spaces, space)[offset : offset + limit]


@router.get("/evaluations", response_model=list[shapes.Evaluation])
def evaluations(
    db: Db, space: Name = None, task: Name = None, limit: Limit = 200, offset: FarOffset = 0
) -> Any:
    """List the latest stored evaluation results."""
    return db.ask(query.evaluations, space, task=task, n=limit, offset=offset)


@router.get("/complete", response_model=list[str])
def complete(db: Db, prefix: Word, space: Name = None, limit: Limit = 10) -> Any:
    """List the most frequent words of a space that start with a prefix."""
    return db.ask(query.complete, prefix, limit, space=space)


@router.get("/neighbours", response_model=list[shapes.Neighbour])
def neighbours(db: Db, word: Word, space: Name = None, limit: Limit = 10, offset: Offset = 0) -> Any:
    """List a word's nearest words, ranked."""
    return db.ask(query.thesaurus, word, offset + limit, space=space)[offset:]


@router.get("/expansions", response_model=list[shapes.Expansion])
def expansions(db: Db, text: Word, space: Name = None) -> Any:
    """List what a search for each term of a text should find, with weights."""
    return db.ask(query.expansions, text, space=space)


@router.get("/finds", response_model=list[shapes.Find])
def finds(db: Db, text: Word, space: Name = None, limit: Limit = 2) -> Any:
    """List sentences that only the expansions of a text find, up to `limit` for each."""
    return db.ask(query.found_by_expansions, text, limit, space=space)


@router.get("/evidence", response_model=list[shapes.Evidence])
def evidence(db: Db, word: Word, neighbour: Word, space: Name = None, limit: Limit = 5) -> Any:
    """List the pairs of sentences in which two words are most similar."""
    return db.ask(query.evidence, word, neighbour, limit, space=space)


@router.get("/sources", response_model=list[shapes.Source])
def sources(db: Db, word: Word, space: Name = None, limit: Limit = 50, offset: FarOffset = 0) -> Any:
    """List the sentences that a word's vector came from."""
    return db.ask(query.sources, word, limit, space=space, offset=offset)


@router.get("/mentions", response_model=list[shapes.Mention])
def mentions(db: Db, word: Word, corpus: Name = None, limit: Limit = 10) -> Any:
    """List a sample of the corpus's sentences that contain a word."""
    return db.ask(query.mentions, word, limit, corpus=corpus)


@router.get("/document", response_model=shapes.Document)
def document(db: Db, sentence_id: SentenceId, limit: Limit = 100, offset: FarOffset | None = None) -> Any:
    """Return the document that a sentence is from. With no offset, give the page that has the sentence."""
    return db.ask(query.document, sentence_id, limit, offset=offset)


@router.get("/concordance", response_model=list[shapes.Line])
def concordance(db: Db, lines: Lines, limit: Limit = 20, offset: FarOffset = 0) -> Any:
    """List a word's mentions, each with the text before it and after it."""
    return db.ask(query.concordance, n=limit, offset=offset, **lines)


@router.get("/concordance.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def download_concordance(db: Db, lines: Lines) -> Response:
    """Give all the lines of a concordance as CSV or, if there are over 50,000, a random sample of so many."""
    lines["sample"] = MOST_LINES_DOWNLOADED
    found = db.ask(query.concordance, n=MOST_LINES_DOWNLOADED, **lines)
    return csv_download("concordance.csv", found, ["before", "keyword", "after", "source", "sentence_id"])


def csv_download(name: str, rows: list[dict[str, Any]], columns: list[str]) -> Response:
    """Return rows as a file that a spreadsheet opens."""
    write_csv(text := io.StringIO(), rows, columns)
    saved = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text.getvalue().encode("utf-8-sig"), headers=saved, media_type="text/csv")


@router.get("/collocates", response_model=list[shapes.Collocate], response_model_exclude_unset=True)
def collocates(
    db: Db,
    word: Word,
    corpus: Name = None,
    limit: Limit = 20,
    offset: Offset = 0,
    position: Position | None = None,
    measure: Measure | None = None,
    window: Window | None = None,
    space: Name = None,
) -> Any:
    """List the words most strongly associated with a word: by PMI, or else by `position` and `measure`."""
    chosen: dict[str, Any] = {"position": position, "measure": measure, "window": window, "space": space}
    return db.ask(query.collocates, word, offset + limit, corpus=corpus, **chosen)[offset:]


@router.get("/contrast", response_model=list[shapes.Contrast])
def contrast(
    db: Db,
    first: Word,
    second: Word,
    corpus: Name = None,
    space: Name = None,
    limit: Limit = 10,
    position: Position = "sentence",
    window: Window = DEFAULT_WINDOW,
) -> Any:
    """List the collocates that tell two words apart: up to `limit` of the first, and then of the second."""
    return db.ask(
        query.contrast, first, second, limit, position=position, window=window, corpus=corpus, space=space
    )


@router.get("/senses", response_model=list[shapes.Sense])
def senses(db: Db, word: Word, space: Name = None, limit: Limit = 5) -> Any:
    """List a word's senses, each with some neighbours and typical sentences."""
    return db.ask(query.senses, word, limit, space=space)


@router.get("/map", response_model=list[shapes.Point])
def neighbourhood(db: Db, word: Word, space: Name = None, limit: Limit = 20) -> Any:
    """Return two-dimensional coordinates for a word and then its neighbours."""
    return db.ask(query.neighbourhood, word, limit, space=space)


@router.get("/compare", response_model=list[shapes.Comparison])
def compare(db: Db, word: Word, first: Word, second: Word, limit: Limit = 10) -> Any:
    """List a word's neighbours in two spaces."""
    return db.ask(query.compare, word, first, second, limit)
