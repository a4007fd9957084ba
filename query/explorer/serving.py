"""Start the explorer."""

import errno
import ipaddress
import logging
import socket
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec

from wordstill.db.errors import InputError
from wordstill.db.server.location import Location
from wordstill.db.store import open_store

log = logging.getLogger(__name__)


def serve(
    db: Location = None, *, host: str = "127.0.0.1", port: int = 8000, allow_hosts: str | Sequence[str] = ()
) -> None:
    """Serve the explorer until the process is interrupted.

    `allow_hosts` are host names to answer to, besides `host` and the loopback names. If there are none and
    `host` is not a loopback address, it answers to any name.
    """
    if not all(map(find_spec, ["fastapi", "uvicorn", "jinja2"])):
        raise InputError("The explorer needs FastAPI. Install it with: pip install fastapi jinja2 uvicorn")
    import uvicorn

    from wordstill.query.explorer.app import create_app

    if isinstance(allow_hosts, str):
        allow_hosts = [allow_hosts]
    open_store(db).close()  # A wrong --db should fail here, and not on every page.
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_loopback = ipaddress.ip_address(address).is_loopback
        if not is_loopback:
            log.warning("The explorer has no log-in. Whoever can reach %s can read the whole store.", host)
        names = ["localhost", "127.0.0.1", "::1", host, *allow_hosts] if is_loopback or allow_hosts else None
        url_host = f"[{host}]" if ":" in host else host
        log.info("The explorer is at http://%s:%d/ and Ctrl-C stops it.", url_host, port)
        # There is no access log, because URLs contain the words that people look up.
        config = uvicorn.Config(
            create_app(db, names), log_level="warning", access_log=False, server_header=False
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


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
