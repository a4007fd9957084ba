"""Ingest the user's own files and folders."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from wordstill.db.corpora import corpus_named
from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.ingest.corpus.documents import Document, Source
from wordstill.ingest.corpus.pipeline import ingest_sources
from wordstill.ingest.corpus.reports import IngestReport
from wordstill.ingest.files.decoding import check_encoding
from wordstill.ingest.files.fields import Fields
from wordstill.ingest.files.streams import require_readable
from wordstill.ingest.sources.text.folders import (
    FileIds,
    default_corpus_name,
    files_in,
    files_of_records,
    unread_faults,
)
from wordstill.ingest.sources.text.layout import LineBreaks
from wordstill.ingest.sources.text.prose import OwnProse
from wordstill.ingest.sources.text.readers import FORMATS, FileReader


def ingest_text(
    store: Store,
    *paths: str | os.PathLike[str],
    corpus: str | None = None,
    language: str | None = None,
    limit: int | None = None,
    text_fields: Sequence[str] = (),
    id_field: str | None = None,
    title_field: str | None = None,
    read_as: str | None = None,
    encoding: str | None = None,
    line_breaks: LineBreaks = "auto",
    keep_all: bool = False,
    fresh: bool = False,
    sync: bool = False,
    yes: bool = False,
    dry_run: bool = False,
) -> IngestReport:
    """Load files and folders of documents, web pages, tables or records, in any of `readers.FORMATS`.

    `text_fields` is one name or a list of names. A file that cannot be read does not stop the others; its
    error is raised once they are indexed.
    """
    if not paths:
        raise InputError("Give at least one file or folder.")
    if read_as not in (None, *FORMATS):
        raise InputError(f"There is no format {read_as!r}. Choose from: {', '.join(FORMATS)}.")
    roots = [require_readable(Path(path)) for path in paths]
    name = corpus or default_corpus_name(store.connection, roots)
    connection, stored = store.connection, corpus_named(store.connection, name)
    ids = FileIds(connection, None if fresh else stored, roots, sync or fresh)
    fields = Fields(text_fields, id_field, title_field)
    reader = FileReader(fields, read_as, check_encoding(encoding), store.jobs)
    reader.is_stored = lambda document: not dry_run and ids.is_stored(document)
    had_records = files_of_records(connection, stored)
    named = had_records | {root.resolve() for root in roots}
    reader.needs_prose = lambda blank: not blank.path or Path(os.fsdecode(blank.path)).resolve() in named

    def files() -> Iterator[tuple[Path, Document]]:
        read: set[Path] = set()
        unread: dict[Path, list[Path]] = {root: [] for root in roots}
        for root in roots:
            for path in files_in(root, reader, unread[root]):
                if (real := path.resolve()) not in read:
                    read.add(real)
                    yield path, ids.blank_document(path, root)._replace(keep_all=keep_all)
        if not (sync or fresh):
            return
        for root in roots:
            reader.skipped.faults.extend(unread_faults(connection, stored, root, unread[root], read))
        for path in sorted(read & had_records):
            if path.is_file() and not path.stat().st_size:  # As a failed export leaves it.
                reader.skipped.faults.append(
                    InputError(f"{path} is now empty. If its records are to go, delete it.")
                )

    extract = OwnProse(line_breaks=line_breaks)
    source = Source("text", reader.read(files()), extract, reader.skipped)
    return ingest_sources(
        store, name, language, [source], limit=limit, fresh=fresh, sync=sync, yes=yes, dry_run=dry_run
    )
