"""The formats that are converted: Office's, pandoc's and workbooks."""

import gzip
import io
import json
import re
import subprocess
import zipfile
from collections import Counter

import docx
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from support import stored_sentences
from wordstill import db, ingest
from wordstill.db.server import binaries
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Document
from wordstill.ingest.files.fields import Fields
from wordstill.ingest.sources.text.html import html_blocks
from wordstill.ingest.sources.text.office import office_html
from wordstill.ingest.sources.text.pandoc import pandoc_html, with_included
from wordstill.ingest.sources.text.readers import FileReader

ONE, TWO = "The mill grinds rye on Mondays.", "The weir holds the water back."
TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def kept(page):
    return [block.text for block in html_blocks(page) if not block.left_out]


def left_out(page):
    return [(block.left_out, block.text) for block in html_blocks(page) if block.left_out]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def word_file(body, namespace=TRANSITIONAL, **others):
    """Return a Word file. Each other part is given under its kind, as XML or as bytes."""

    def links(kinds):
        listed = (f'<Relationship Id="{kind}" Type="x/{kind}" Target="/word/{kind}"/>' for kind in kinds)
        return f"<Relationships>{''.join(listed)}</Relationships>"

    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", links(["officeDocument"]))
        archive.writestr("word/_rels/officeDocument.rels", links(others))
        for kind, content in {"officeDocument": body, **others}.items():
            xml = f'<w:root xmlns:w="{namespace}" xmlns:r="r" xmlns:mc="mc">{content}</w:root>'
            archive.writestr(f"word/{kind}", content if isinstance(content, bytes) else xml)
    return file.getvalue()


def word_html(body, *arguments, **others):
    return office_html(word_file(body, *arguments, **others), "a.docx")[1]


def by_pandoc(markdown, to):
    command = [binaries.PANDOC.program("pandoc"), "--standalone", f"--to={to}", "--output=-"]
    return subprocess.check_output(command, input=markdown.encode())


def workbook(**sheets):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name == "hidden":
                sheet.hide()
    return file.getvalue()


def test_a_word_document_keeps_its_structure():
    document = docx.Document()
    document.add_heading("Mills & weirs", 0)
    document.add_heading("Wheels", 1)
    document.add_paragraph("Use a <script> tag.")
    document.add_paragraph("oak", "List Bullet")
    document.add_paragraph("Sizes", "Caption")
    row = document.add_table(1, 2).rows[0]
    row.cells[0].merge(row.cells[1]).text = "wide"
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.save(file := io.BytesIO())
    title, page = office_html(file.getvalue(), "a.docx")
    assert title == "Mills & weirs"
    assert [(block.kind, block.text) for block in html_blocks(page) if not block.left_out] == [
        ("title", "Mills & weirs"),
        ("heading", "Wheels"),
        ("sentence", "Use a <script> tag."),
        ("item", "oak"),
        ("line", "Sizes"),
        ("cell", "wide"),
    ]
    assert left_out(page) == [("running headers", "Draft")]


@pytest.mark.parametrize("namespace", [TRANSITIONAL, STRICT])
def test_word_text_is_found_in_links_controls_changes_boxes_and_footnotes(namespace):
    box = f"<w:txbxContent>{paragraph(run(TWO))}</w:txbxContent>"
    body = paragraph(
        f"<w:hyperlink>{run('The mill ')}</w:hyperlink><w:r><mc:AlternateContent>"
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>"
        f"<w:del>{run('sells ')}</w:del><w:ins>{run('grinds ')}</w:ins>"
        "<w:r><w:instrText>REF</w:instrText></w:r>"
        f"<w:sdt><w:sdtContent>{run('rye on Mondays.')}</w:sdtContent></w:sdt>"
    )
    assert kept(word_html(body, namespace, footnotes=paragraph(run("Not in May.")))) == [
        ONE,
        TWO,
        "Not in May.",
    ]


