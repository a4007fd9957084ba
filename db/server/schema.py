"""Create the schema and bring it up to date, through Alembic."""

from pathlib import Path

from wordstill import migrations
from wordstill.db import locks
from wordstill.db.connection import Connection, scalar
from wordstill.db.errors import StoreError
from wordstill.db.server import requirements

MIGRATIONS = Path(migrations.__file__).parent


def known_versions() -> list[str]:
    """Oldest first. They are read from file names, because importing Alembic would slow every look-up."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_version(connection: Connection) -> str | None:
    requirements.check_right_to_read(connection)
    # A scan of the catalogue sees a table that another command has just made; a cached name look-up may not.
    listed = "SELECT true FROM pg_tables WHERE schemaname = 'wordstill' AND tablename = 'alembic_version'"
    if not scalar(connection, listed):
        return None
    version: str | None = scalar(connection, "SELECT version_num FROM wordstill.alembic_version")
    return version


def ensure_current(connection: Connection, *, may_upgrade: bool) -> None:
    """Create the store if there is none, and migrate an older one only if `may_upgrade`."""
    version, latest = stored_version(connection), known_versions()[-1]
    if version == latest:
        requirements.check_pgvector(connection)
        return
    if version is not None:
        refuse_newer(version, "The store")
    if version is not None and not may_upgrade:
        raise StoreError(
            f"The store has format {version}, and this Wordstill needs {latest}. "
            "Run `db backup FILE`, then `db upgrade`."
        )
    migrate(connection, latest)


def refuse_newer(version: str, subject: str) -> None:
    if version not in (known := known_versions()):
        raise StoreError(
            f"{subject} has format {version}, which is newer than this Wordstill knows ({known[-1]}). "
            "Upgrade Wordstill."
        )


def migrate(connection: Connection, version: str) -> None:
    """Apply the migrations up to `version` in one transaction."""
    from alembic import command
    from alembic.config import Config

    from wordstill.db.tables import as_sqlalchemy

    with locks.hold(connection, "the schema"):
        requirements.create_pgvector(connection)
        requirements.check_pgvector(connection)
        requirements.check_right_to_write(connection)
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with as_sqlalchemy(connection) as config.attributes["connection"]:
            command.upgrade(config, version)
