"""Print a file's paragraphs as JSON, as an extractor that shares no code with Wordstill finds them.

Run by reading.py, in an environment of its own:
    pip install beautifulsoup4 docutils ebooklib markdown nbformat odfpy openpyxl python-pptx wikiextractor
It also needs the programs asciidoctor, detex, pdftotext and soffice (LibreOffice).
"""

import html
import io
import json
import re
import subprocess
import sys
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def of_html(page: str | bytes) -> list[str]:
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(page, "html.parser")
    for element in soup(["pre", "nav", "script", "style"]):
        element.decompose()
    for element in soup("br"):
        element.replace_with(" ")
    # Innermost first, so that no text is counted twice.
    return [element.extract().get_text() for element in reversed(soup(["p", "li", "dd", "td"]))]


def docutils(path: Path) -> list[str]:
    from docutils import core, nodes

    settings = {"report_level": 5, "halt_level": 5, "file_insertion_enabled": False}
    tree = core.publish_doctree(path.read_text(), settings_overrides=settings)
    # Sphinx's roles and directives are errors to docutils, and it quotes their source.
    for node in list(tree.findall(lambda node: isinstance(node, nodes.system_message | nodes.problematic))):
        node.parent.remove(node)
    return [node.astext() for node in tree.findall(nodes.paragraph)]


def asciidoctor(path: Path) -> list[str]:
    return of_html(output_of("asciidoctor", "--safe-mode=secure", "--embedded", "--out-file=-", path))


def detex(path: Path) -> list[str]:
    text = output_of("detex", "-l", "-n", path)
    return re.split(r"\n\s*\n", text)


def ebooklib(path: Path) -> list[str]:
    from ebooklib import epub

    book = epub.read_epub(path)
    return [
        text
        for id_, linear in book.spine
        if linear != "no"
        for text in of_html(book.get_item_with_id(id_).content)
    ]


def odfpy(path: Path) -> list[str]:
    from odf import opendocument, teletype, text

    # It is given the text alone, since it fails on many a real file's manifest.
    opendocument.OpenDocumentText().write(blank := io.BytesIO())
    with zipfile.ZipFile(blank) as frame, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        for name in frame.namelist():
            target.writestr(name, (zipfile.ZipFile(path) if name == "content.xml" else frame).read(name))
    paragraphs = []
    for element in reversed(opendocument.load(copy).body.getElementsByType(text.P)):
        if element.parentNode.tagName != "text:index-body":  # A table of contents.
            paragraphs.append(teletype.extractText(element))
        element.childNodes = []
    return paragraphs


def libreoffice(path: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        output_of(
            "soffice", "--headless", "--convert-to", "txt:Text (encoded):UTF8", "--outdir", folder, path
        )
        return next(Path(folder).iterdir()).read_text().split("\n")


def pdftotext(path: Path) -> list[str]:
    """Return its paragraphs that are prose: 20 words or more, four in five plain, with a sentence's end."""
    text = unicodedata.normalize("NFKC", output_of("pdftotext", "-q", path, "-"))
    plain = re.compile(r"\W?[^\W\d_]+(?:['’-][^\W\d_]+)*\W{0,2}")
    return [
        paragraph
        for paragraph in re.split(r"\n\s*\n|\f", text)
        if len(words := paragraph.split()) >= 20
        and sum(bool(plain.fullmatch(word)) for word in words) >= 0.8 * len(words)
        and re.search(r"\w[.?!](?:\s|$)", paragraph)
    ]


def python_pptx(path: Path) -> list[str]:
    from pptx import Presentation

    def frames(shapes: Any) -> Iterator[Any]:
        for shape in shapes:
            yield from frames(getattr(shape, "shapes", []))
            if shape.has_text_frame:
                yield shape.text_frame
            if getattr(shape, "has_table", False):
                yield from (cell.text_frame for cell in shape.table.iter_cells())

    found = []
    for slide in Presentation(path).slides:
        found += [*frames(slide.shapes), slide.has_notes_slide and slide.notes_slide.notes_text_frame]
    return [paragraph.text for frame in found if frame for paragraph in frame.paragraphs]


def nbformat(path: Path) -> list[str]:
    import markdown
    import nbformat

    sources = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown"]
    formula = re.compile(r"\$\$.*?\$\$|\$[^$\n]+\$|\\begin\{(\w+\*?)\}.*?\\end\{\1\}", re.DOTALL)
    pages = (markdown.markdown(formula.sub("", source), extensions=["extra"]) for source in sources)
    return [text for page in pages for text in of_html(page)]


def openpyxl(path: Path) -> list[str]:
    from openpyxl import load_workbook

    sheets = [sheet for sheet in load_workbook(path, data_only=True) if sheet.sheet_state == "visible"]
    cells = (cell for sheet in sheets for row in sheet.values for cell in row if isinstance(cell, str))
    return sorted(set(cells))  # Rows with the same text are one document.


def wikiextractor(path: Path) -> list[str]:
    xml = path.read_bytes()
    if b"</siteinfo>" not in xml[:20_000]:  # It cannot start without one.
        header = b'<siteinfo>\n<namespace key="10">Template</namespace>\n</siteinfo>\n'
        xml = header + xml[xml.index(b"<page>") :]
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "dump.xml")).write_bytes(xml)
        options = ["--json", "--no-templates", "--quiet", "--output=-"]
        output = output_of(sys.executable, "-m", "wikiextractor.WikiExtractor", *options, copy)
    texts = (html.unescape(json.loads(line)["text"]) for line in output.split("\n") if line.startswith("{"))
    return [line for text in texts for line in text.split("\n")]


EXTRACTORS = {
    ".rst": docutils,
    ".adoc": asciidoctor,
    ".tex": detex,
    ".epub": ebooklib,
    ".odt": odfpy,
    ".rtf": libreoffice,
    ".docx": libreoffice,
    ".pdf": pdftotext,
    ".pptx": python_pptx,
    ".ipynb": nbformat,
    ".xlsx": openpyxl,
    ".xml": wikiextractor,
}

if __name__ == "__main__":
    file = Path(sys.argv[1])
    print(json.dumps(EXTRACTORS[file.suffix](file)))
