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
    db: Location = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_hosts: str | Sequence[str] = (),
    allow_writes: bool = False,
    read_only: bool = False,
) -> None:
    """Serve the explorer until the process is interrupted.

    `allow_hosts` are host names to answer to, besides `host` and the loopback names. If there are none and
    `host` is not a loopback address, it answers to any name. It stores verdicts on loopback with no
    `allow_hosts`, and elsewhere only with `allow_writes`. With `read_only` it never does.
    """
    if allow_writes and read_only:
        raise InputError("--allow-writes and --read-only contradict each other. Give one of them.")
    if not all(map(find_spec, ["fastapi", "uvicorn", "jinja2"])):
        raise InputError("The explorer needs FastAPI. Install it with: pip install fastapi jinja2 uvicorn")
    import uvicorn

    from wordstill.query.explorer import writing
    from wordstill.query.explorer.app import create_app

    if isinstance(allow_hosts, str):
        allow_hosts = [allow_hosts]
    open_store(db, create=False).close()  # A wrong --db should fail here, and not on every page.
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_loopback = ipaddress.ip_address(address).is_loopback
        is_private = is_loopback and not allow_hosts
        if not is_loopback or (allow_writes and not is_private):
            powers = "read the whole store" + " and change its verdicts" * allow_writes
            log.warning(
                "The explorer has no log-in. Whoever can reach %s can %s.",
                ", ".join(allow_hosts) or host,
                powers,
            )
        names = [*writing.LOOPBACK_NAMES, host, *allow_hosts] if is_loopback or allow_hosts else None
        app = create_app(db, names, allow_writes=allow_writes or is_private, read_only=read_only)
        if not (is_private or allow_writes or read_only):
            app.state.why_no_writes = writing.EXPOSED  # Even if `allow_hosts` has only loopback names.
        url_host = f"[{host}]" if ":" in host else host
        log.info("The explorer is at http://%s:%d/ and Ctrl-C stops it.", url_host, port)
        # Neither requests nor their messages are logged, because they have the words that people look up.
        exports = logging.getLogger("wordstill.query.exports")
        earlier_level = exports.level
        exports.setLevel(logging.ERROR)
        config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        exports.setLevel(earlier_level)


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
