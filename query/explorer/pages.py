"""Render the explorer's HTML pages, which `views.py` and `word_views.py` define with `page`.

A page's URL holds all of its state. Only verdicts need JavaScript.
"""

import inspect
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from wordstill.db.connection import Row, column
from wordstill.db.errors import WordstillError
from wordstill.db.relations import PROPERTIES
from wordstill.db.spaces import all_spaces
from wordstill.db.store import Store
from wordstill.query.explorer.parameters import LARGEST_PAGE, Name
from wordstill.query.explorer.review_api import why_no_writes
from wordstill.query.lookups.concordances import COLLOCATE_SAMPLE, DEFAULT_WINDOW

View = Callable[..., Row]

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


def space_menu(store: Store, space: str | None) -> Row:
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


def _frame(request: Request, space: str | None) -> dict[str, Any]:
    """Gather what every page has round it."""
    frame: dict[str, Any] = request.app.state.readers.ask(
        lambda store: space_menu(store, space) | {"why_no_writes": why_no_writes(store, request)}
    )
    return frame


def page(path: str, template: str) -> Callable[[View], View]:
    """Serve a view, which takes the store and the address's parameters, as a page.

    The template gets those parameters and what the view returns, which may replace `space`, and may also name
    another `template` or a `status`.
    """

    def add(view: View) -> View:
        def show(request: Request, **given: Any) -> Response:
            shown = given | request.app.state.readers.ask(view, **given)
            shown |= _frame(request, shown["space"])
            return _render(request, shown.pop("template", template), shown.pop("status", 200), shown)

        request = inspect.signature(show).parameters["request"]
        _, *parameters = inspect.signature(view).parameters.values()
        show.__signature__ = inspect.Signature([request, *parameters])  # type: ignore[attr-defined]
        router.get(path)(show)
        return view

    return add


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


@router.get("/api")
def routes(request: Request, space: Name = None) -> Response:
    """Show the routes of the JSON API."""
    return _render(
        request, "api.html", 200, _frame(request, space) | {"paths": request.app.openapi()["paths"]}
    )
