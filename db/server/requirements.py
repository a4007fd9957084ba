"""Check a server's versions, and the role's rights, before any work starts."""

import logging
import re
import sys

import psycopg
from psycopg import sql

from wordstill.db.connection import Connection, scalar
from wordstill.db.errors import StoreError

OLDEST_POSTGRES = 14
OLDEST_PGVECTOR = (0, 8)
SAFE_IN_PARALLEL = (0, 8, 2)  # Before it, pgvector can overflow a buffer in a parallel HNSW build.
UNICODE_CTYPE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"  # The system always has it.

log = logging.getLogger(__name__)


def check_server(connection: Connection) -> None:
    """Raise an error unless PostgreSQL is new enough and the database is in UTF-8."""
    major = connection.info.server_version // 10_000
    if major < OLDEST_POSTGRES:
        raise StoreError(
            f"The server runs PostgreSQL {major}; Wordstill needs {OLDEST_POSTGRES} or later. "
            "Upgrade it, or leave out --db to use the embedded server."
        )
    encoding = connection.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        raise StoreError(
            f"The database's encoding is {encoding}, which cannot hold every text. Use one made with: "
            "CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0;"
        )


def warn_of_ascii_parser(connection: Connection, *, is_embedded: bool) -> None:
    """Give the remedy if full-text search takes all that is not ASCII for letters, as under LC_CTYPE C."""
    if scalar(connection, "SELECT to_tsvector('simple', '“a”') = to_tsvector('simple', 'a')"):
        return
    remedy = (
        f"run this in `db psql`: UPDATE pg_database SET datctype = '{UNICODE_CTYPE}'; "
        "Then compute your own tsvector columns and indexes again, in a new session."
        if is_embedded
        else "move your tables and the store to a database whose LC_CTYPE is a UTF-8 locale."
    )
    log.warning(
        "The database's LC_CTYPE is C, so PostgreSQL's full-text search misses a word that touches a curly "
        "quotation mark or a long dash. To mend that, %s",
        remedy,
    )


def pgvector_version(connection: Connection) -> str | None:
    """Return the version of pgvector in this database, if it is there."""
    version: str | None = scalar(connection, "SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    return version


def can_index_in_parallel(connection: Connection) -> bool:
    """Tell whether the server's pgvector may build an HNSW index with several processes."""
    # The library on disk is what runs, even if the extension has not been updated to it.
    on_disk = "SELECT default_version FROM pg_available_extensions WHERE name = 'vector'"
    return _numbers(scalar(connection, on_disk)) >= SAFE_IN_PARALLEL


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def create_pgvector(connection: Connection) -> None:
    """Create the extension if it is missing, or say what an administrator must do."""
    if pgvector_version(connection):
        return
    if not scalar(connection, "SELECT true FROM pg_available_extensions WHERE name = 'vector'"):
        raise StoreError(
            "pgvector is not installed on the server. An administrator must install it "
            "(https://github.com/pgvector/pgvector) and run: CREATE EXTENSION vector;"
        )
    try:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.InvalidSchemaName):
        raise _ask_administrator(connection, "create the extension", "CREATE EXTENSION vector") from None


def check_pgvector(connection: Connection) -> None:
    """Raise an error unless pgvector is there, new enough and usable by this role."""
    found = connection.execute(
        "SELECT extversion, extnamespace::regnamespace::text, has_schema_privilege(extnamespace, 'USAGE') "
        "FROM pg_extension WHERE extname = 'vector'"
    ).fetchone()
    if found is None:
        raise _ask_administrator(connection, "find pgvector", "CREATE EXTENSION vector")
    version, schema, usable = found
    if _numbers(version) < OLDEST_PGVECTOR:
        raise StoreError(
            f"The database has pgvector {version}; Wordstill needs {'.'.join(map(str, OLDEST_PGVECTOR))} or "
            "later. An administrator must install it and run: ALTER EXTENSION vector UPDATE;"
        )
    if not usable:
        raise _missing_grant(connection, "use pgvector", f"USAGE ON SCHEMA {schema}")


def check_right_to_read(connection: Connection) -> None:
    """Raise an error if the store exists and this role cannot read it."""
    if scalar(connection, "SELECT NOT has_schema_privilege(to_regnamespace('wordstill'), 'USAGE')"):
        raise _missing_grant(connection, "read the store", "USAGE ON SCHEMA wordstill")


def check_right_to_write(connection: Connection) -> None:
    """Raise an error unless this role can make tables in the store, and temporary ones."""
    if scalar(connection, "SELECT current_setting('transaction_read_only')::boolean"):
        raise StoreError("The connection is read-only, and this command writes. Connect to the primary.")
    database = sql.Identifier(connection.info.dbname).as_string(connection)
    may_create = scalar(connection, "SELECT has_schema_privilege(to_regnamespace('wordstill'), 'CREATE')")
    if may_create is None:
        if not scalar(connection, "SELECT has_database_privilege(current_database(), 'CREATE')"):
            statement = f"CREATE SCHEMA wordstill AUTHORIZATION {_role(connection)}"
            raise _ask_administrator(connection, "create the schema wordstill", statement)
    elif not may_create:
        raise _missing_grant(connection, "write to the store", "CREATE ON SCHEMA wordstill")
    if not scalar(connection, "SELECT has_database_privilege(current_database(), 'TEMPORARY')"):
        raise _missing_grant(connection, "create temporary tables", f"TEMPORARY ON DATABASE {database}")


def _role(connection: Connection) -> str:
    return str(scalar(connection, "SELECT quote_ident(current_user)"))


def _missing_grant(connection: Connection, action: str, grant: str) -> StoreError:
    return _ask_administrator(connection, action, f"GRANT {grant} TO {_role(connection)}")


def _ask_administrator(connection: Connection, action: str, statement: str) -> StoreError:
    return StoreError(
        f"The role {_role(connection)} cannot {action}. "
        f"An administrator must run this in the database {connection.info.dbname}: {statement};"
    )
