"""Load a backup into a store, in one transaction."""

import os
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psycopg

from wordstill.db import locks, sqlfile
from wordstill.db.bulk import copy_statement
from wordstill.db.connection import Connection, column, configure, scalar
from wordstill.db.console.progress import progress, some_of
from wordstill.db.errors import InputError, StoreError
from wordstill.db.maintenance.backups import ARCHIVE_ERRORS, VECTOR_COLUMNS, fixed_tables, read_manifest
from wordstill.db.maintenance.vacuuming import vacuum
from wordstill.db.search_index import index_passages
from wordstill.db.server import location, requirements, schema
from wordstill.db.store import Store, connect_store
from wordstill.db.vector_tables import VectorTable, retired_tables

_WITH_VECTORS = "SELECT id, name, dimensions FROM wordstill.space WHERE dimensions IS NOT NULL"
_READ_FIRST = ["wordstill.word_vectors", "wordstill.space"]  # Every reader of vectors locks one of these.
_DAMAGE = (
    *(*ARCHIVE_ERRORS, TypeError),
    *(psycopg.DataError, psycopg.IntegrityError, psycopg.errors.UndefinedColumn),
)


def restore(
    db: location.Location, path: str | os.PathLike[str], *, replace: bool = False, jobs: int | None = None
) -> None:
    """Replace the store's contents with a backup's, in the latest format. A store in use needs `replace`."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"There is no file {file}. Give one that `db backup` wrote.")
    if (manifest := read_manifest(file)) is None or not isinstance(manifest.get("format"), str):
        raise InputError(
            f"{file} is not a backup, or is cut short. Give a whole file that `db backup` wrote."
        )
    schema.refuse_newer(manifest["format"], "The backup")
    with (
        connect_store(location.resolve(db), jobs) as store,
        zipfile.ZipFile(file) as archive,
        locks.writing(connection := store.connection, alone=True),
    ):
        requirements.create_pgvector(connection)
        with connection.transaction():
            _make_room(connection, manifest["format"], replace)
            try:
                _load(store, archive, manifest)
            except _DAMAGE as error:
                cause = str(error).partition("\n")[0]
                raise InputError(
                    f"{file} is damaged ({cause}). Nothing has changed. Use another copy."
                ) from None
        vacuum(connection)


def _make_room(connection: Connection, wanted: str, replace: bool) -> None:
    """Bring the store to the backup's format, `wanted`, if it is empty or may be replaced."""
    version = schema.stored_version(connection)
    if version is not None:
        schema.refuse_newer(version, "The store")
        held = {"corpus": "corpora", "space": "spaces", "evaluation": "evaluations"}
        tables = fixed_tables(connection)
        counts = {
            label: scalar(connection, f"SELECT count(*) FROM wordstill.{table}")
            for table, label in held.items()
            if table in tables
        }
        if any(counts.values()) and not replace:
            contents = ", ".join(f"{label}: {number:,}" for label, number in counts.items() if number)
            raise InputError(
                f"The store is not empty ({contents}). "
                "Add --replace to put the backup in their place, or give another --db."
            )
        if wanted != schema.known_versions()[-1]:
            _drop_store(connection)
    if schema.stored_version(connection) != wanted:
        schema.migrate(connection, wanted)
    configure(connection)


def _drop_store(connection: Connection) -> None:
    """Drop all of the store. Migrations lead only forward, so an older backup must start from nothing."""
    dependents = [row["name"] for row in sqlfile.load(__file__, "list_dependents").run(connection, {})]
    if dependents:
        raise StoreError(
            f"The backup has an older format, so the store must be made anew. "
            f"That would drop your {some_of(dependents)}. "
            "Restore it elsewhere, back that up, and restore the new file here."
        )
    ours = sqlfile.load(__file__, "list_contents").run(connection, {})
    # The schema itself stays, since an ordinary role may be unable to make another.
    drops = "".join(f"DROP {row['kind']} IF EXISTS {row['name']} CASCADE;" for row in ours)
    tables = [row["name"] for row in ours if row["kind"] in ("TABLE", "VIEW")]
    locks.alter_tables(connection, tables, lambda: connection.execute(drops))


def _load(store: Store, archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    """Fill the store from the archive.

    Old rows are deleted, not truncated, so readers have them until the end.
    """
    connection, tables = store.connection, fixed_tables(store.connection)
    old = list(map(VectorTable, column(connection, "SELECT id FROM wordstill.space")))

    def fill(table: str, member: str, columns: Sequence[str]) -> None:
        statement = copy_statement(f"wordstill.{table}", columns, "FROM STDIN")
        with archive.open(member) as stream, connection.cursor().copy(statement) as copy:
            while block := stream.read(1 << 20):
                copy.write(block)
                advance(len(block))

    for table in reversed(tables):
        connection.execute(f"DELETE FROM wordstill.{table}")
    with progress("Restoring", sum(member.file_size for member in archive.infolist()), "bytes") as advance:
        for table in tables:
            fill(table, table, manifest["tables"][table])
        _advance_ids(connection)
        connection.execute("DELETE FROM wordstill.space WHERE published_at IS NULL")
        # Tables of vectors are made in the latest format.
        schema.ensure_current(connection, may_upgrade=True)
        # They get temporary names, since the old store's tables may still answer.
        listed = connection.execute(_WITH_VECTORS)
        spaces = [(VectorTable(id_, prefix="arriving"), name, width) for id_, name, width in listed]
        for arriving, name, dimensions in spaces:
            arriving.create(connection, name, dimensions)
            fill(arriving.bare_name, VectorTable(arriving.space_id).bare_name, VECTOR_COLUMNS)
    with progress("Indexing", len(spaces), "spaces") as advance:
        for arriving, _, dimensions in spaces:
            if arriving.space_id in manifest["indexed"]:
                arriving.index(connection, dimensions, store.jobs)
            else:
                arriving.analyse(connection)
            advance(1)
    if "search_index" in tables:
        for space_id in column(connection, "SELECT space_id FROM wordstill.search_index"):
            index_passages(connection, space_id, store.jobs)
    connection.execute("ANALYZE " + ", ".join(f"wordstill.{table}" for table in tables))

    def swap() -> None:
        connection.execute(f"LOCK {', '.join(_READ_FIRST)}")
        for vectors in old + retired_tables(connection):
            vectors.drop(connection)
        for arriving, name, dimensions in spaces:
            final = VectorTable(arriving.space_id)
            for kind, suffix in [("TABLE", ""), ("INDEX", "_pkey"), ("INDEX IF EXISTS", "_embedding_idx")]:
                connection.execute(
                    f"ALTER {kind} {arriving.name}{suffix} RENAME TO {final.bare_name}{suffix}"
                )
            final.attach(connection, name, dimensions)

    # The new tables take the names of the old, so those cannot be kept for readers.
    locks.wait_for_readers(connection, snapshots=bool(old))
    locks.alter_tables(connection, _READ_FIRST, swap)


def _advance_ids(connection: Connection) -> None:
    """Move each sequence past the restored ids. None goes back, since a rollback would not undo that."""
    numbered = connection.execute(
        "SELECT attrelid::regclass::text, pg_get_serial_sequence(attrelid::regclass::text, attname) "
        "FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid "
        "WHERE relnamespace = 'wordstill'::regnamespace AND attidentity <> '' AND attname = 'id'"
    )
    for table, sequence in numbered.fetchall():
        connection.execute(
            f"SELECT setval(%s, greatest(max(id), (SELECT last_value FROM {sequence}))) FROM {table} "
            f"HAVING count(*) > 0",
            [sequence],
        )
