"""Load a backup, in one transaction."""

import os
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

from wordstill.db import locks
from wordstill.db.connection import Connection, configure, connect, scalar
from wordstill.db.console.progress import Advance, progress, some_of
from wordstill.db.errors import InputError, StoreError
from wordstill.db.maintenance.backups import fixed_tables, read_manifest
from wordstill.db.maintenance.deleting import vacuum
from wordstill.db.server import location, requirements, schema
from wordstill.db.spaces import swap_spaces, wait_briefly
from wordstill.db.store import Store, server_url
from wordstill.db.vector_tables import VectorTable

_WITH_VECTORS = "SELECT id, name, dimensions FROM wordstill.space WHERE dimensions IS NOT NULL"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError),
    *(psycopg.DataError, psycopg.IntegrityError, psycopg.errors.UndefinedColumn),
)


class _Arriving(VectorTable):
    """Filled under a name of its own, while a table of the old store may still answer."""

    @property
    def bare_name(self) -> str:
        return f"arriving_{self.space_id}"

    def take_final_name(self, connection: Connection) -> VectorTable:
        final = VectorTable(self.space_id)
        for kind, suffix in [("TABLE", ""), ("INDEX", "_pkey"), ("INDEX IF EXISTS", "_embedding_idx")]:
            connection.execute(f"ALTER {kind} {self.name}{suffix} RENAME TO {final.bare_name}{suffix}")
        return final


def restore(
    db: location.Location, path: str | os.PathLike[str], *, replace: bool = False, jobs: int | None = None
) -> None:
    """Make the store what the backup holds, in the latest format. One that is not empty needs `replace`."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"There is no file {file}. Give one that `db backup` wrote.")
    if (manifest := read_manifest(file)) is None or not isinstance(manifest.get("format"), str):
        raise InputError(
            f"{file} is not a backup, or is cut short. Give a whole file that `db backup` wrote."
        )
    schema.refuse_newer(manifest["format"], "The backup")
    url = server_url(location.resolve(db))
    with Store(url, connection := connect(url), jobs) as store, zipfile.ZipFile(file) as archive:
        requirements.check_server(connection)
        requirements.check_right_to_write(connection)
        with locks.hold_store(connection):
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
                schema.ensure_current(connection, may_upgrade=True)
            vacuum(connection)


def _make_room(connection: Connection, wanted: str, replace: bool) -> None:
    """Leave a store of the format `wanted`."""
    version = schema.stored_version(connection)
    if version is not None:
        schema.refuse_newer(version, "The store")
        held = {"corpus": "corpora", "space": "spaces", "evaluation": "evaluations"}
        counts = {
            label: scalar(connection, f"SELECT count(*) FROM wordstill.{table}")
            for table, label in held.items()
            if table in fixed_tables(connection)
        }
        if any(counts.values()) and not replace:
            contents = ", ".join(f"{label}: {number:,}" for label, number in counts.items() if number)
            raise InputError(
                f"The store is not empty ({contents}). "
                "Add --replace to put the backup in their place, or give another --db."
            )
        if version > wanted:
            _drop_store(connection)
    if version != wanted:
        schema.migrate(connection, wanted)
    configure(connection)


def _drop_store(connection: Connection) -> None:
    """Migrations lead only forward, so an older backup starts from nothing."""
    outside = connection.execute(
        """
        SELECT DISTINCT pg_describe_object(classid, objid, 0)
        FROM pg_depend, pg_identify_object(refclassid, refobjid, 0) AS used,
             pg_identify_object_as_address(classid, objid, 0) AS own
        WHERE deptype = 'n' AND used.schema = 'wordstill' AND own.object_names[1] <> 'wordstill'
        """
    )
    if dependents := [name for (name,) in outside]:
        raise StoreError(
            f"The backup has an older format, so the store must be made anew. "
            f"That would drop your {some_of(dependents)}. "
            "Restore it elsewhere, back that up, and restore the new file here."
        )
    ours = connection.execute(
        """
        SELECT CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END, oid::regclass::text FROM pg_class
        WHERE relnamespace = 'wordstill'::regnamespace AND relkind IN ('r', 'p', 'v')
        UNION ALL
        SELECT 'ROUTINE', oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'wordstill'::regnamespace
        """
    )
    # The schema itself stays, since an ordinary role may be unable to make another.
    for kind, name in ours.fetchall():
        connection.execute(f"DROP {kind} IF EXISTS {name} CASCADE")


def _load(store: Store, archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    """Old rows are deleted, not truncated, so that readers have them until the end."""
    connection, tables = store.connection, fixed_tables(store.connection)
    old = [VectorTable(id_) for (id_,) in connection.execute("SELECT id FROM wordstill.space")]
    for table in reversed(tables):
        connection.execute(f"DELETE FROM wordstill.{table}")
    with progress("Restoring", sum(member.file_size for member in archive.infolist()), "bytes") as advance:
        for table in tables:
            _copy(connection, archive, table, table, manifest["tables"][table], advance)
        _advance_ids(connection)
        connection.execute("DELETE FROM wordstill.space WHERE published_at IS NULL")
        spaces = [(_Arriving(id_), name, width) for id_, name, width in connection.execute(_WITH_VECTORS)]
        for arriving, name, dimensions in spaces:
            arriving.create(connection, name, dimensions)
            member = VectorTable(arriving.space_id).bare_name
            _copy(connection, archive, member, arriving.bare_name, ["space", "word", "embedding"], advance)
    with progress("Indexing", len(spaces), "spaces") as advance:
        for arriving, _, dimensions in spaces:
            if arriving.space_id in manifest["indexed"]:
                arriving.index(connection, dimensions, store.jobs)
            else:
                arriving.analyse(connection)
            advance(1)
    connection.execute("ANALYZE " + ", ".join(f"wordstill.{table}" for table in tables))

    def swap() -> None:
        wait_briefly(connection)
        for vectors in old:
            vectors.withdraw(connection)
        for arriving, name, dimensions in spaces:
            arriving.take_final_name(connection).attach(connection, name, dimensions)
        connection.execute("SET LOCAL lock_timeout TO DEFAULT")

    swap_spaces(connection, swap)


def _copy(
    connection: Connection,
    archive: zipfile.ZipFile,
    member: str,
    table: str,
    columns: Sequence[str],
    advance: Advance,
) -> None:
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(
        sql.Identifier("wordstill", table), sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    with archive.open(member) as stream, connection.cursor().copy(statement) as copy:
        while block := stream.read(1 << 20):
            copy.write(block)
            advance(len(block))


def _advance_ids(connection: Connection) -> None:
    """Never backwards, because a sequence keeps its value if the transaction fails."""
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
