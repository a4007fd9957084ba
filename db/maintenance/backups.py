"""Write the store to one file. `restoring` reads it.

The file is a ZIP archive: `manifest.json`, and each table in COPY's binary format. It holds no SQL, so it
suits any server version and any schema of pgvector, and restoring it runs nothing that came from the file.
"""

import json
import os
import zipfile
import zlib
from graphlib import TopologicalSorter
from itertools import islice
from pathlib import Path
from typing import Any

from wordstill.db import sqlfile
from wordstill.db.bulk import copy_statement
from wordstill.db.connection import Connection, column, scalar, snapshot, without_timeouts
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.db.files import replacing
from wordstill.db.server import location, schema
from wordstill.db.store import connect_store
from wordstill.db.vector_tables import VectorTable

MANIFEST = "manifest.json"
KIND = "wordstill backup"
# What a backup holds beside the vectors. It leaves out retired_vectors, and any tables of the user's own.
TABLES = """
    corpus source document succession redirect sentence token token_count word posting term pmi_table
    pmi_partner topic_model topic document_topic encoder token_vector entailment space default_space
    space_parent space_word space_alias selection topic_vector transform thesaurus_build thesaurus_entry
    judged_entry expansion_entry proposal verdict evaluation evaluation_score review_lease verdict_change
    passage search_index indexed_document indexed_stem indexed_word word_fact concept concept_link
    imported_word imported_concept imported_link imported_thesaurus sense sense_mention alignment counterpart
    counterpart_verdict
""".split()
VECTOR_COLUMNS = ["space", "word", "embedding"]
# What reading a damaged archive raises. A flipped bit can also claim another compression.
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, UnicodeError)

_ROWS_PER_WRITE = 500


def backup(db: location.Location, path: str | os.PathLike[str]) -> int:
    """Save one moment of the store, in whatever format it has, and return the file's size."""
    place, file = location.resolve(db), Path(path)
    if file.is_file() and file.stat().st_size and read_manifest(file) is None:
        raise InputError(f"{file} exists, and is not an earlier backup. Remove it, or give another name.")
    with connect_store(place, must_exist=True) as store:
        schema.refuse_newer(str(schema.stored_version(store.connection)), "The store")
        with (
            replacing(file, compress=False, private=True) as stream,
            zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            without_timeouts(store.connection),
            snapshot(store.connection),
            without_timeouts(store.connection),  # Behind a transaction pooler, only this one can act.
        ):
            _write(store.connection, archive)
    return file.stat().st_size


def read_manifest(path: Path) -> dict[str, Any] | None:
    """Return a backup's list of contents, or None if the file is not a whole backup."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as stream:
            manifest = json.loads(stream.read(50_000_000))
    except (*ARCHIVE_ERRORS, ValueError, RuntimeError):
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("kind") == KIND else None


def fixed_tables(connection: Connection) -> dict[str, list[str]]:
    """Return the store's tables with their columns, other than those of word vectors.

    Each table comes after those that it refers to. The store may have any format.
    """
    found = sqlfile.load(__file__, "describe_tables").run(connection, {"names": TABLES})
    columns = {row["name"]: row["columns"] for row in found}
    order = TopologicalSorter({row["name"]: row["refers_to"] for row in found}).static_order()
    return {table: columns[table] for table in order}


def _write(connection: Connection, archive: zipfile.ZipFile) -> None:
    tables = fixed_tables(connection)
    with_vectors = "SELECT id FROM wordstill.space WHERE published_at IS NOT NULL AND dimensions IS NOT NULL"
    vectors = list(map(VectorTable, column(connection, with_vectors)))
    manifest = {
        "kind": KIND,
        "format": scalar(connection, "SELECT version_num FROM wordstill.alembic_version"),
        "tables": tables,
        "indexed": [table.space_id for table in vectors if table.has_index(connection)],
    }
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    with progress("Saving", None, "bytes") as advance:
        for table, columns in (tables | {table.bare_name: VECTOR_COLUMNS for table in vectors}).items():
            with (
                archive.open(table, "w", force_zip64=True) as member,
                connection.cursor().copy(copy_statement(f"wordstill.{table}", columns, "TO STDOUT")) as copy,
            ):
                rows = iter(copy)
                while block := b"".join(islice(rows, _ROWS_PER_WRITE)):
                    advance(member.write(block))
