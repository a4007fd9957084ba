"""Start the explorer."""

import errno
import ipaddress
import os
import re
import secrets
import socket
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from urllib.parse import quote

from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.db.server.location import Location
from wordstill.db.store import open_store

READ_ONLY = "the explorer was started with --read-only."
EXPOSED = "others may reach this explorer, and it was started with --no-token and without --allow-writes."


def serve(
    db: Location = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_hosts: str | Sequence[str] = (),
    allow_writes: bool = False,
    read_only: bool = False,
    token: str | None = None,
    no_token: bool = False,
) -> None:
    """Print the explorer's address, and serve it until the process is interrupted.

    A request needs the `token`, which is by default that in WORDSTILL_TOKEN, or else a random one.
    `allow_hosts` are host names to answer to, besides `host` and the loopback names. If there are none and
    `host` is not a loopback address, it answers to any name. With `read_only` it stores no verdicts. Nor does
    it with `no_token` where other machines may reach it, unless `allow_writes` is set.
    """
    if allow_writes and read_only:
        raise InputError("--allow-writes and --read-only contradict each other. Give one of them.")
    token, query = _choose_token(token, no_token)
    if not all(map(find_spec, ["fastapi", "uvicorn", "jinja2"])):
        raise InputError("The explorer needs FastAPI. Install it with: pip install fastapi jinja2 uvicorn")
    import uvicorn

    from wordstill.query.explorer.app import LOOPBACK_NAMES, create_app

    if isinstance(allow_hosts, str):
        allow_hosts = [allow_hosts]
    open_store(db, create=False).close()  # A wrong --db should fail here, and not on every page.
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_loopback = ipaddress.ip_address(address).is_loopback
        is_exposed = no_token and bool(allow_hosts or not is_loopback)
        if is_exposed:
            powers = "read the whole store" + " and change its verdicts" * allow_writes
            log.warning("With no token, whoever can reach %s can %s.", ", ".join(allow_hosts) or host, powers)
        names = [*LOOPBACK_NAMES, host, *allow_hosts] if is_loopback or allow_hosts else None
        why_no_writes = READ_ONLY if read_only else EXPOSED if is_exposed and not allow_writes else None
        app = create_app(db, names, token=token, why_no_writes=why_no_writes)
        url_host = f"[{host}]" if ":" in host else host
        # Printed, since a log may be kept for others to read, or not be shown at all.
        print(f"The explorer is at http://{url_host}:{port}/{query} and Ctrl-C stops it.", file=sys.stderr)
        # Neither requests nor their messages are logged, because they have the words that people look up.
        config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False)
        log.disabled = True
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            pass
        finally:
            log.disabled = False


def _choose_token(given: str | None, no_token: bool) -> tuple[str | None, str]:
    """Return the token, and the query that the printed address needs."""
    if no_token:
        if given is not None:
            raise InputError("--token and --no-token contradict each other. Give one of them.")
        return None, ""
    lasting = os.environ.get("WORDSTILL_TOKEN", "").strip()
    token = (lasting or secrets.token_hex(24)) if given is None else given
    if not re.fullmatch("[!-~]+", token):
        raise InputError("A token must be ASCII letters, digits or marks, with no space. Choose another.")
    # A service's output is logged, and so must not hold a secret that outlasts it.
    return token, "" if token == lasting else f"?token={quote(token, safe='')}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
        )
    except OSError as error:
        remedy = (
            "Give another --port." if error.errno in (errno.EADDRINUSE, errno.EACCES) else "Check --host."
        )
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}:{port}: {cause}. {remedy}") from None
