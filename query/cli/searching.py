"""Define the commands that read a search index."""

from pathlib import Path
from typing import Any

from wordstill import ingest, query
from wordstill.db.connection import Row
from wordstill.db.console.commands import RowFormat, command, option
from wordstill.db.console.messages import log
from wordstill.db.console.output import Format, print_rows
from wordstill.db.store import Store
from wordstill.query.cli.looking_up import app

OPTIONS = [
    option("corpus", str, None, "Default: the last corpus ingested that has an index."),
    option("k", int, 10, "How many rows to list."),
]


@command(app, *OPTIONS, option("among", Path, None, "Search only the ids in this file.", metavar="FILE"))
def search(store: Store, text: list[str], output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Find the documents that best answer TEXT. Example: query search storm door -white"""
    if "among" in options:
        options["among"] = ingest.read_ids(options["among"])
    _print_results(query.search(store, " ".join(text), **options), output_format)


@command(app, *OPTIONS)
def similar_documents(store: Store, id: str, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """List the documents that are most like the one with this ID. Example: query similar-documents 42"""
    _print_results(query.similar_documents(store, id, **options), output_format)


@command(app, *OPTIONS)
def suggest(store: Store, text: list[str], output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Complete a search that is being typed. Example: query suggest storm do"""
    print_rows(query.suggest(store, " ".join(text), **options), output_format)


def _print_results(found: list[Row], output_format: Format) -> None:
    titled = ["title"] * any(row["title"] for row in found)
    print_rows(found, output_format, ["rank", "document_id", "score", *titled, "snippet"])
    if not found:
        log.info("No document was found.")
