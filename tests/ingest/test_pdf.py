import random
import re
from collections import Counter

import pytest

from wordstill import ingest
from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.corpus.accounting import CODE, RUNNING_HEADERS
from wordstill.ingest.corpus.documents import Block, Document, Kind
from wordstill.ingest.sources.text.html import html_blocks
from wordstill.ingest.sources.text.pdf import pdf_html
from wordstill.ingest.sources.text.prose import OwnProse

from .pdfs import pdf_of

PAGE = ["The lock keeper opens the gates at six."]


def blocks(*pages, **options):
    return html_blocks(pdf_html(pdf_of(pages, **options), "canal.pdf")[1])


def stored(*pages, **options):
    return [block.text for block in blocks(*pages, **options) if not block.left_out]


def pieces(*pages, keep_all=False):
    document = Document("1", "", pdf_html(pdf_of(pages), "canal.pdf")[1], markup="html", keep_all=keep_all)
    return [(piece.text, piece.left_out or piece.kind) for piece in OwnProse()(document, "en", Counter())]


def test_the_title_comes_from_the_metadata(caplog):
    assert pdf_html(pdf_of([PAGE], "Écluses"), "canal.pdf") == ("Écluses", f"<p>{PAGE[0]}</p>")
    assert pdf_html(pdf_of([PAGE]), "canal.pdf")[0] == ""
    assert not caplog.records


def test_large_type_is_a_heading_and_extra_space_ends_a_paragraph():
    page = [("How the locks are", 16), ("worked by hand", 16), "Barges wait below the gates until the keeper"]
    page += ["has emptied the chamber.", "", "Nobody may swim there."]
    assert blocks(page) == [
        Block("How the locks are worked by hand", Kind.HEADING),
        Block("Barges wait below the gates until the keeper has emptied the chamber."),
        Block("Nobody may swim there."),
    ]


def test_broken_words_are_mended():
    page = [
        "The towpath was widened to carry the horse-drawn car-",
        "riages, and later the horse-",
        "drawn bus.",
    ]
    assert stored(page) == [
        "The towpath was widened to carry the horse-drawn carriages, and later the horse-drawn bus."
    ]


def test_a_sentence_runs_across_columns_footnotes_and_running_headers():
    def page(number, *lines):
        return [*lines, ("Canal Handbook", 9, 72, 760), (str(number), 9, 300, 30)]

    first = page(
        1,
        "The summit pound is fed by a reservoir in",
        "the hills, which was dug by hand and then",
        ("lined with clay so that it would hold all the", 10, 320, 698),
        "water that is lost whenever a boat passes",
        ("1 The clay came from Ashby.", 8, 320, 120),
    )
    pages = first, page(2, "through the top lock."), page(3, *PAGE)
    assert stored(*pages) == [
        "The summit pound is fed by a reservoir in the hills, which was dug by hand and then lined with clay "
        "so that it would hold all the water that is lost whenever a boat passes through the top lock.",
        "1 The clay came from Ashby.",
        *PAGE,
    ]
    headers = [block.text for block in blocks(*pages) if block.left_out == RUNNING_HEADERS]
    assert headers == ["Canal Handbook", "1", "Canal Handbook", "2", "Canal Handbook", "3"]


def test_a_displayed_formula_stays_in_its_sentence():
    page = [
        "Boats pay by weight, and the toll of each",
        "is given by",
        "",
        "t = 3w + 1",
        "",
        "where w is in tons.",
    ]
    assert stored(page) == [
        "Boats pay by weight, and the toll of each is given by t = 3w + 1 where w is in tons."
    ]


@pytest.mark.parametrize(
    ("pages", "warns"), [([[]], True), ([PAGE, ["2"], []], True), ([[], PAGE, PAGE], False)]
)
def test_a_scan_draws_a_warning(caplog, pages, warns):
    pdf_html(pdf_of(pages), "canal.pdf")
    assert ("canal.pdf" in caplog.text and "OCR" in caplog.text) == warns


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "damaged"),
        (b"<html>Not found</html>", "damaged"),
        (pdf_of([PAGE])[:150], "damaged"),
        (pdf_of([PAGE], locked=True), "protected by a password"),
    ],
    ids=["empty", "html", "cut", "locked"],
)
def test_an_unreadable_file_is_refused(data, cause):
    with pytest.raises(InputError, match=f"canal.pdf is {cause}"):
        pdf_html(data, "canal.pdf")


