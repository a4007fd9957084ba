"""Convert the files that cannot be read as a stream, each in a helper process and under a bound."""

import csv
import hashlib
import io
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

from wordstill.db.errors import InputError, StoreError
from wordstill.db.server.binaries import PANDOC
from wordstill.db.workers.bounded import Bound, BoundedPool, Exceeded
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Document
from wordstill.ingest.files.streams import (
    COMPRESSION_SUFFIXES,
    STANDARD_INPUT,
    name_of,
    raw_blocks,
    read_blocks,
)
from wordstill.ingest.sources.text.office import office_html
from wordstill.ingest.sources.text.pandoc import pandoc_html
from wordstill.ingest.sources.text.pdf import pdf_html
from wordstill.ingest.sources.text.prose import MARKUPS

BY_PANDOC = ("rst", "asciidoc", "latex", "epub", "odt", "rtf", "ipynb")
CONVERTED = ("pdf", "docx", "pptx", "workbook", *BY_PANDOC)


class Conversion:
    """Converts one file: to its title and HTML or, if it is a workbook, to each sheet's name and CSV."""

    def __init__(self, path: Path, file_format: str, encoding: str | None) -> None:
        self.path, self.name, self.format, self.encoding = path, name_of(path), file_format, encoding
        self._piped = list(raw_blocks(path)) if path == STANDARD_INPUT else None
        hasher, self.size = hashlib.blake2b(f"{file_format} {encoding}".encode(), digest_size=16), 0
        for block in self._piped or raw_blocks(path):
            hasher.update(block)
            self.size += len(block)
        self.digest = UUID(bytes=hasher.digest())
        try:
            if file_format in BY_PANDOC:
                PANDOC.program("pandoc")  # Any download is not to count against the file's bound.
        except StoreError as error:
            raise InputError(f"{self.name} is not read. {error}") from None

    def start(self, pool: BoundedPool) -> Callable[[], Any]:
        """Start the work, and return a function that waits for its result."""
        return partial(_result, pool.submit(_bound(self.size), self._run), self.name)

    def _run(self) -> Any:
        read = read_blocks if self.path.suffix.lower() in COMPRESSION_SUFFIXES else raw_blocks
        data = b"".join(self._piped or read(self.path))
        try:
            if self.format in BY_PANDOC:
                return "", pandoc_html(self.format, data, self.name, self.encoding)
            return {"pdf": pdf_html, "workbook": _sheets}.get(self.format, office_html)(data, self.name)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # Each parser has errors of its own, and damaged input may meet any.
            is_locked = data.startswith(b"\xd0\xcf\x11\xe0")
            cause = "it has a password, or is in an old format" if is_locked else error
            raise InputError(
                f"{self.name} cannot be read as {self.format} ({cause}). Save it anew."
            ) from None


def checked(document: Document, pool: BoundedPool) -> Document:
    """Return a document, once any long markup in it has been parsed within its bound."""
    if document.markup in MARKUPS and len(document.text) > limits.UNCHECKED_CHARACTERS:
        _result(pool.submit(_bound(len(document.text)), _count_blocks, document), document.file)
    return document


def _count_blocks(document: Document) -> int:
    return len(MARKUPS[str(document.markup)](document.text))


def _bound(size: int) -> Bound:
    return Bound(
        limits.SECONDS + limits.SECONDS_PER_BYTE * size, limits.MEMORY + limits.MEMORY_PER_BYTE * size
    )


def _result(call: Future[Any], name: str) -> Any:
    try:
        return call.result()
    except Exceeded as error:
        raise InputError(f"{name} {error}, and is not read. Split it, or save it as text.") from None


def _sheets(data: bytes, name: str) -> dict[str, str]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    workbook, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            rows = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
            writer = csv.writer(table := io.StringIO(), lineterminator="\n")
            writer.writerows(
                [f"{cell:.15g}" if type(cell) is float else cell for cell in row] for row in rows
            )
            sheets[f"{name} (sheet {sheet.name})"] = table.getvalue()
    return sheets
