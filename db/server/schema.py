"""Create the schema and bring it up to date, through Alembic."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from wordstill import migrations
from wordstill.db import locks
from wordstill.db.connection import Connection, column, scalar
from wordstill.db.errors import MovedExtension, StoreError
from wordstill.db.server import requirements

if TYPE_CHECKING:
    import sqlalchemy

MIGRATIONS = Path(migrations.__file__).parent

# pgvector's schema, as the store's functions are made with it and keep it.
_SEARCH_PATH = "SELECT extnamespace::regnamespace || ', pg_temp' FROM pg_extension WHERE extname = 'vector'"
_REPAIRS = f"""
    SELECT format('ALTER FUNCTION %s SET search_path = %s', oid::regprocedure, path)
    FROM pg_proc, unnest(proconfig) AS setting, ({_SEARCH_PATH}) AS wanted (path)
    WHERE pronamespace = 'wordstill'::regnamespace
      AND setting LIKE 'search_path=%, pg_temp' AND setting <> 'search_path=' || path
"""


def known_versions() -> list[str]:
    """Return the store formats that this release knows, oldest first.

    They are read from file names, because importing Alembic would slow every look-up.
    """
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_version(connection: Connection) -> str | None:
    """Return the format of the store in this database, or None if there is no store."""
    requirements.check_right_to_read(connection)
    # A scan of the catalogue sees a table that another command has just made; a cached name look-up may not.
    listed = "SELECT true FROM pg_tables WHERE schemaname = 'wordstill' AND tablename = 'alembic_version'"
    if not scalar(connection, listed):
        return None
    version: str | None = scalar(connection, "SELECT version_num FROM wordstill.alembic_version")
    return version


def ensure_current(connection: Connection, *, may_upgrade: bool) -> bool:
    """Create the store if there is none, and migrate an older one only if `may_upgrade`. Say if it did."""
    version, latest = stored_version(connection), known_versions()[-1]
    if version is not None:
        refuse_newer(version, "The store")
        if version != latest and not may_upgrade:
            raise StoreError(
                f"The store has format {version}, and this Wordstill needs {latest}. "
                "Run `db backup FILE`, then `db upgrade`."
            )
        requirements.check_pgvector(connection)
        _follow_pgvector(connection, may_upgrade)
    if version != latest:
        migrate(connection, latest)
    return version != latest


def _follow_pgvector(connection: Connection, may_upgrade: bool) -> None:
    """If pgvector has moved to another schema, put that on the search path of the store's functions."""
    if not (repairs := column(connection, _REPAIRS)):
        return
    if not may_upgrade:
        raise MovedExtension
    with locks.hold(connection, "the schema"):
        connection.execute(";".join(repairs))


def refuse_newer(version: str, subject: str) -> None:
    """Raise an error if a store or a backup has a format that this release does not know."""
    if version not in (known := known_versions()):
        raise StoreError(
            f"{subject} has format {version}, which is newer than this Wordstill knows ({known[-1]}). "
            "Upgrade Wordstill."
        )


def migrate(connection: Connection, version: str) -> None:
    """Apply the migrations up to `version` in one transaction, once no client uses what they change."""
    from alembic import command
    from alembic.config import Config

    def upgrade() -> None:
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with for_alembic(connection) as config.attributes["connection"]:
            command.upgrade(config, version)

    with locks.hold(connection, "the schema"):
        requirements.create_pgvector(connection)
        requirements.check_pgvector(connection)
        requirements.check_right_to_write(connection)
        done = stored_version(connection) or ""
        pending = [one for one in known_versions() if done < one <= version]
        changed = migrations.tables_after("(?:ALTER|DROP|REPLACE) (?:TABLE|VIEW)", pending)
        indexed = migrations.tables_after(r"INDEX (?:\w+ )?ON|REFERENCES", pending)
        locks.alter_tables(connection, _qualified(changed), upgrade, indexed=_qualified(indexed))


def _qualified(tables: set[str]) -> list[str]:
    return [f"wordstill.{table}" for table in tables]


@contextmanager
def for_alembic(connection: Connection) -> Iterator["sqlalchemy.Connection"]:
    """Lend the connection to Alembic for one transaction, with only pgvector's schema on the search path."""
    from wordstill.db.catalogue import as_sqlalchemy

    with connection.transaction(), as_sqlalchemy(connection) as lent:
        lent.exec_driver_sql(f"SELECT set_config('search_path', ({_SEARCH_PATH}), true)")
        yield lent