def test_too_much_text_is_refused(store, write, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_CHARACTERS", 100)
    with pytest.raises(InputError, match=r"canal\.pdf has over 100 characters"):
        ingest.ingest_text(store, write("canal.pdf", pdf_of([PAGE] * 3)))


def test_a_garbled_title_does_not_stop_the_text():
    data = pdf_of([PAGE], "Tolls").replace(b"<feff0054", b"<feffd800")
    assert pdf_html(data, "canal.pdf") == ("", f"<p>{PAGE[0]}</p>")


def test_footnote_marks_are_lifted_out_but_powers_stay():
    page = [
        [
            "The weir was rebuilt in June.",
            ("4", "raised"),
            " Its new sluice",
            ("5", "raised"),
            " drains a pond",
        ],
        ["of 300 m", ("2", "raised"), " in one night."],
        ([("4", "raised"), "The bills are in the county archive, with the plans and all letters"], 8, 72, 90),
        ([("5", "raised"), "It is of oak."], 8),
    ]
    assert stored(page) == [
        "The weir was rebuilt in June. Its new sluice drains a pond of 300 m² in one night.",
        "The bills are in the county archive, with the plans and all letters",
        "It is of oak.",
    ]
    assert blocks(page)[1] == Block("4 5", Kind.LINE, "footnote marks")


@pytest.mark.parametrize("leading", [12, 24])
def test_wrapped_clauses_are_joined_among_many_short_lines(leading):
    short = [
        "Harbour Trust",
        "Annual meeting",
        "In the chair",
        "D. Ives, treasurer",
        "E. Pole, clerk",
        "Motion 3",
    ]
    clauses = [
        ["NOTING that the east pier has been closed to all boats since the", "storm of last winter;"],
        ["NOTING that a grant for its repair has now been offered by the", "County Council;"],
    ]
    groups, page, y = [*([line] for line in short), *clauses], [], 740
    for group in groups:
        page += [(line, 10, 72, y - leading * number) for number, line in enumerate(group)]
        y -= leading * len(group) + 12
    if leading == 24:  # Nothing but a small letter shows that a lone line goes on.
        page, groups = page[:-2], groups[:-1]
    assert stored(page) == [" ".join(group) for group in groups]


@pytest.mark.parametrize(
    ("written", "drawn"),
    [
        ("وصل العلاج إلى البلاد.", ".|د|لا|ب|ل|ا| |ى|ل|إ| |ج|لا|ع|ل|ا| |ل|ص|و"),
        ("وصل العلاج إلى البلاد.", ".|د|\ufefb|ب|ل|ا| |ى|ل|إ| |ج|\ufefb|ع|ل|ا| |ل|ص|و"),
        ("הגשר (הישן) נבנה 1925", "1|9|2|5| |ה|נ|ב|נ| |(|ן|ש|י|ה|)| |ר|ש|ג|ה"),
        ("הגשר של Old Town נבנה", "ה|נ|ב|נ| |O|l|d| |T|o|w|n| |ל|ש| |ר|ש|ג|ה"),
        ("They say בוקר טוב here.", "T|h|e|y| |s|a|y| |ב|ו|ט| |ר|ק|ו|ב| |h|e|r|e|."),
    ],
)
@pytest.mark.parametrize("apart", [False, True], ids=["one string", "glyph by glyph"])
def test_right_to_left_text_is_stored_as_written(written, drawn, apart):
    glyphs = drawn.split("|")  # From left to right.
    codes = {glyph: chr(0xC0 + number) for number, glyph in enumerate(sorted(set(glyphs) - {" "}))}
    line = [(codes.get(glyph, " "), "mono") for glyph in glyphs]
    line = line if apart else [("".join(code for code, _ in line), "mono")]
    page = [line, "", "", *PAGE]
    assert blocks(page, glyphs={code: glyph for glyph, code in codes.items()})[0].text == written


def test_ligatures_and_separate_accents_are_read_as_letters():
    page = ["The o\xc0ce of M\xa8uller \xc1xed the rate."]
    html = pdf_html(pdf_of([page], glyphs={"\xc0": "\ufb03", "\xc1": "\x1c"}), "canal.pdf")[1]
    [piece] = OwnProse()(Document("1", "", html, markup="html"), "en", Counter())
    assert piece.text == "The office of Müller fixed the rate."


def test_letters_beyond_utf16_are_whole():
    glyphs = {"\xc0": "\U0001d449", "\xc1": "\U00020bb7"}
    assert stored(["Let \xc0 be the speed at \xc1\xc1."], glyphs=glyphs) == ["Let 𝑉 be the speed at 𠮷𠮷."]


def test_a_space_that_is_only_letter_spacing_parts_words():
    line = b"BT /plain 10 Tf 72 600 Td (Wait by the ne) Tj 2.8 Tc [(wg) 280] TJ 0 Tc (ate.) Tj ET"
    assert stored([*PAGE, line])[1] == "Wait by the new gate."


def test_displayed_code_is_left_out_unless_all_is_kept():
    code = [
        "for gate in lock.gates: gate.close(slowly=True)",
        "while level(chamber) < level(pound): paddle.wind(turns=2)",
    ]
    page = ["The program that fills the chamber of each lock is simply", ""]
    page += [*([(line, "mono")] for line in code), "", "which takes ten minutes. Boats must wait for it."]
    assert pieces(page) == [
        ("The program that fills the chamber of each lock is simply", "line"),
        (" ".join(code), CODE),
        ("which takes ten minutes.", "line"),
        ("Boats must wait for it.", "sentence"),
    ]
    assert (" ".join(code), "line") in pieces(page, keep_all=True)


def test_monospaced_prose_is_no_code():
    letter = "We regret that the lock will be shut for the whole of May."
    page = ["The company wrote to all the carriers on the line, as it did each year:", "", [(letter, "mono")]]
    assert stored(page)[1] == letter


def test_a_typescript_is_no_code():
    lines = ["Dear Sir, the towpath (north side) is shut", "until 3 May, as per order 12/b"]
    assert stored([[(line, "mono")] for line in lines]) == [" ".join(lines)]


def test_bold_headings_items_and_cells_have_their_kinds():
    page = [[("2. Tolls", "bold")], "Every boat pays at the first lock that it meets on the way.", ""]
    page += ["• Coal is charged by the ton, and is weighed at the", "   Ashby wharf", "• Lime goes free"]
    for y, row in [(600, ["Cargo", "Rate"]), (588, ["Pig iron", "Two pence"]), (576, ["Salt", "One penny"])]:
        page += [(cell, 10, x, y) for x, cell in zip((72, 200), row, strict=True)]
    found = [(block.text, block.kind) for block in blocks(page)]
    assert found[:4] == [
        ("2. Tolls", "heading"),
        ("Every boat pays at the first lock that it meets on the way.", "sentence"),
        ("Coal is charged by the ton, and is weighed at the Ashby wharf", "item"),
        ("Lime goes free", "item"),
    ]
    assert sorted(found[4:]) == [
        (cell, "cell") for cell in ["Cargo", "One penny", "Pig iron", "Rate", "Salt", "Two pence"]
    ]


def test_columns_that_are_drawn_row_by_row_are_read_apart():
    left = ["The old line ran round the hill and", "took a whole day to pass by boat."]
    right = ["The new line goes under the hill and", "takes a little less than one hour."]
    page = [(lines[row], 10, x, 700 - 12 * row) for row in (0, 1) for x, lines in [(72, left), (320, right)]]
    assert stored(page) == [" ".join(left), " ".join(right)]


def test_slides_that_repeat_their_points_lose_none():
    points = ["• Locks save water", "• Lifts save time", "• Tunnels save miles", "• Pumps cost coal"]
    assert not any(block.left_out for block in blocks(*(points[:count] for count in range(1, 5))))


def test_text_that_runs_up_the_page_is_read():
    page = [
        b"BT /plain 10 Tf 0 1 -1 0 100 90 Tm (The table is printed on its) Tj 0 -12 Td (side here.) Tj ET"
    ]
    assert stored(page) == ["The table is printed on its side here."]


@pytest.mark.parametrize("seed", range(20))
def test_every_word_comes_back_from_any_layout(seed):
    draw, pages = random.Random(seed), [[], [], []]
    words = ["oak", "Elm", "ash.", "fir,", "•", "(yew)", "12", "<b>", "...."]
    for page in pages:
        for row in draw.sample(range(55), 25):
            runs = [
                (f"{draw.choice(words)} ", draw.choice(["plain", "plain", "bold", "mono", "raised"]))
                for _ in range(draw.randint(1, 9))
            ]
            page.append((runs, draw.choice([8, 10, 10, 14]), draw.choice([72, 90, 300]), 60 + 12 * row))
    given = " ".join(text for page in pages for line in page for text, _ in line[0])
    found = " ".join(block.text for block in blocks(*pages))
    assert Counter(re.findall("[A-Za-z]+", found)) == Counter(re.findall("[A-Za-z]+", given))
