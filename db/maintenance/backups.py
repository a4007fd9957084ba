"""Write the store to one file. `restoring` reads it.

The file is a ZIP archive: `manifest.json`, and each table in COPY's binary format. It holds no SQL, so it
suits any server version and any schema of pgvector, and restoring it runs nothing that came from the file.
"""

import json
import os
import zipfile
from pathlib import Path
from typing import Any

from psycopg import sql

from wordstill.db import tables
from wordstill.db.connection import Connection, connect, rows, scalar
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError, NotFound
from wordstill.db.files import replacing
from wordstill.db.server import location, requirements, schema
from wordstill.db.store import server_url
from wordstill.db.vector_tables import VectorTable

MANIFEST = "manifest.json"
KIND = "wordstill backup"

_BYTES_PER_WRITE = 1 << 20


def backup(db: location.Location, path: str | os.PathLike[str]) -> int:
    """Save one moment of the store, in whatever format it has, and return the file's size."""
    place, file = location.resolve(db), Path(path)
    if file.is_file() and file.stat().st_size and read_manifest(file) is None:
        raise InputError(f"{file} exists, and is not an earlier backup. Remove it, or give another name.")
    missing = NotFound(f"There is no store in {location.describe(place)}. Check --db.")
    if isinstance(place, Path) and not place.exists():
        raise missing
    with connect(server_url(place)) as connection:
        requirements.check_server(connection)
        if (version := schema.stored_version(connection)) is None:
            raise missing
        schema.refuse_newer(version, "The store")
        with (
            replacing(file, compress=False, private=True) as stream,
            zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            _write(connection, archive)
    return file.stat().st_size


def read_manifest(path: Path) -> dict[str, Any] | None:
    """None if the file is no whole backup."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as stream:
            manifest = json.loads(stream.read(50_000_000))
    except (zipfile.BadZipFile, KeyError, ValueError, NotImplementedError, RuntimeError):
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("kind") == KIND else None


def fixed_tables(connection: Connection) -> dict[str, list[str]]:
    """Those that the store has, with their columns. A table comes after those that it refers to."""
    found = connection.execute(
        "SELECT relname, array_agg(attname::text ORDER BY attnum) FROM pg_class JOIN pg_attribute "
        "ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped "
        "WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'r' GROUP BY relname"
    )
    columns = dict(found.fetchall())
    return {
        table.name: columns[table.name] for table in tables.metadata.sorted_tables if table.name in columns
    }


def _write(connection: Connection, archive: zipfile.ZipFile) -> None:
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        # Before the snapshot is taken, so that no space in it can be dropped.
        connection.execute("LOCK wordstill.word_vectors IN ACCESS SHARE MODE")
        listed = fixed_tables(connection)
        spaces = rows(
            connection,
            "SELECT id FROM wordstill.space WHERE published_at IS NOT NULL AND dimensions IS NOT NULL",
        )
        vectors = [VectorTable(space["id"]) for space in spaces]
        manifest = {
            "kind": KIND,
            "format": scalar(connection, "SELECT version_num FROM wordstill.alembic_version"),
            "tables": listed,
            "indexed": [table.space_id for table in vectors if table.has_index(connection)],
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        with progress("Saving", None, "bytes") as advance:
            for table in [*listed, *(table.bare_name for table in vectors)]:
                statement = sql.SQL("COPY {} TO STDOUT (FORMAT binary)").format(
                    sql.Identifier("wordstill", table)
                )
                with (
                    archive.open(table, "w", force_zip64=True) as member,
                    connection.cursor().copy(statement) as copy,
                ):
                    waiting = bytearray()
                    for row in copy:
                        waiting += row
                        if len(waiting) >= _BYTES_PER_WRITE:
                            advance(member.write(waiting))
                            waiting.clear()
                    member.write(waiting)
