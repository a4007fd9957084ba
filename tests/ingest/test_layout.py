import textwrap
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import invented_sentences
from wordstill.ingest.corpus.documents import Document
from wordstill.ingest.sources.text.prose import OwnProse


def extract(text, markup=None, language="en", line_breaks="auto"):
    pieces = OwnProse(line_breaks=line_breaks)(Document("1", "", text, markup=markup), language, Counter())
    return [
        piece for piece in pieces if not piece.left_out and piece.kind not in ("heading", "title", "cell")
    ]


def sentences(*arguments, **options):
    return [sentence.text for sentence in extract(*arguments, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Dr. Lund met J. R. Hale at 3.15 p.m. on Friday. It rained.",
            ["Dr. Lund met J. R. Hale at 3.15 p.m. on Friday.", "It rained."],
        ),
        (
            "It moves at approx. 30 km a day. See vol. 2 of it.",
            ["It moves at approx. 30 km a day.", "See vol. 2 of it."],
        ),
        (
            "The tide came\nin fast.\n\nBoats\n\nMost are small.",
            ["The tide came in fast.", "Most are small."],
        ),
        ("We sailed to the\nHebrides in May.", ["We sailed to the Hebrides in May."]),
        ("Small boats\nMost are wooden.", ["Most are wooden."]),
        ("Small boats\n-----------\nMost are wooden.", ["Most are wooden."]),
        ("printer is broken\ncannot log in", ["printer is broken", "cannot log in"]),
        (
            "Steps to take:\n- open the lid\n- pull the tray.",
            ["Steps to take:", "open the lid", "pull the tray."],
        ),
        ("> The pump is\n> leaking again.", ["The pump is leaking again."]),
        ("A well-\nknown fact holds.", ["A well-known fact holds."]),
        ("The infor-\nmation is old information.", ["The information is old information."]),
        ("The ﬁrst\u200b pure\u0301e is\xa0re\xadady.", ["The first purée is ready."]),
        ("Ask Dr. X(y. {z now.", ["Ask Dr. X(y. {z now."]),
    ],
)
def test_running_text(text, expected):
    assert sentences(text) == expected


def test_german_ordinals_end_no_sentence():
    expected = ["Seit dem 20. Jahrhundert wächst sie.", "Zum 1. Quartal waren es 30.", "Dann kam der Krieg."]
    assert sentences(" ".join(expected), language="de") == expected


@given(st.integers(40, 120), st.integers(0, 50))
def test_hard_wrapping_changes_nothing(width, seed):
    lines = [
        line.replace("the", "Lord", 1).replace(" on ", " in Paris on ")
        for line in invented_sentences(12, seed)
    ]
    wrapped = "\n\n".join(textwrap.fill(" ".join(part), width) for part in (lines[:7], lines[7:]))
    assert sentences(wrapped) == lines


def test_the_user_can_settle_line_breaks():
    assert sentences("The tide came\nin fast.", line_breaks="keep") == ["The tide came", "in fast."]
    assert sentences("Lord Ash\nSmith came by.", line_breaks="join") == ["Lord Ash Smith came by."]


INTRO, BODY = invented_sentences(4), invented_sentences(4, 1)


@pytest.mark.parametrize(
    ("markup", "layout"),
    [
        (None, "{}\nEarly history.\n{}\nSee also."),
        (None, "{}\n\n\n== Early history ==\n{}"),
        (None, "A Title Line\n\n{}\n\nEarly history\n\n{}"),
        (
            "markdown",
            "---\ntitle: Some otters\n---\n# Some otters\n\n{}\n\n## Early history\n\n```\nrun this "
            "now.\n```\n{}",
        ),
        (
            "html",
            "<title>Some otters</title><nav><p>Go back home.</nav><h1>Some otters</h1><p>{}<h2>Early "
            "history</h2>{}",
        ),
    ],
)
def test_the_first_heading_ends_the_intro(markup, layout):
    expected = [(text, True) for text in INTRO] + [(text, False) for text in BODY]
    assert [
        piece[:2] for piece in extract(layout.format(" ".join(INTRO), " ".join(BODY)), markup)
    ] == expected


def test_markup_reads_as_it_is_shown():
    markdown = "Two *fox*es ate [fruit](https://example.org) &amp; `nuts`.![A photo](a.png)"
    markdown += "\n\n| Name one | Size two |\n|-|-|"
    assert sentences(markdown, "markdown") == ["Two foxes ate fruit & nuts."]
    page = "<div>Salt&nbsp;&lt; <b>i</b>ce<br>melts.<sup class=reference>[1]</sup>"
    page += "<script>var a = b;</script></div><li>Home page"
    assert sentences(page) == ["Salt < ice melts.", "Home page"]


@pytest.mark.parametrize(
    "unit", ["<div>", "<a ", "<!--", "> ", "[", "a-\n", "Seeds....[ 12 ", "word ", "*a "]
)
@pytest.mark.parametrize("markup", ["text", "html", "markdown"])
def test_hostile_text_finishes_and_spares_what_came_before(unit, markup):
    lead = "<p>Voles dig.</p>" if markup == "html" else "Voles dig."
    assert sentences(f"{lead}\n\n{unit * 20_000}", markup)[0] == "Voles dig."


@pytest.mark.parametrize(
    ("markup", "text", "expected"),
    [
        (
            "markdown",
            "Add a <script> tag.\n\nUse a List<String> here.",
            ["Add a <script> tag.", "Use a List<String> here."],
        ),
        (
            "markdown",
            "Pumps <b>leak</b>.[^1]<!-- no -->\n\n:::tip\n- [x] Use gloves.\n:::",
            ["Pumps leak.", "Use gloves."],
        ),
        (
            None,
            "Hello there.<br>It fails if a<b is true. Fix it.",
            ["Hello there.", "It fails if a<b is true.", "Fix it."],
        ),
        (None, "It&#39;s <b>broken</b> &amp; \x1b[32mold\x1b[0m.", ["It's broken & old."]),
        (
            "html",
            '<p>It is red.<sup>1</sup> It leaks.<p style="display: none">In a closed tab.',
            ["It is red.", "It leaks.", "In a closed tab."],
        ),
    ],
)
def test_brackets_that_are_not_tags_swallow_nothing(markup, text, expected):
    assert sentences(text, markup) == expected


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Run ../bin/pump to start it.", "sentence"),
        ("Set size=4 before the first run.", "sentence"),
        ("The pump may be started in any of these ways:", "sentence"),
        ("out <- mix(flow=2, limit=20, plot=TRUE).", "line"),
        ("Figure 2: The pump and its two valves.", "line"),
        ("Table B.4: The pump and its two valves.", "line"),
        ("and then the valve on the left of the", "line"),
    ],
)
def test_code_and_fragments_are_not_real_sentences(text, kind):
    assert [(piece.text, piece.kind) for piece in extract(text)] == [(text, kind)]


@pytest.mark.parametrize(("markup", "heading"), [("text", "References"), ("markdown", "# 7. Bibliography")])
def test_the_entries_of_a_bibliography_are_stored_but_are_not_sentences(markup, heading):
    entry = "Ames, Ruth (1998). Tides of the inner sound. Coastal Notes, 4, pp. 1-9."
    found = extract(f"{heading}\n\n{entry}\n\n# Appendix\n\nThe pier was built in 1902.", markup)
    assert " ".join(piece.text for piece in found if piece.kind == "line") == entry
    assert [piece.text for piece in found if piece.kind == "sentence"] == ["The pier was built in 1902."]
