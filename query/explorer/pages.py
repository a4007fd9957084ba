"""Render the explorer's HTML pages, which `views.py` and `word_views.py` define with `page`.

A page's URL holds all of its state. Only verdicts need JavaScript.
"""

import inspect
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from wordstill.db.connection import Row, column
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE
from wordstill.db.spaces import all_spaces
from wordstill.db.store import Store
from wordstill.query.explorer.parameters import LARGEST_PAGE, Db, taking
from wordstill.query.explorer.review_api import why_no_writes
from wordstill.query.lookups.concordances import COLLOCATE_SAMPLE, DEFAULT_WINDOW
from wordstill.query.review.verdicts import MEANINGS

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
_templates.globals |= {"link": _link, "largest_page": LARGEST_PAGE, "min_confidence": DEFAULT_MIN_CONFIDENCE}
_templates.globals |= {"window": DEFAULT_WINDOW, "collocate_sample": COLLOCATE_SAMPLE, "meanings": MEANINGS}
_templates.filters["quoted"] = shlex.quote
_templates.filters["grouped"] = lambda number: "" if number is None else f"{number:,}"


def render(request: Request, template: str, status: int = 200, **shown: Any) -> Response:
    """Return a page that has a template within the frame of `base.html`."""
    root = "../" * (request.scope["path"].count("/") - 1)
    shown |= {"template": template, "root": root, "app": request.app}
    return HTMLResponse(_templates.get_template("base.html").render(shown), status)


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


def page(path: str, template: str) -> Callable[[View], View]:
    """Serve a view, which takes the store and the address's parameters, as a page.

    The template gets those parameters and what the view returns, which may replace `space`, and may also name
    another `template` or a `status`. `typed` keeps the parameters as they were given.
    """

    def add(view: View) -> View:
        def show(request: Request, db: Db, **given: Any) -> Response:
            shown: Row = {"template": template, "typed": given} | given | db.ask(view, **given)
            shown["why_no_writes"] = db.ask(why_no_writes, request)
            return render(request, **shown | db.ask(space_menu, shown["space"]))

        _, *parameters = inspect.signature(view).parameters.values()
        router.get(path)(taking(parameters, show))
        return view

    return add