def test_hidden_text_and_placeholders_are_counted_and_not_stored():
    styles = '<w:style w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>'
    prompt = "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>"
    body = (
        paragraph(run(ONE, '<w:vanish w:val="0"/>') + run(" Ask for more.", "<w:vanish/>"))
        + paragraph(run("By a style.", '<w:rStyle w:val="Aside"/>'))
        + paragraph(run("By its paragraph."), '<w:pStyle w:val="Aside"/>')
        + prompt.format(paragraph(run("Type your name.")))
    )
    page = word_html(body, styles=styles)
    assert kept(page) == [ONE]
    hidden = ["Ask for more.", "By a style.", "By its paragraph.", "Type your name."]
    assert left_out(page) == [("hidden text", text) for text in hidden]


@settings(max_examples=20, deadline=None)
@given(
    st.integers(1, len(ONE) - 1),
    st.sampled_from(["<w:rPr><w:del/></w:rPr>", '<w:framePr w:dropCap="drop"/>']),
)
def test_a_drop_capital_or_a_deleted_paragraph_mark_cuts_nothing(at, mark):
    body = paragraph(run(ONE[:at]), mark) + paragraph(run(ONE[at:])) + paragraph(run(TWO), mark)
    assert kept(word_html(body)) == [ONE, TWO]


@pytest.mark.parametrize(
    "chunk",
    [
        f"<html><body><p>{TWO}</p></body></html>".encode(),
        b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>The weir ho=\n"
        b"lds the water back.",
        word_file(paragraph(run(TWO))),
        rf"{{\rtf1 {TWO}}}".encode(),
    ],
    ids=["html", "mhtml", "docx", "rtf"],
)
def test_a_file_that_word_imports_is_read_in_its_place(chunk):
    assert kept(word_html('<w:altChunk r:id="aFChunk"/>' + paragraph(run(ONE)), aFChunk=chunk)) == [TWO, ONE]


def test_slides_are_read_in_order_with_their_speaker_notes():
    talk = by_pandoc(
        f"% Mills\n\n# Wheels\n\n{ONE}\n\n::: notes\nSmile here.\n:::\n\n# Weirs\n\n{TWO}", "pptx"
    )
    title, page = office_html(talk, "a.pptx")
    assert (title, kept(page)) == ("Mills", ["Mills", "Wheels", ONE, "Smile here.", "Weirs", TWO])


@pytest.mark.parametrize(
    ("file_format", "source"),
    [
        (
            "rst",
            "The :func:`~town.mill` grinds :ref:`rye <grain>` on Mondays.\n\n.. code-block:: sh\n\n   ls",
        ),
        ("rst", f".. toctree::\n\n   wheels\n\n.. autoclass:: Mill\n\n.. versionadded:: 2.1\n   {ONE}"),
        (
            "asciidoc",
            "// A remark.\n:g: rye\n\nThe mill(((mills))) grinds {g} on *Mondays*.\n\ninclude::b.adoc[]",
        ),
        (
            "latex",
            "\\newcommand{\\g}{rye}\\begin{document}% A remark.\n"
            "The \\term{mill}\\index{mills} grinds \\g{} on Mondays~\\cite{a}.\\end{document}",
        ),
        (
            "latex",
            "\\begin{claim}The mill grinds \\[x^2\\] rye $\\own{y}$ on Mondays \\citep{a}.\\end{claim}",
        ),
        ("latex", f"\\setup{{a}}{{b}}\n\n\\owncaption[Mill]{{{ONE}}}"),
        ("asciidoc", "The mill grinds rye on Mondays <<_days>>."),
        ("asciidoc", f"ifndef::short[]\n{ONE}\nendif::[]"),
        ("rtf", r"{\rtf1 The mill {\v never }grinds {\deleted oats }rye on Mondays.}"),
    ],
)
def test_markup_gives_its_prose_and_no_debris(file_format, source):
    assert kept(pandoc_html(file_format, source.encode(), "a")) == [ONE]


@pytest.mark.parametrize("file_format", ["odt", "epub"])
def test_preformatted_text_in_a_book_is_judged_by_its_words(file_format):
    book = by_pandoc(f"```\n{ONE}\n```\n\n{TWO}\n\n```\nx = f(y)\n```", file_format)
    page = pandoc_html(file_format, book, "a")
    assert (kept(page)[-2:], left_out(page)) == ([ONE, TWO], [("code", "x = f(y)")])


