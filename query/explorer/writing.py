"""Decide whether a request may store verdicts."""

from fastapi import HTTPException, Request

from wordstill.db.store import Store
from wordstill.query.review.verdicts import why_read_only


def why_no_writes(store: Store, request: Request) -> str | None:
    """Say why verdicts cannot be stored, or return None if they can."""
    return request.app.state.why_no_writes or why_read_only(store.connection)


def refuse_other_origins(request: Request) -> None:
    """Refuse what a page of another origin made a browser send. Other programs send neither header."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        is_own = site == "same-origin"  # Unlike the Host header, a proxy leaves this as it is.
    else:
        is_own = (
            origin is None or origin.partition("://")[2].lower() == request.headers.get("host", "").lower()
        )
    if not is_own:
        raise HTTPException(403, "Verdicts are taken only from the explorer's own pages")
