"""Ingest the result of a query on the user's own Postgres tables."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, nullcontext, suppress
from typing import Any

import psycopg
from psycopg.rows import dict_row

from wordstill.db.connection import Connection, connect, without_timeouts
from wordstill.db.errors import InputError
from wordstill.db.server.location import checked_url
from wordstill.db.store import Store
from wordstill.ingest.corpus.documents import Document, Skipped, Source
from wordstill.ingest.corpus.pipeline import ingest_sources
from wordstill.ingest.corpus.reports import IngestReport
from wordstill.ingest.files.fields import Fields, documents_of
from wordstill.ingest.sources.text.layout import LineBreaks
from wordstill.ingest.sources.text.prose import OwnProse

ROWS_PER_FETCH = 100


def ingest_sql(
    store: Store,
    query: str,
    *,
    source: str | None = None,
    corpus: str | None = None,
    language: str | None = None,
    limit: int | None = None,
    text_fields: Sequence[str] = (),
    id_field: str | None = None,
    title_field: str | None = None,
    line_breaks: LineBreaks = "auto",
    keep_all: bool = False,
    fresh: bool = False,
    sync: bool = False,
    yes: bool = False,
    dry_run: bool = False,
) -> IngestReport:
    """Load the rows of one SELECT as documents.

    The query is streamed, read-only, from the database at the URL `source`, or else from the store's own.
    `text_fields` is one name or a list of names.
    """
    extract = OwnProse(line_breaks=line_breaks)
    name, fields = corpus or "sql", Fields(text_fields, id_field, title_field)
    with (
        closing(connect(checked_url(source))) if source else nullcontext(store.connection) as connection,
        closing(_rows(connection, query, shares_connection=not source)) as rows,
    ):
        skipped = Skipped()
        blank = Document("", "", "", file="The query", keep_all=keep_all)
        sources = [Source(query, documents_of(rows, blank, fields, skipped), extract, skipped)]
        return ingest_sources(
            store, name, language, sources, limit=limit, fresh=fresh, sync=sync, yes=yes, dry_run=dry_run
        )


def _rows(
    connection: Connection, query: str, *, shares_connection: bool
) -> Generator[dict[str, Any], None, None]:
    """Yield the rows of a query through a server-side cursor.

    The store's own connection commits while the rows are read, so there the cursor is declared WITH HOLD and
    the server keeps the result.
    """
    try:
        with ExitStack() as stack:
            cursor = connection.cursor("wordstill_source", row_factory=dict_row, withhold=shares_connection)
            stack.callback(_close, cursor)
            with ExitStack() as declaring:
                (declaring if shares_connection else stack).enter_context(connection.transaction())
                connection.execute("SET TRANSACTION READ ONLY")
                if not shares_connection:
                    stack.enter_context(without_timeouts(connection))
                cursor.execute(query.strip().rstrip(";"))
            names = [column.name for column in cursor.description or []]
            if repeated := {name for name in names if names.count(name) > 1}:
                raise InputError(f"The query has two columns named {min(repeated)!r}. Rename one with AS.")
            while rows := cursor.fetchmany(ROWS_PER_FETCH):
                yield from rows
    except psycopg.Error as error:
        cause = error.diag.message_primary or str(error).partition("\n")[0]
        hint = error.diag.message_hint or "Give one SELECT that returns id, text and title."
        raise InputError(f"The query failed: {cause}. {hint}") from None


def _close(cursor: psycopg.ServerCursor[Any]) -> None:
    with suppress(psycopg.errors.InvalidCursorName):  # A query that failed has taken its cursor with it.
        cursor.close()
