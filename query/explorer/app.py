"""Build the explorer's application from its pages, its API and the checks on every request."""

import shlex
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from wordstill.db.errors import InputError, NotFound, WordstillError
from wordstill.db.server.location import Location, describe, resolve
from wordstill.query.explorer import api, concept_views, pages, review_api, tokens, views, word_views  # noqa: F401
from wordstill.query.explorer.readers import Readers
from wordstill.query.lookups.headwords import NoEntry

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
MOST_BODY_BYTES = 5_000_000

_HEADERS = {
    # No inline script can run, even if some text were to slip through unescaped.
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def create_app(
    db: Location = None,
    hosts: Collection[str] | None = LOOPBACK_NAMES,
    *,
    token: str | None = None,
    why_no_writes: str | None = None,
) -> FastAPI:
    """Return the explorer as an ASGI application.

    It answers only requests that are addressed to a name in `hosts`, and that have the `token`. None lifts
    either check. It stores verdicts unless it is told `why_no_writes`.
    """
    readers = Readers(db)
    # FastAPI's own documentation pages are turned off, because they load scripts from other hosts.
    app = FastAPI(
        title="Wordstill",
        version=version("wordstill"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        on_shutdown=[readers.close],
    )
    app.state.readers = readers
    app.state.why_no_writes = why_no_writes
    app.state.db_option = shlex.join(["--db", describe(resolve(db))])
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (WordstillError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _error_response)

    @app.middleware("http")
    async def check(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = (
            _refusal(request, hosts)
            or (tokens.intercept(request, token) if token else None)
            or await call_next(request)
        )
        response.headers.update(_HEADERS)
        return response

    return app


def _refusal(request: Request, hosts: Collection[str] | None) -> Response | None:
    """Return an error response if the request has a wrong host name or body length, or else None."""
    name = None
    with suppress(ValueError):
        name = urlsplit("//" + (host := request.headers.get("host", ""))).hostname
    # This stops DNS rebinding, in which another site points its name at this machine to read the answers.
    if hosts is not None and ("@" in host or name not in {known.lower() for known in hosts}):
        return PlainTextResponse(
            "The explorer does not answer to this host name. Start it with --allow-host.", 400
        )
    length = request.headers.get("content-length", "0")
    if "transfer-encoding" in request.headers or not length.isdecimal() or int(length[:12]) > MOST_BODY_BYTES:
        return JSONResponse(
            {"error": f"A request needs a Content-Length of up to {MOST_BODY_BYTES:,} bytes."}, 413
        )
    return None


def _error_response(request: Request, error: Exception) -> Response:
    """Turn an exception into an error response: JSON for the API, and otherwise a page."""
    if isinstance(error, RequestValidationError):
        status = 422
        message = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors()[:5])
    elif isinstance(error, HTTPException):
        status, message = error.status_code, f"{error.detail}."
    else:
        status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, InputError) else 503
        message = str(error)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    if isinstance(error, NoEntry):
        message = error.without_sentences
    frame = {}
    if status < 500:  # Unless the store is at fault, the page has the usual choice of spaces.
        with suppress(WordstillError):
            frame = request.app.state.readers.ask(pages.space_menu, request.query_params.get("space"))
    return pages.render(request, "error.html", status, message=message, **frame)