def test_a_standard_that_sphinx_cites_keeps_its_name():
    assert kept(pandoc_html("rst", b"Read :rfc:`1035` first.", "a")) == ["Read RFC 1035 first."]


def test_odt_gives_its_text_boxes_and_no_hidden_text():
    style = '<style:style style:name="Unseen"><style:text-properties text:display="none"/></style:style>'
    box = f"<draw:frame><draw:text-box><text:p>{TWO}</text:p></draw:text-box></draw:frame>"
    body = (
        f'<text:p>The mill <text:span text:style-name="Unseen">secretly </text:span>grinds{box} rye on '
        'Mondays.</text:p><text:section text:display="none"><text:p>The price is low.</text:p></text:section>'
    )
    plain = zipfile.ZipFile(io.BytesIO(by_pandoc("Gone.", "odt")))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as changed:
        for name in plain.namelist():
            part = re.sub(r"<text:p [^>]*>Gone.</text:p>", body, plain.read(name).decode("latin-1"))
            changed.writestr(
                name, part.replace("</office:styles>", f"{style}</office:styles>").encode("latin-1")
            )
    assert kept(pandoc_html("odt", file.getvalue(), "a")) == [ONE, TWO]


def test_latex_that_pandoc_gives_up_on_loses_only_a_paragraph():
    body = f"{ONE}\n\nLee \\and Kim\n\n\\begin{{quote}}\\it\n\n{TWO}\\end{{quote}}"
    paper = f"\\title{{Mills}}\\begin{{document}}{body}\\end{{document}}"
    page = pandoc_html("latex", paper.encode(), "a")
    assert kept(page) == ["Mills", ONE, TWO]
    assert left_out(page) == [("LaTeX that cannot be read", "Lee \\and Kim")]


def test_a_paper_keeps_its_title_abstract_and_simple_formulas():
    body = rf"\begin{{abstract}}{ONE}\end{{abstract}}Let $\alpha$ be."
    paper = rf"\title{{Mills}}\begin{{document}}{body}\end{{document}}"
    assert kept(pandoc_html("latex", paper.encode(), "a")) == ["Mills", ONE, "Let α be."]


def test_a_notebook_gives_its_prose_and_neither_code_nor_output():
    output = {"output_type": "stream", "name": "stdout", "text": "The run has ended well."}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ONE.replace("mill", "{term}`mill`")},
        {"cell_type": "code", "metadata": {}, "source": "grind()", "execution_count": 1, "outputs": [output]},
    ]
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": cells})
    page = pandoc_html("ipynb", notebook.encode(), "a")
    assert (kept(page), left_out(page)) == ([ONE], [("code", "grind()")])


@pytest.mark.parametrize(
    ("charset", "encoding", "text"), [(204, "cp1251", "Мельница"), (128, "cp932", "水車小屋")]
)
def test_rtf_is_read_in_the_code_page_of_its_font(charset, encoding, text):
    escaped = "".join(f"\\'{byte:02x}" for byte in text.encode(encoding))
    source = (
        rf"{{\rtf1\ansicpg1252{{\fonttbl{{\f0 A;}}{{\f1\fcharset{charset} B;}}}}\f1 {escaped} \f0 caf\'e9}}"
    )
    assert kept(pandoc_html("rtf", source.encode(), "a")) == [f"{text} café"]


@pytest.mark.parametrize(
    ("file_format", "source"),
    [
        ("latex", "\\input{%s}"),
        ("latex", "\\begin{own}Read this here: \\input{%s} \\lstinputlisting{%s}\\end{own}"),
        ("rst", ".. include:: %s\n\n.. raw:: html\n   :file: %s"),
        ("asciidoc", "include::%s[]"),
    ],
)
def test_a_document_cannot_take_in_another_file(write, file_format, source):
    private = write("private.tex", "The safe opens with swordfish.")
    assert "swordfish" not in pandoc_html(file_format, source.replace("%s", str(private)).encode(), "a")


