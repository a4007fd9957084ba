"""Prepare an OpenDocument text for pandoc, which would keep its hidden text and lose its text boxes."""

import io
import zipfile

from lxml import etree

_NAMESPACES = {
    "draw": "urn:oasis:names:tc:opendocument:xmlns:drawing:1.0",
    "style": "urn:oasis:names:tc:opendocument:xmlns:style:1.0",
    "text": "urn:oasis:names:tc:opendocument:xmlns:text:1.0",
}
_HIDING_STYLES = "//style:style[style:text-properties/@text:display = 'none']/@style:name"
_HIDDEN = (
    "//*[contains($styles, concat(' ', @text:style-name, ' '))][@text:style-name] "
    "| //text:section[@text:display = 'none'] | //text:hidden-text[@text:is-hidden = 'true'] "
    "| //text:p[.//text:hidden-paragraph/@text:is-hidden = 'true']"
)
_BOXED = "//text:p//draw:text-box/* | //text:p//draw:custom-shape/text:p"


def as_shown(odt: bytes) -> bytes:
    """Return an ODT file without its hidden text, and with each text box after the paragraph that has it."""
    archive = zipfile.ZipFile(io.BytesIO(odt))
    if b":encryption-data" in archive.read("META-INF/manifest.xml"):
        raise ValueError("it has a password")
    content, styles = (archive.read(name) for name in ("content.xml", "styles.xml"))
    roots = [etree.fromstring(part, etree.XMLParser(huge_tree=True)) for part in (content, styles)]
    hiding = " ".join(name for root in roots for name in root.xpath(_HIDING_STYLES, namespaces=_NAMESPACES))
    for element in roots[0].xpath(_HIDDEN, namespaces=_NAMESPACES, styles=f" {hiding} "):
        element.tag = "hidden"
    etree.strip_elements(roots[0], "hidden", with_tail=False)
    for block in reversed(roots[0].xpath(_BOXED, namespaces=_NAMESPACES)):
        block.xpath("ancestor::text:p", namespaces=_NAMESPACES)[0].addnext(block)
    with zipfile.ZipFile(prepared := io.BytesIO(), "w") as copy:
        for name in filter(lambda name: name.endswith(".xml"), archive.namelist()):
            copy.writestr(name, etree.tostring(roots[0]) if name == "content.xml" else archive.read(name))
    return prepared.getvalue()
