import re
import textwrap
from collections import Counter
from itertools import product
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import invented_sentences
from wordstill.ingest.corpus.accounting import RUNNING_HEADERS
from wordstill.ingest.corpus.documents import Block, Kind
from wordstill.ingest.sources.text.layout import LineBreaks, blocks_of


def blocks(text, language="en", line_breaks="auto"):
    return list(blocks_of(text, language, line_breaks))


def stored(*arguments, **options):
    return [block.text for block in blocks(*arguments, **options) if not block.left_out]


THINGS = list(
    product(["red", "folding", "heavy duty", "small"], ["ladder", "garden hose", "lamp", "tool box"])
)
TITLES = [f"Norrby {look} {thing} with Wall Bracket".title() for look, thing in THINGS]
WIDE_TITLES = [f"Norrby {look} {thing} for home and workshop, pack of two, grey" for look, thing in THINGS]
QUERIES = [f"{look} {thing}" for look, thing in THINGS]
WIDE_QUERIES = [f"where can i buy a cheap {look} {thing} near me today" for look, thing in THINGS]
TWEETS = [f"just dropped my {look} {thing} in the pond... not again lol" for look, thing in THINGS]
LISTS = [TITLES, WIDE_TITLES, QUERIES, WIDE_QUERIES, TWEETS]
PROSE = " ".join(invented_sentences(5))


@pytest.mark.parametrize("entries", LISTS)
@pytest.mark.parametrize(
    "odd", ["Steel Ruler, 12 in.", "dr. martens", "so tired. need tea", "what is it for"]
)
@pytest.mark.parametrize("place", [0, 7, 16])
@pytest.mark.parametrize("gap", ["\r\n", "\n\n"])
def test_a_list_gives_a_block_to_a_line_whatever_one_line_holds(entries, odd, place, gap):
    lines = [*entries[:place], odd, *entries[place:]]
    found = blocks(gap.join(lines))
    assert [block.text for block in found] == lines
    assert Kind.HEADING not in {block.kind for block in found}


@pytest.mark.parametrize("entries", LISTS)
def test_one_file_may_hold_a_list_and_wrapped_prose(entries):
    wrapped = textwrap.fill(PROSE, 60)
    found = blocks("\n\n".join([wrapped, "\n".join(entries), "Later days", wrapped]))
    lines = [Block(entry, Kind.LINE) for entry in entries]
    assert found == [Block(PROSE), *lines, Block("Later days", Kind.HEADING), Block(PROSE)]


@pytest.mark.parametrize("entries", [TITLES, QUERIES])
def test_a_list_needs_no_blank_line_to_part_it_from_prose(entries):
    wrapped = textwrap.fill(PROSE, 78)
    assert stored("\n".join([wrapped, *entries, wrapped])) == [PROSE, *entries, PROSE]


@given(st.integers(32, 130), st.integers(0, 50), st.sampled_from([str, str.lower]))
def test_wrapped_paragraphs_are_rejoined(width, seed, case):
    paragraphs = [case(" ".join(invented_sentences(count, seed))) for count in (6, 3)]
    assert stored("\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)) == paragraphs


def test_blank_lines_inside_a_sentence_are_crossed():
    lines = [
        "The parish council agreed last week to mend the leaking",
        "roof of the village hall with the money left by Agnes",
        "Okafor in her will.",
    ]
    assert stored("\n\n".join([*lines, "Work starts soon."])) == [" ".join(lines), "Work starts soon."]


def test_marks_give_the_kind_and_are_removed():
    text = "== Tools ==\n## Notes on C#\nSaws\n====\n\n- a saw with\n  fine teeth\n2) a plane\n\n"
    text += "Sharpening . . . . . . 12\n\nFigure 3: A plane\n\nKeep them dry."
    assert blocks(text) == [
        Block("Tools", Kind.HEADING),
        Block("Notes on C#", Kind.HEADING),
        Block("Saws", Kind.HEADING),
        Block("a saw with fine teeth", Kind.ITEM),
        Block("a plane", Kind.ITEM),
        Block("Sharpening 12", Kind.LINE),
        Block("Figure 3: A plane", Kind.LINE),
        Block("Keep them dry."),
    ]


@pytest.mark.parametrize("heading", ["Later days", "Later days.", "2. Later days"])
def test_a_short_line_before_prose_is_a_heading(heading):
    assert [block.kind for block in blocks(f"{PROSE}\n{heading}\n{PROSE}")][1] is Kind.HEADING


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The baro-\nmeter fell before the hurri-\ncane.", "The barometer fell before the hurricane."),
        ("Our insur-\nance is a risk-\nbased insurance.", "Our insurance is a risk-based insurance."),
        ("A micro\xad\nscope stood there.", "A microscope stood there."),
        ("A sea-\ngreen hull, all sea-green.", "A sea-green hull, all sea-green."),
        ("A life-\nthreatening fall on the foot-\npath.", "A life-threatening fall on the footpath."),
        ("An Anglo-\nSaxon hoard of 12-\ninch nails.", "An Anglo-Saxon hoard of 12-inch nails."),
        ("Both pre-\nand post-war maps show it.", "Both pre- and post-war maps show it."),
        ("A state-of-the-\nart kiln.", "A state-of-the-art kiln."),
        ("The baro-\n\n7\n\fmeter fell.", "The barometer fell."),
    ],
)
def test_broken_words_are_mended_and_real_hyphens_kept(text, expected):
    assert stored(text) == [expected]


