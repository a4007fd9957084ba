"""Read the text layer of a PDF as simple HTML."""

from contextlib import closing, suppress
from html import escape

from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.ingest.corpus.documents import Kind
from wordstill.ingest.sources.text.elements import marked

FEWEST_PAGE_CHARACTERS = 20  # A scanned page may still have a number or a stamp as text.

_TAGS = {Kind.SENTENCE: "p", Kind.HEADING: "h2", Kind.ITEM: "li", Kind.CELL: "td", Kind.LINE: "address"}


def pdf_html(data: bytes, name: str) -> tuple[str, str]:
    """Return a PDF's title, or "" if it has none, and its blocks as HTML."""
    import pypdfium2

    from wordstill.ingest.sources.text.pdf_layout import pdf_blocks
    from wordstill.ingest.sources.text.pdf_lines import Font, page_lines

    fonts: dict[bytes, Font] = {}
    title, pages = "", []
    try:
        with pypdfium2.PdfDocument(data) as document:
            with suppress(UnicodeDecodeError):  # A garbled title is no reason to lose the text.
                title = " ".join(document.get_metadata_value("Title").split())
            for page in document:
                with closing(page), closing(page.get_textpage()) as text_page:
                    pages.append(list(page_lines(text_page, fonts)))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is protected by a password. Save a copy without one.") from None
        raise InputError(f"{name} is damaged, or is not a PDF. Download or export it again.") from None
    empty = sum(sum(len(line.text) for line in page) < FEWEST_PAGE_CHARACTERS for page in pages)
    if empty * 2 > len(pages):
        remedy = "If it is a scan, run OCR on it first, for instance with ocrmypdf."
        log.warning("%s has little or no text on %d of its %d pages. %s", name, empty, len(pages), remedy)
    return title, "\n".join(marked(_TAGS[kind], escape(text), why) for text, kind, why in pdf_blocks(pages))
