"""Define the explorer's HTML pages.

A page's URL holds all of its state. Every page but the verdicts works without JavaScript.
"""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from wordstill import query
from wordstill.query.explorer import views
from wordstill.query.explorer.parameters import LARGEST_PAGE, Db, FarOffset, Limit, Name, SentenceId, Word

SENTENCES_PER_PAGE = 100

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
_templates.globals |= {"link": _link, "largest_page": LARGEST_PAGE, "sources_shown": views.SOURCES_SHOWN}
_templates.filters["grouped"] = lambda number: "" if number is None else f"{number:,}"


def render(request: Request, template: str, status: int = 200, **shown: Any) -> Response:
    """Render a template as an HTML response."""
    root = "../" * (request.url.path.count("/") - 1)
    return HTMLResponse(_templates.get_template(template).render(root=root, **shown), status)


@router.get("/")
def home(request: Request, db: Db, space: Name = None) -> Response:
    """Show the home page."""
    return render(request, "home.html", **db.ask(views.frame, space), **db.ask(views.home, space))


@router.get("/word")
def word(request: Request, db: Db, word: Word, space: Name = None, k: Limit = 20) -> Response:
    """Show a word and its neighbours, or a page that says that it is unknown."""
    shown = db.ask(views.frame, space) | db.ask(views.word, word, space, k)
    if "missing" in shown:
        return render(request, "unknown.html", 404, **shown)
    return render(request, "word.html", **shown)


@router.get("/evidence")
def evidence(request: Request, db: Db, word: Word, neighbour: Word, space: Name = None) -> Response:
    """Show the sentences in which two words are most similar."""
    shown = db.ask(views.evidence, word, neighbour, space)
    return render(request, "evidence.html", **db.ask(views.frame, space), **shown)


@router.get("/sources")
def sources(request: Request, db: Db, word: Word, space: Name = None, offset: FarOffset = 0) -> Response:
    """Show a page of the sentences that a word's vector came from."""
    listed = db.ask(query.sources, word, SENTENCES_PER_PAGE + 1, space=space, offset=offset)
    paging = {"offset": offset, "step": SENTENCES_PER_PAGE}
    return render(request, "sources.html", **db.ask(views.frame, space), word=word, sources=listed, **paging)


@router.get("/document")
def document(
    request: Request, db: Db, sentence_id: SentenceId, space: Name = None, offset: FarOffset | None = None
) -> Response:
    """Show a page of the document that a sentence is from."""
    found = db.ask(query.document, sentence_id, SENTENCES_PER_PAGE, offset=offset)
    shown: dict[str, Any] = {"document": found, "cited": sentence_id, "step": SENTENCES_PER_PAGE}
    return render(request, "document.html", **db.ask(views.frame, space), **shown)


@router.get("/compare")
def compare(
    request: Request, db: Db, word: Word = "", first: Name = None, second: Name = None, k: Limit = 20
) -> Response:
    """Show a word's neighbours in two spaces, side by side."""
    frame = db.ask(views.frame, first)
    first = frame["space"]
    second = second or next((name for name in frame["results"] + frame["steps"] if name != first), None)
    sides = db.ask(views.comparison, word, [first, second], k) if word and first and second else []
    return render(request, "compare.html", **frame, word=word, second=second, sides=sides)


@router.get("/store")
def contents(request: Request, db: Db, space: Name = None) -> Response:
    """Show what the store contains."""
    return render(request, "store.html", **db.ask(views.frame, space), **db.ask(views.contents))


@router.get("/space")
def space_details(request: Request, db: Db, space: Name = None) -> Response:
    """Show the details of one space."""
    return render(request, "space.html", **db.ask(views.frame, space), **db.ask(views.space_details, space))


@router.get("/verdicts")
def verdicts(request: Request, db: Db, space: Name = None) -> Response:
    """Show the synonym verdicts that the user's browser has kept."""
    return render(request, "verdicts.html", **db.ask(views.frame, space))


@router.get("/api")
def routes(request: Request, db: Db, space: Name = None) -> Response:
    """Show the routes of the JSON API."""
    return render(request, "api.html", **db.ask(views.frame, space), paths=request.app.openapi()["paths"])
