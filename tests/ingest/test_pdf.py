import pytest

from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.corpus.accounting import RUNNING_HEADERS
from wordstill.ingest.corpus.documents import Kind
from wordstill.ingest.sources.text.blocks import Block
from wordstill.ingest.sources.text.layout import LineBreaks, blocks_of
from wordstill.ingest.sources.text.pdf import pdf_text

from .pdfs import pdf_of

PAGE = ["The lock keeper opens the gates at six."]


def blocks(*pages):
    return list(blocks_of(pdf_text(pdf_of(pages), "canal.pdf")[1], "en", LineBreaks.AUTO))


def stored(*pages):
    return [block.text for block in blocks(*pages) if not block.left_out]


def test_the_title_comes_from_the_metadata_and_a_form_feed_ends_each_page(caplog):
    assert pdf_text(pdf_of([PAGE, PAGE], "Écluses"), "canal.pdf") == ("Écluses", f"{PAGE[0]}\n\f" * 2)
    assert pdf_text(pdf_of([PAGE]), "canal.pdf")[0] == ""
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
    text = pdf_text(pdf_of(pages), "canal.pdf")[1]
    assert text.count("\f") == len(pages)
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
        pdf_text(data, "canal.pdf")


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_CHARACTERS", 100)
    with pytest.raises(InputError, match=r"canal\.pdf has over 100 characters"):
        pdf_text(pdf_of([PAGE] * 3), "canal.pdf")


def test_a_header_at_the_side_of_the_page_is_left_out():
    bodies = [
        [
            "Coal came down from the pits in narrow boats, and",
            "was carried on by cart to the mills that stood in",
        ],
        [
            "the valley below, where it fed the engines that had",
            "taken over from the old wheels some years before",
        ],
        ["the railway was built."],
    ]
    pages = [
        [*body, ("Canal Review", 13, 500, 600), (str(n), 13, 500, 540)] for n, body in enumerate(bodies, 61)
    ]
    assert stored(*pages) == [" ".join(line for body in bodies for line in body)]


def test_a_garbled_title_does_not_stop_the_text():
    data = pdf_of([PAGE], "Tolls").replace(b"<feff0054", b"<feffd800")
    assert pdf_text(data, "canal.pdf") == ("", f"{PAGE[0]}\n\f")
