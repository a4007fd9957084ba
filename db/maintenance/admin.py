"""Start, stop, describe and upgrade a store's server."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from psycopg.conninfo import conninfo_to_dict

from wordstill.db.connection import Row, connect, rows
from wordstill.db.errors import InputError
from wordstill.db.server import location, requirements, schema
from wordstill.db.server.location import Location
from wordstill.db.store import embedded_server, open_store, server_url


def status(db: Location = None) -> Row:
    """Describe the server and the store, without starting, creating or migrating anything."""
    place = location.resolve(db)
    report: Row = {"store": location.describe(place), "state": "running"}
    if isinstance(place, Path) and not (server := embedded_server(place)).is_running():
        return report | {"state": "stopped" if server.data.exists() else "not created"}
    with connect(server_url(place)) as connection:
        requirements.warn_of_ascii_parser(connection, is_embedded=isinstance(place, Path))
        version = schema.stored_version(connection)
        report |= {
            "postgresql": connection.info.parameter_status("server_version"),
            "pgvector": requirements.pgvector_version(connection),
            "format": version,
            "latest_format": schema.known_versions()[-1],
        }
        if version == report["latest_format"]:
            report |= rows(
                connection,
                """
                SELECT (SELECT count(*) FROM wordstill.corpora) AS corpora,
                       (SELECT count(*) FROM wordstill.spaces) AS spaces,
                       pg_size_pretty(sum(pg_total_relation_size(oid))) AS size
                FROM pg_class WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'r'
                """,
            )[0]
    return report


def start(db: Location = None) -> None:
    """Start the server if it is embedded, and create the store if it is new."""
    open_store(db).close()


def stop(db: Location = None) -> bool:
    """Stop the embedded server, and say whether it was running."""
    place = location.resolve(db)
    if isinstance(place, str):
        raise InputError("Wordstill stops only its embedded server. Stop your own with its usual tools.")
    return embedded_server(place).stop()


def url(db: Location = None) -> str:
    """Return a URL for psql and other clients, less any password.

    An embedded server is started, and its URL names the file that holds the password.
    """
    place = location.resolve(db)
    if isinstance(place, str):
        return location.without_password(place)
    with open_store(place) as store:
        file = quote(os.fsencode(embedded_server(place).password.file))
        # PGPASSWORD is meant for another server, and would win over the file unless the URL blanks it.
        blank = "&password=" if "PGPASSWORD" in os.environ else ""
        return f"{location.without_password(store.url)}&passfile={file}{blank}"


def psql(db: Location = None, arguments: Sequence[str] = ()) -> int:
    """Run psql on the store and return its exit status."""
    place = location.resolve(db)
    environment = dict(os.environ)
    # Other users can read a command line, but not an environment.
    if isinstance(place, str) and (password := conninfo_to_dict(place).get("password")):
        environment["PGPASSWORD"] = str(password)
    program = shutil.which("psql") if isinstance(place, str) else None
    if program is None:
        from wordstill.db.server.binaries import POSTGRES

        program = str(POSTGRES.program("psql"))
    with subprocess.Popen([program, "--dbname", url(place), *arguments], env=environment) as process:
        while True:
            # Ctrl-C is psql's own way to cancel a query.
            with suppress(KeyboardInterrupt):
                return process.wait()


def upgrade(db: Location = None) -> str:
    """Migrate the store to the latest format, and return that format."""
    open_store(db, upgrade=True).close()
    return schema.known_versions()[-1]
