"""Admit only the requests that have the explorer's token: in the address, a cookie or a bearer header."""

import hashlib
import hmac
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from wordstill.query.explorer import pages

COOKIE_SECONDS = 30 * 24 * 3600

_NEEDED = (
    "The explorer needs its token. Open the address that `query serve` printed, "
    "or send the header Authorization: Bearer TOKEN."
)


def intercept(request: Request, token: str) -> Response | None:
    """Return a refusal, or a redirect that moves the token into a cookie, or None to let the request pass."""
    path, proof = request.scope["path"], _digest(token)
    if path.startswith("/static/"):  # These are the same for every store, and the refusal needs its styles.
        return None
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    in_address, cookie = request.query_params.get("token"), _cookie_name(request)
    offered = [_digest(in_address or ""), request.cookies.get(cookie, "")]
    if scheme.lower() == "bearer":
        offered.append(_digest(bearer))
    is_page = not path.startswith("/api/")
    others = [(name, value) for name, value in request.query_params.multi_items() if name != "token"]
    if not any(hmac.compare_digest(one.encode(), proof.encode()) for one in offered):
        refusal = (
            pages.render(request, "refusal.html", 401, parameters=others, is_wrong=in_address is not None)
            if is_page
            else JSONResponse({"error": _NEEDED}, 401)
        )
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal
    if in_address is None or not is_page:
        return None
    # Relative, and with no path for the cookie, so that both stay under a proxy's prefix.
    address = f"./{quote(path.rpartition('/')[2])}?{urlencode(others)}".removesuffix("?")
    redirect = RedirectResponse(address, 303)
    is_secure = request.scope["scheme"] == "https"
    redirect.set_cookie(cookie, proof, COOKIE_SECONDS, path=None, secure=is_secure, httponly=True)
    return redirect


def _cookie_name(request: Request) -> str:
    """Name the cookie after the port that the browser sees, since all ports of a host share their cookies."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"wordstill-{port}" if port.isdecimal() else "wordstill"


def _digest(token: str) -> str:
    return hashlib.sha256(token.strip().encode()).hexdigest()
