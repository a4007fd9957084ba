"""Create the schema and bring it up to date: the tables through Alembic, and then the views and functions."""

import random
from pathlib import Path

from wordstill import migrations
from wordstill.db import locks, sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.errors import StoreError
from wordstill.db.server import definitions, requirements

MIGRATIONS = Path(migrations.__file__).parent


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
        requirements.check_pgvector(connection)
        if version == latest and not definitions.find_outdated(connection):
            return False
        if not may_upgrade:
            raise StoreError(
                f"The store has format {version}, and this Wordstill needs {latest}. "
                "Run `db backup FILE`, then `db upgrade`."
                if version != latest
                else "The store's functions are another release's, or pgvector has moved. Run `db upgrade`."
            )
    migrate(connection)
    return True


def refuse_newer(version: str, subject: str) -> None:
    """Raise an error if a store or a backup has a format that this release does not know."""
    if version not in (known := known_versions()):
        raise StoreError(
            f"{subject} has format {version}, which is newer than this Wordstill knows ({known[-1]}). "
            "Upgrade Wordstill."
        )


def migrate(connection: Connection, version: str | None = None) -> None:
    """Apply the migrations and then the files of `db/schema/`, in one transaction.

    With a `version`, apply only the migrations up to that one, as a backup of that format needs.
    """

    def upgrade() -> None:
        connection.execute(f"SELECT set_config('search_path', ({definitions.SEARCH_PATH}), true)")
        _run_alembic(connection, version or "head")
        if version is None:
            definitions.apply_files(connection)
        earlier = {"earlier": [row["oid"] for row in relations]}
        for row in sqlfile.load(__file__, "list_grants").run(connection, earlier):
            connection.execute(row["statement"])

    def lock_all_and_upgrade() -> None:
        # Under traffic, a lock that is taken late is always held by a reader that waits for an earlier one.
        # Some readers start with a view and some with the table of spaces, so attempts vary their order.
        first = random.choice(["", "wordstill.space"])
        in_order = sorted(relations, key=lambda row: (row["name"] != first, not row["is_view"]))
        connection.execute("".join(row["lock"] for row in in_order))
        upgrade()

    with locks.hold(connection, "the schema"):
        requirements.create_pgvector(connection)
        requirements.check_pgvector(connection)
        requirements.check_right_to_write(connection)
        relations = sqlfile.load(__file__, "list_relations").run(connection, {})
        names = [row["name"] for row in relations]
        # Only trying tells whether any client uses what the upgrade changes.
        if not locks.try_altering(connection, names, upgrade):
            locks.alter_tables(connection, names, lock_all_and_upgrade)
        if version is None:
            definitions.drop_retired(connection)


def _run_alembic(connection: Connection, version: str) -> None:
    """Migrate on this connection. Transactions stay with psycopg, and errors are psycopg's own."""
    import sqlalchemy as sa
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    engine = sa.create_engine(
        "postgresql+psycopg://",
        creator=lambda: connection,
        poolclass=sa.StaticPool,
        skip_autocommit_rollback=True,
        use_native_hstore=False,
    )
    try:
        with engine.connect() as config.attributes["connection"]:
            command.upgrade(config, version)
    except sa.exc.DBAPIError as error:
        raise error.orig or error from None