@pytest.mark.parametrize(
    ("language", "text", "width"),
    [
        ("zh", "河边的老磨坊每天清晨开始工作，村民把麦子送到门口。" * 3, 22),
        ("ja", "川のそばの古い水車は毎朝動き始め、村の人が麦を運んでくる。" * 3, 24),
        ("th", "โรงสีเก่าริมแม่น้ำเริ่มทำงานทุกเช้าและชาวบ้านนำข้าวมาส่ง" * 4, 60),
    ],
)
def test_scripts_without_spaces_are_joined_without_one(language, text, width):
    assert stored(textwrap.fill(text, width), language) == [text]


def test_a_chinese_list_is_not_joined():
    lines = [f"家用不锈钢保温水壶大容量便携式第{number}代" for number in range(20)]
    assert stored("\n".join(lines), "zh") == lines


@pytest.mark.parametrize(
    ("header", "footer"),
    [("Kiln Owner's Guide\n\n", "\n\nPage {} of 3\n\n"), ("Kiln Guide {}\n", "\n"), ("", "\n- {} -\n")],
)
def test_a_sentence_runs_across_running_headers(header, footer):
    lines = textwrap.wrap(PROSE, 62)
    parts = [lines[:2], lines[2:4], lines[4:]]
    text = "".join((header + "\n".join(part) + footer + "\f").format(n) for n, part in enumerate(parts, 1))
    assert stored(text) == [PROSE]
    assert {block.left_out for block in blocks(text)} == {None, RUNNING_HEADERS}


def test_a_header_that_changes_is_known_by_its_page_number():
    bodies = invented_sentences(3)
    headers = ["Firing 11", "12 Glazes", "Cooling down 13"]
    assert stored("\f".join(map("\n\n".join, zip(headers, bodies, strict=True)))) == bodies


def test_lines_that_are_merely_alike_are_not_headers():
    rows = [f"Shelf bracket {number} mm" for number in range(100, 190, 10)]
    assert stored("\f".join("\n".join(rows[start : start + 3]) for start in (0, 3, 6))) == rows
    days = [f"It rained on day {number}." for number in range(4)]
    assert stored("\f".join(days)) == days


PIECES = [
    "oak",
    "Elm",
    "the",
    "ash.",
    "Fir,",
    "木",
    "(yew)",
    "\n",
    "\n",
    "\n\n",
    "\f",
    "-",
    "#",
    "==",
    "....",
]


@given(st.lists(st.sampled_from(PIECES), max_size=80), st.sampled_from(get_args(LineBreaks)))
def test_every_word_comes_back(pieces, line_breaks):
    text = " ".join(pieces)
    found = " ".join(block.text for block in blocks(text, line_breaks=line_breaks))
    assert Counter(re.findall("[A-Za-z]+|木", found)) == Counter(re.findall("[A-Za-z]+|木", text))


@pytest.mark.parametrize("unit", ["a-\n", "Top\nbody\n\f", ". ", "=", "== a", "Oak\n\n", "a-", "- "])
def test_hostile_text_finishes(unit):
    assert stored(f"Voles dig.\n\n{unit * 20_000}x")[0] == "Voles dig."