def test_the_files_that_a_named_file_includes_follow_it(write):
    main = write("book/main.tex", "\\input{parts/a}\n% \\input{old}\n\\include{../private}\n\\input{lost}")
    first, second = (
        write("book/parts/a.tex", "\\input{main}\n\\input{parts/b.tex}"),
        write("book/parts/b.tex", ""),
    )
    write("book/old.tex", ""), write("private.tex", "")
    assert list(with_included(main)) == [main, first, second]


def test_a_folder_of_every_format_is_read_past_its_bad_files(store, write, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY", 200_000_000)
    writers = {"rst": "rst", "adoc": "asciidoc", "tex": "latex", "epub": "epub", "odt": "odt", "rtf": "rtf"}
    writers |= {"ipynb": "ipynb", "docx": "docx", "pptx": "pptx"}
    texts = [f"The {suffix} café is open." for suffix in writers]
    for text, (suffix, writer) in zip(texts, writers.items(), strict=True):
        write(f"all/good.{suffix}", by_pandoc(text, writer))
    write("all/cut.epub", by_pandoc(ONE, "epub")[:-200])
    write("all/huge.docx", word_file("<w:p/>" * 5_000_000))
    folder = write("all/locked.docx", b"\xd0\xcf\x11\xe0" + bytes(500)).parent
    faults = r"cut.epub cannot be read.*\n.*huge.docx needs over 0.2 GB.*\n.*locked.docx .* password"
    with pytest.raises(db.InputError, match=faults):
        ingest.ingest_text(store, folder, language="en")
    assert [text for text in sorted(stored_sentences(store)) if " " in text] == sorted(texts)


def read(path, **options):
    reader = FileReader(options.pop("fields", Fields()), **options)
    return list(reader.read([(path, Document("a", "", "", file=path.name))])), reader


def test_long_markup_is_parsed_under_the_bound_too(write, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.5)
    monkeypatch.setattr(limits, "SECONDS_PER_BYTE", 0)
    documents, reader = read(write("a.md", "[" * 600_000))
    assert not documents and "a.md takes over" in str(reader.skipped.faults[0])


def test_a_stored_file_is_not_converted_again(write):
    (document,), reader = read(write("a.docx", b"not even a Word file"), is_stored=lambda blank: True)
    assert document.file_digest and not reader.skipped.faults


def test_inline_pictures_do_not_count_as_text(write):
    page = f'<p>{ONE}</p><img src="data:image/png;base64,{"Ab+/" * 5_000_000}"><p>{TWO}</p>'
    (document,), _ = read(write("a.html.gz", gzip.compress(page.encode(), 1)))
    assert kept(document.text) == [ONE, TWO]


def test_without_pandoc_its_files_are_named(write, monkeypatch):
    monkeypatch.setenv("WORDSTILL_PROGRAMS", str(write("not a folder", "")))
    _, reader = read(write("a.rst", ONE))
    assert "a.rst is not read. Cannot install pandoc" in str(reader.skipped.faults[0])


def test_each_visible_sheet_is_read_as_a_table(write):
    questions = [["Questions of 2031"], [], ["id", "text"], [7, ONE, "check"], [8, 'Say "hi",\nthen go.']]
    sheets = {"faq": questions, "sums": [["a", "b"], [1, 2.5]], "hidden": [["text"], [TWO]]}
    documents, reader = read(write("a.xlsx", workbook(**sheets)))
    assert [(each.user_id, each.text) for each in documents] == [("7", ONE), ("8", 'Say "hi",\nthen go.')]
    assert (reader.skipped.faults, reader.skipped) == ([], Counter({"sheets with no text field": 1}))


def test_all_prose_of_a_workbook_is_read_unless_fields_are_named(write):
    long = f"{ONE[:-1]} and oats on all other days."
    path = write("a.xlsx", workbook(faq=[["asked", "said"], [ONE, long]], about=[["text"], [TWO]]))
    assert [each.text for each in read(path)[0]] == [f"{ONE}\n\n{long}", TWO]
    documents, reader = read(path, fields=Fields("said"))
    assert ([each.text for each in documents], reader.skipped.faults) == ([long], [])
    assert "no field 'other'" in str(read(path, fields=Fields("other"))[1].skipped.faults[0])
