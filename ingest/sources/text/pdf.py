"""Read the text layer of a PDF as plain text."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import closing
from html import escape
from typing import Any

from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Kind
from wordstill.ingest.sources.text.elements import LEFT_OUT
from wordstill.ingest.sources.text.layout import LineBreaks, blocks_of
from wordstill.ingest.sources.text.pdf_layout import PdfLine, plain_pages

FEWEST_PAGE_CHARACTERS = 20  # A scanned page may still have a number or a stamp as text.
MARGIN = 0.1  # The share of a page's height, at its top and bottom, in which running headers stand.

# PDFium puts U+FFFE or U+0002 in place of a hyphen at the end of a line, and leaves out the line break.
_LINE = re.compile("[^\\s\ufffe\x02][^\r\n\ufffe\x02]*[\ufffe\x02]?")
_HYPHENS = str.maketrans("\ufffe\x02\f", "-- ")
_SIZE_SAMPLES = 5

log = logging.getLogger(__name__)


def pdf_html(data: bytes, name: str) -> tuple[str, str]:
    """Return a PDF's title, or "" if it has none, and its blocks as simple HTML."""
    title, text = pdf_text(data, name)
    html = []
    for block in blocks_of(text, "en", LineBreaks.AUTO):
        tag = {Kind.HEADING: "h2", Kind.ITEM: "li", Kind.CELL: "td", Kind.LINE: "address"}.get(
            block.kind, "p"
        )
        reason = f' {LEFT_OUT}="{block.left_out}"' if block.left_out else ""
        html.append(f"<{tag}{reason}>{escape(block.text)}</{tag}>")
    return title, "\n".join(html)


def pdf_text(data: bytes, name: str) -> tuple[str, str]:
    """Return a PDF's title, or "" if it has none, and its text with a form feed after each page.

    A blank line ends a paragraph, and a heading in large type starts with "# ". Logs a warning if most pages
    have no text. Raises InputError if the file is damaged, locked or too long.
    """
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as document:
            title = _title(document)
            pages = list(_pages(document, name))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is protected by a password. Save a copy without one.") from None
        raise InputError(f"{name} is damaged, or is not a PDF. Download or export it again.") from None
    empty = sum(sum(len(line.text) for line in page) < FEWEST_PAGE_CHARACTERS for page in pages)
    if empty * 2 > len(pages):
        log.warning(
            "%s has little or no text on %s of its %s pages. If it is a scan, run OCR on it first, "
            "for instance with ocrmypdf.",
            name,
            f"{empty:,}",
            f"{len(pages):,}",
        )
    return title, "".join(plain_pages(pages))


def _title(document: Any) -> str:
    try:
        return " ".join(document.get_metadata_value("Title").split())
    except UnicodeDecodeError:  # A garbled title is no reason to lose the text.
        return ""


def _pages(document: Any, name: str) -> Iterator[list[PdfLine]]:
    characters = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text_page:
            characters += text_page.count_chars() + 1
            if characters > limits.PAGE_CHARACTERS:
                raise InputError(
                    f"{name} has over {limits.PAGE_CHARACTERS:,} characters, the limit for a PDF. Split it."
                )
            yield list(_lines(page, text_page))


def _lines(page: Any, text_page: Any) -> Iterator[PdfLine]:
    """Yield a page's lines in PDFium's order, which is usually the order of reading."""
    from ctypes import c_double

    from pypdfium2 import raw

    _, bottom, _, top = page.get_bbox()
    matrix, x, y = raw.FS_MATRIX(), c_double(), c_double()
    text = text_page.get_text_range(errors="replace")
    position = units = 0  # PDFium counts in UTF-16.
    for found in _LINE.finditer(text):
        units += len(text[position : found.start()].encode("utf-16-le")) // 2
        position, line = found.start(), found[0].rstrip()
        # Several characters are measured, as any one may be a footnote's mark or a formula's.
        samples = []
        for offset in {len(line) * n // _SIZE_SAMPLES for n in range(_SIZE_SAMPLES)}:
            index = raw.FPDFText_GetCharIndexFromTextIndex(text_page, units + offset)
            if line[offset] != " " and raw.FPDFText_GetMatrix(text_page, index, matrix):
                raw.FPDFText_GetCharOrigin(text_page, index, x, y)
                scale = math.hypot(matrix.c, matrix.d) or 1
                size = raw.FPDFText_GetFontSize(text_page, index) * scale
                is_turned = abs(matrix.b) > abs(matrix.a)
                baseline = math.copysign(x.value, matrix.c) if is_turned else y.value
                samples.append((round(abs(size), 1), baseline, y.value))
        size, baseline, height = sorted(samples)[len(samples) // 2] if samples else (0, 0, 0)
        reach = MARGIN * (top - bottom)
        margin = (height < bottom + reach) - (height > top - reach)
        yield PdfLine(line.translate(_HYPHENS), size, baseline, margin)
