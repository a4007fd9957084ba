"""Define the explorer's HTML pages.

A page's URL holds all of its state. Only verdicts need JavaScript.
"""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from wordstill import query
from wordstill.db.errors import NotFound, WordstillError
from wordstill.db.relations import PROPERTIES
from wordstill.query.explorer import views, word_views
from wordstill.query.explorer.api import MOST_LINES_DOWNLOADED
from wordstill.query.explorer.parameters import (
    LARGEST_PAGE,
    Db,
    FarOffset,
    Limit,
    Lines,
    Name,
    SentenceId,
    Word,
)
from wordstill.query.explorer.review_api import why_no_writes
from wordstill.query.lookups.concordances import COLLOCATE_SAMPLE, DEFAULT_WINDOW, Measure, Position
from wordstill.query.review.verdicts import MEANINGS

SENTENCES_PER_PAGE = 100
LINES_PER_PAGE = 50

router = APIRouter(include_in_schema=False)


def _link(page: str, **parameters: Any) -> str:
    """Return a page's relative URL, so that the explorer also works under a proxy's path prefix."""
    return f"{page}?{urlencode({key: value for key, value in parameters.items() if value is not None})}"


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"link": _link, "largest_page": LARGEST_PAGE, "relations": PROPERTIES}
_templates.globals |= {"window": DEFAULT_WINDOW, "collocate_sample": COLLOCATE_SAMPLE}
_templates.filters["quoted"] = shlex.quote
_templates.filters["grouped"] = lambda number: "" if number is None else f"{number:,}"


def _render(request: Request, template: str, status: int, shown: dict[str, Any]) -> Response:
    root, db_option = "../" * (request.scope["path"].count("/") - 1), request.app.state.db_option
    return HTMLResponse(
        _templates.get_template(template).render(root=root, db_option=db_option, **shown), status
    )


def _frame(request: Request, space: str | None) -> dict[str, Any]:
    """Gather what every page has round it."""
    frame: dict[str, Any] = request.app.state.readers.ask(
        lambda store: views.frame(store, space) | {"why_no_writes": why_no_writes(store, request)}
    )
    return frame


def _page(request: Request, template: str, space: str | None, status: int = 200, **shown: Any) -> Response:
    return _render(request, template, status, _frame(request, space) | shown)


def render_error(request: Request, status: int, message: str) -> Response:
    """Show an error. Unless the store is at fault, the page has the usual choice of spaces."""
    frame = {}
    if status < 500:
        with suppress(WordstillError):
            frame = _frame(request, request.query_params.get("space"))
    return _render(request, "error.html", status, frame | {"message": message})


def render_refusal(request: Request, parameters: list[tuple[str, str]], *, is_wrong: bool) -> Response:
    """Ask for the token, in a form that leads on to the page that was wanted."""
    return _render(request, "refusal.html", 401, {"parameters": parameters, "is_wrong": is_wrong})


@router.get("/")
def home(request: Request, db: Db, space: Name = None) -> Response:
    """Show the home page."""
    return _page(request, "home.html", space, **db.ask(views.home, space))


@router.get("/word")
def word(
    request: Request,
    db: Db,
    word: Word,
    space: Name = None,
    k: Limit = 20,
    measure: Measure = "logdice",
    sentences: bool = False,
) -> Response:
    """Show a word's page, or one that says that it is unknown."""
    shown = db.ask(word_views.word, word, space, k, measure, sentences)
    if "near" in shown:
        return _page(request, "unknown.html", space, 404, **shown)
    asked = {"word": shown["word"], "space": space, "k": k, "measure": measure, "sentences": sentences}
    return _page(request, "word.html", space, asked=asked, k=k, measure=measure, typed=word, **shown)


