"""Decide whether the explorer may store verdicts. It has no log-in, so it errs on the side of not."""

from fastapi import HTTPException, Request

from wordstill.db.store import Store
from wordstill.query.review.verdicts import why_read_only

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

READ_ONLY = "the explorer was started with --read-only."
EXPOSED = "others may reach this explorer, which has no log-in, and it was started without --allow-writes."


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
