"""Convert a Word document (DOCX) to simple HTML."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from lxml import etree

from wordstill.db.errors import InputError
from wordstill.ingest.corpus.accounting import CODE, RUNNING_HEADERS
from wordstill.ingest.sources.text.elements import LEFT_OUT
from wordstill.ingest.sources.text.furniture import NAVIGATION

MOST_XML_BYTES = 100_000_000  # Some thousands of pages.

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# The other parts that hold text, in the order of reading, and the reason to leave each out.
_PARTS = {
    "footnotes": None,
    "endnotes": None,
    "comments": "reviewers' comments",
    "header": RUNNING_HEADERS,
    "footer": RUNNING_HEADERS,
}
_SIGNS = {"tab": " ", "ptab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_TABLE_TAGS = {"tbl": "table", "tr": "tr", "tc": "td"}
_UNREAD = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
# Word stores the names of its own styles in English, whatever the language of the document.
_STYLES = [
    (re.compile(r"heading \d|title$"), "h2", None),
    (re.compile(r"toc |table of figures"), "p", NAVIGATION),
    (re.compile(r"caption|subtitle"), "figcaption", None),
    (re.compile(r"list (?:bullet|number)"), "li", None),
    (re.compile(r"source code|code(?: ?block)?$"), "pre", CODE),
]


def docx_html(data: bytes, name: str) -> tuple[str, str]:
    """Return the title of a DOCX file, or "" if it has none, and its text as HTML for `html_blocks`.

    Tracked changes are read as if they had been accepted.
    """
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml.parser import parse_xml

    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{name} has a password, or is in Word's old format. Save it as a .docx with no password."
        )
    try:
        document = docx.Document(_xml_only(data, name))
        writer = _Writer(document.styles.element)
        pages = [writer.html(document.element)]
        links = [link for link in document.part.rels.values() if not link.is_external]
        for part, reason in _PARTS.items():
            for link in links:
                if link.reltype.endswith(f"/{part}"):
                    pages.append(_element("div", writer.html(parse_xml(link.target_part.blob)), reason))
        # python-docx would invent a title for a file with no properties.
        has_properties = any(
            link.reltype.endswith("/core-properties") for link in document.part.package.rels.values()
        )
        title = writer.title or (document.core_properties.title.strip() if has_properties else "")
    except (
        zipfile.BadZipFile, zlib.error, etree.LxmlError, OpcError,
        AttributeError, EOFError, KeyError, RuntimeError, TypeError, ValueError,
    ) as error:  # fmt: skip
        raise InputError(
            f"{name} is damaged, or is not a Word document ({error}). Open it and save it again as .docx."
        ) from None
    return title, f"<title>{escape(title)}</title>{''.join(pages)}"


def _xml_only(data: bytes, name: str) -> io.BytesIO:
    """Return a copy of the archive with its pictures emptied, since python-docx unpacks every part whole."""
    copy, room = io.BytesIO(), MOST_XML_BYTES
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        for member in {member.filename: member for member in source.infolist()}.values():
            content = b""
            if member.filename.lower().endswith((".xml", ".rels")):
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("unknown compression")
                room -= member.file_size
                if room < 0:
                    raise InputError(f"{name} unpacks to over {MOST_XML_BYTES:,} bytes of XML. Split it.")
                with source.open(member) as file:
                    content = file.read(member.file_size)  # The size bounds the work, even if it is a lie.
            target.writestr(member.filename, content)
    return copy


def _element(tag: str, content: str, reason: str | None = None) -> str:
    attribute = f' {LEFT_OUT}="{reason}"' if reason else ""
    return f"<{tag}{attribute}>{content}</{tag}>"


def _value(element: Any, *path: str) -> str | None:
    """Return the value of the property at a path below an element, or None if it is not set."""
    found = element.find("/".join(_W + step for step in path))
    return None if found is None else str(found.get(_W + "val", ""))


class _Writer:
    """Writes Word's XML as HTML. It descends into every element that it does not know, so no text is lost."""

    def __init__(self, styles: Any) -> None:
        self.title = ""
        self._styles = {style.get(_W + "styleId"): style for style in styles.iter(_W + "style")}
        self._boxes: list[str] = []  # Text boxes wait for the end of the paragraph that anchors them.

    def html(self, parent: Any) -> str:
        """Return the HTML for the children of an element."""
        parts = []
        for element in parent.iterchildren(etree.Element):
            name = element.tag.rpartition("}")[2]
            if name in _UNREAD:
                continue
            if name == "t":
                parts.append(escape(element.text or ""))
            elif name in _SIGNS:
                # A page break may fall inside a sentence.
                parts.append(" " if element.get(_W + "type") in ("page", "column") else _SIGNS[name])
            elif name == "p":
                parts.append(self._paragraph(element))
            elif name == "txbxContent":
                waiting, self._boxes = self._boxes, []
                box = self.html(element)
                self._boxes = waiting
                self._boxes.append(box)
            elif name == "AlternateContent":  # Each child holds the same text, for another version of Word.
                parts.append(self.html(element[0]) if len(element) else "")
            elif name in _TABLE_TAGS:
                parts.append(_element(_TABLE_TAGS[name], self.html(element)))
            else:
                parts.append(self.html(element))
        return "".join(parts)

    def _paragraph(self, paragraph: Any) -> str:
        content = self.html(paragraph)
        boxes, self._boxes = "".join(self._boxes), []
        if not self.title and any(_style_name(style) == "title" for style in self._lineage(paragraph)):
            self.title = " ".join(unescape(content.replace("<br>", " ")).split())
        tag, reason = self._role(paragraph)
        return _element(tag, content, reason) + boxes

    def _role(self, paragraph: Any) -> tuple[str, str | None]:
        """Return a paragraph's HTML tag, and any reason to leave it out."""
        lineage = list(self._lineage(paragraph))
        for style in lineage:
            for pattern, tag, reason in _STYLES:
                if pattern.match(_style_name(style)):
                    return tag, reason
        for path, tag, off in ((["outlineLvl"], "h2", "9"), (["numPr", "numId"], "li", "0")):
            values = (_value(source, "pPr", *path) for source in [paragraph, *lineage])
            if next(filter(None, values), off) != off:
                return tag, None
        return "p", None

    def _lineage(self, paragraph: Any) -> Iterator[Any]:
        """Yield a paragraph's style, and then those on which it is based."""
        style_id = _value(paragraph, "pPr", "pStyle")
        for _ in range(10):  # Styles may be based on each other in a circle.
            if style_id is None or style_id not in self._styles:
                return
            yield self._styles[style_id]
            style_id = _value(self._styles[style_id], "basedOn")


def _style_name(style: Any) -> str:
    return (_value(style, "name") or "").lower()