@router.get("/concordance")
def concordance(request: Request, db: Db, lines: Lines, offset: FarOffset = 0) -> Response:
    """Show a page of a word's mentions, aligned."""
    shown: dict[str, Any] = {
        "offset": offset,
        "step": LINES_PER_PAGE,
        "most_downloaded": MOST_LINES_DOWNLOADED,
    }
    if not lines["corpus"]:
        lines["space"] = db.ask(word_views.space_to_read, lines["space"])
    try:
        shown["lines"] = db.ask(word_views.concordance, lines, LINES_PER_PAGE, offset)
    except NotFound as error:  # The form stays, so that a typing slip can be mended.
        shown |= {"lines": [], "problem": error.message, "status": 404}
    return _page(request, "concordance.html", lines["space"], word=lines["word"], asked=lines, **shown)


@router.get("/contrast")
def contrast(
    request: Request, db: Db, word: Word, other: Word, space: Name = None, position: Position = "sentence"
) -> Response:
    """Show two words side by side."""
    space = db.ask(word_views.space_to_read, space)
    sides = db.ask(word_views.side_by_side, word, other, space, position)
    return _page(request, "contrast.html", space, word=word, other=other, position=position, sides=sides)


@router.get("/search")
def search(request: Request, db: Db, text: Word = "", space: Name = None) -> Response:
    """Show how a search is expanded, and what that finds."""
    terms = db.ask(views.search, text, space) if text.strip() else None
    return _page(request, "search.html", space, text=text, terms=terms)


@router.get("/evidence")
def evidence(request: Request, db: Db, word: Word, neighbour: Word, space: Name = None) -> Response:
    """Show the sentences in which two words are most similar."""
    return _page(request, "evidence.html", space, **db.ask(word_views.evidence, word, neighbour, space))


@router.get("/sources")
def sources(request: Request, db: Db, word: Word, space: Name = None, offset: FarOffset = 0) -> Response:
    """Show a page of the sentences that a word's vector came from."""
    listed = db.ask(query.sources, word, SENTENCES_PER_PAGE + 1, space=space, offset=offset)
    return _page(
        request, "sources.html", space, word=word, sources=listed, offset=offset, step=SENTENCES_PER_PAGE
    )


@router.get("/document")
def document(
    request: Request, db: Db, sentence_id: SentenceId, space: Name = None, offset: FarOffset | None = None
) -> Response:
    """Show a page of the document that a sentence is from."""
    found = db.ask(query.document, sentence_id, SENTENCES_PER_PAGE, offset=offset)
    shown: dict[str, Any] = {"document": found, "paragraphs": views.paragraphs(found["sentences"])}
    return _page(request, "document.html", space, cited=sentence_id, step=SENTENCES_PER_PAGE, **shown)


@router.get("/compare")
def compare(
    request: Request, db: Db, word: Word = "", first: Name = None, second: Name = None, k: Limit = 20
) -> Response:
    """Show a word's neighbours in two spaces, side by side."""
    frame = _frame(request, first)
    first = first or frame["space"]
    second = second or next((name for name in frame["results"] + frame["steps"] if name != first), None)
    sides = db.ask(word_views.comparison, word, [first, second], k) if word and first and second else []
    return _render(request, "compare.html", 200, frame | {"word": word, "second": second, "sides": sides})


@router.get("/store")
def contents(request: Request, db: Db, space: Name = None) -> Response:
    """Show what the store contains."""
    return _page(request, "store.html", space, **db.ask(views.contents))


@router.get("/space")
def space_details(request: Request, db: Db, space: Name = None) -> Response:
    """Show the details of one space."""
    return _page(request, "space.html", space, **db.ask(views.space_details, space))


@router.get("/review")
def review(request: Request, db: Db, space: Name = None) -> Response:
    """Show the page on which proposed pairs are reviewed."""
    return _page(request, "review.html", space, meanings=MEANINGS, **db.ask(views.review, space))


@router.get("/verdicts")
def verdicts(request: Request, db: Db, space: Name = None) -> Response:
    """Show all the verdicts, with ways to load and download them."""
    if space is not None:
        db.ask(query.spaces, space)  # An unknown name is an error.
    return _page(request, "verdicts.html", space)


@router.get("/api")
def routes(request: Request, space: Name = None) -> Response:
    """Show the routes of the JSON API."""
    return _page(request, "api.html", space, paths=request.app.openapi()["paths"])
