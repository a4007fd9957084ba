"""Convert Word documents and PowerPoint presentations to simple HTML.

Pandoc reads both, but it is several times slower, keeps hidden text, and loses speaker notes.
"""

import email
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from html import escape, unescape
from typing import Any, cast

from lxml import etree

from wordstill.ingest.corpus.accounting import CODE, HIDDEN, RUNNING_HEADERS
from wordstill.ingest.files.decoding import decode
from wordstill.ingest.sources.text.elements import marked
from wordstill.ingest.sources.text.furniture import NAVIGATION
from wordstill.ingest.sources.text.pandoc import pandoc_html

# The other parts that hold text, in the order of reading, and the reason to leave each out.
_PARTS = {
    **dict.fromkeys(["footnotes", "endnotes", "diagramData", "notesSlide"]),
    **dict.fromkeys(["header", "footer"], RUNNING_HEADERS),
    "comments": "reviewers' comments",
}
_SIGNS = {"tab": " ", "ptab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_TABLE_TAGS = {"tbl": "table", "tr": "tr", "tc": "td"}
_UNREAD = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
# Word stores the names of its own styles in English, whatever the language of the document.
_STYLES = [
    (re.compile(r"title$"), "h1", None),
    (re.compile(r"heading \d"), "h2", None),
    (re.compile(r"toc |table of figures"), "p", NAVIGATION),
    (re.compile(r"caption|subtitle"), "figcaption", None),
    (re.compile(r"list (?:bullet|number)"), "li", None),
    (re.compile(r"source code|code(?: ?block)?$"), "pre", CODE),
]
_PLACEHOLDERS = {
    "ctrTitle": ("h1", None),
    "title": ("h2", None),
    **dict.fromkeys(["hdr", "ftr", "dt", "sldNum"], ("div", RUNNING_HEADERS)),
}


def office_html(data: bytes, name: str) -> tuple[str, str]:
    """Return the title of a DOCX or PPTX file, or "" if it has none, and its text as HTML.

    Tracked changes are read as if they had been accepted.
    """
    package = _Part(zipfile.ZipFile(io.BytesIO(data)), "", name)
    (main,) = package.linked("officeDocument")
    page = main.html()
    titles = [unescape(re.sub("<[^>]*>", " ", shown)) for shown in re.findall("<h1>(.*?)</h1>", page)[:1]]
    titles += [part.xml().findtext("{*}title", "") for part in package.linked("core-properties")]
    title = " ".join(titles[0].split()) if titles else ""
    return title, f"<title>{escape(title)}</title>{page}" if "<h1>" in page else page


def _setting(element: Any, path: str, attribute: str = "val") -> str | None:
    """Return an attribute of the element at a path: "" if it is absent, and None if the element is.

    Namespaces are ignored, since Strict Open XML has its own.
    """
    found = element.find("{*}" + path.replace("/", "/{*}")) if path else element
    if found is None:
        return None
    return next((value for key, value in found.items() if key.rpartition("}")[2] == attribute), "")


class _Part:
    """Writes one part of the archive as HTML. It descends into any unknown element, so no text is lost."""

    def __init__(self, archive: zipfile.ZipFile, path: str, name: str, styles: Any = None) -> None:
        self.archive, self.path, self.name = archive, path, name
        folder, file = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        links = etree.fromstring(archive.read(listing)) if listing in archive.NameToInfo else []
        self._links = {
            link.get("Id"): (link.get("Type").rpartition("/")[2], target)
            for link in links
            if (target := posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"))
            in archive.NameToInfo
        }
        self._styles = styles
        self._boxes: list[str] = []  # Text boxes wait for the end of the paragraph that anchors them.

    def xml(self) -> Any:
        """Return the part's root element."""
        return etree.fromstring(self.archive.read(self.path))

    def linked(self, kind: str) -> list["_Part"]:
        """Return the parts of one kind to which this one links."""
        return [self._part(link) for link, (found, _) in self._links.items() if found == kind]

    def html(self) -> str:
        """Return the text of this part, and of its notes, headers and the like."""
        styles = (style for part in self.linked("styles") for style in part.xml().iter("{*}style"))
        self._styles = self._styles or {_setting(style, "", "styleId"): style for style in styles}
        others = (
            marked("div", part.html(), why) for kind, why in _PARTS.items() for part in self.linked(kind)
        )
        return self._children(self.xml()) + "".join(others)

    def imported(self) -> str:
        """Return the text of a file that a Word document holds unconverted, as report generators write it."""
        data = self.archive.read(self.path)
        if data.startswith(b"PK"):
            return office_html(data, self.name)[1]
        if data.startswith(b"{\\rtf"):
            return pandoc_html("rtf", data, self.name)
        for page in email.message_from_bytes(data).walk():  # MHTML
            if page.get_content_type() == "text/html":
                data = cast(bytes, page.get_payload(decode=True))
        return marked("div", "".join(decode(iter([data]), self.name)))

    def _part(self, link: str) -> "_Part":
        return _Part(self.archive, self._links[link][1], self.name, self._styles)

    def _children(self, parent: Any) -> str:
        parts, carried = [], ""
        for element in parent.iterchildren(etree.Element):
            name = element.tag.rpartition("}")[2]
            if name == "p":
                carried += self._children(element)
                if not _runs_on(element):
                    tag, reason = self._role(element)
                    parts += [marked(tag, carried, reason), *self._boxes] if carried or self._boxes else []
                    carried, self._boxes = "", []
            elif name not in _UNREAD:
                parts.append(self._other(element, name))
        return "".join(parts) + (carried and marked("p", carried))

    def _other(self, element: Any, name: str) -> str:
        """Return the HTML for any element but a paragraph."""
        if name == "t" and not len(element):
            return escape(element.text or "")
        if name in _SIGNS:  # A page break may fall inside a sentence.
            return " " if _setting(element, "", "type") in ("page", "column") else _SIGNS[name]
        if name == "txbxContent":
            waiting, self._boxes = self._boxes, []
            self._boxes = [*waiting, self._children(element)]
            return ""
        if name == "AlternateContent":  # Each child holds the same text, for another version of Office.
            return self._children(element[0]) if len(element) else ""
        if name in ("sldId", "altChunk"):
            parts = [self._part(link) for link in element.values() if link in self._links]
            return "".join(part.html() if name == "sldId" else part.imported() for part in parts)
        content = self._children(element)
        if name == "r" and content and self._is_hidden(element):
            return marked("span", content, HIDDEN)
        if name == "sdt" and _setting(element, "sdtPr/showingPlcHdr") in ("", "1", "true"):
            return marked("span", content, HIDDEN)
        if name == "sp" and (role := _PLACEHOLDERS.get(_setting(element, "nvSpPr/nvPr/ph", "type") or "")):
            return marked(role[0], re.sub("</?p>", " ", content), role[1])
        return marked(_TABLE_TAGS[name], content) if name in _TABLE_TAGS else content

    def _is_hidden(self, run: Any) -> bool:
        sources = [run, *self._lineage(run, "rPr/rStyle"), *self._lineage(run.getparent(), "pPr/pStyle")]
        values = (_setting(source, "rPr/vanish") for source in sources)
        return next((value for value in values if value is not None), "0") not in ("0", "false", "off")

    def _role(self, paragraph: Any) -> tuple[str, str | None]:
        """Return a paragraph's HTML tag, and any reason to leave it out."""
        lineage = list(self._lineage(paragraph, "pPr/pStyle"))
        for style in lineage:
            for pattern, tag, reason in _STYLES:
                if pattern.match((_setting(style, "name") or "").lower()):
                    return tag, reason
        for path, tag, off in (("pPr/outlineLvl", "h2", "9"), ("pPr/numPr/numId", "li", "0")):
            if next(filter(None, (_setting(source, path) for source in [paragraph, *lineage])), off) != off:
                return tag, None
        return "p", None

    def _lineage(self, element: Any, path: str) -> Iterator[Any]:
        """Yield the style that is named at a path, and then those on which it is based."""
        for _ in range(10):  # Styles may be based on each other in a circle.
            if (element := self._styles.get(_setting(element, path))) is None:
                return
            yield element
            path = "basedOn"


def _runs_on(paragraph: Any) -> bool:
    """Return whether a paragraph is a drop capital, or has had its closing mark deleted."""
    is_deleted = any(_setting(paragraph, f"pPr/rPr/{change}") is not None for change in ("del", "moveFrom"))
    return is_deleted or _setting(paragraph, "pPr/framePr", "dropCap") in ("drop", "margin")
