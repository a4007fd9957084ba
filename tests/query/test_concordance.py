"""Concordances, collocates by position, and the sentences that only expansions find."""

import csv
import io
import json
import math

import psycopg
import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.query.explorer.app import create_app

LINES = [
    "The old otter swam home.",
    "An amber otter bit an Otter's tail, élan 🦦 and all.",
    "Zany otters dive deep.",
    "Otter pups sleep by the old heron.",
    "=A heron saw the sea otter (a sea mammal).",
    "The old otter swam away.",
]


def texts(lines):
    return [f"{row['before']}[{row['keyword']}]{row['after']}" for row in lines]


def test_each_mention_is_a_line_in_the_order_asked_for(store, reader):
    load(store, LINES)
    lines = query.concordance(reader, "OTTER", sort="document")
    assert texts(lines)[1:4] == [
        "An amber [otter] bit an Otter's tail, élan 🦦 and all.",
        "An amber otter bit an [Otter]'s tail, élan 🦦 and all.",
        "Zany [otters] dive deep.",
    ]
    assert [(row["line"], row["total"], row["is_estimate"]) for row in lines] == [
        (n, 7, False) for n in range(1, 8)
    ]
    before = [
        row["before"].split()[-1]
        for row in query.concordance(reader, "otter", 6, sort="left")
        if row["before"]
    ]
    assert before == ["amber", "an", "old", "old", "sea", "Zany"]
    after = [row["after"].strip()[:7] for row in query.concordance(reader, "otter", sort="right")]
    assert after == ["'s tail", "(a sea ", "bit an ", "dive de", "pups sl", "swam aw", "swam ho"]
    assert texts(query.concordance(reader, "otters", exact=True)) == ["Zany [otters] dive deep."]
    assert [row["keyword"] for row in query.concordance(reader, " Sea  otters")] == ["sea otter"]
    assert [row["keyword"] for row in query.concordance(reader, "otter's tail")] == ["Otter's tail"]


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"containing": "old"}, 3),
        ({"containing": "old", "position": "before"}, 2),
        ({"containing": "old", "position": "after"}, 0),
        ({"containing": "old", "position": "after", "window": 5}, 1),
        ({"containing": "Heron"}, 2),
        ({"containing": "otter"}, 2),
        ({"containing": "sea mammal", "position": "after"}, 1),
    ],
)
def test_lines_are_filtered_by_another_word(store, options, count):
    load(store, LINES)
    assert len(query.concordance(store, "otter", **options)) == count


def test_pages_cover_all_lines_and_a_sample_is_their_start(store):
    load(store, invented_sentences(1200))
    whole = query.concordance(store, "otter", 10_000)
    assert len(whole) == sum("otter" in line for line in invented_sentences(1200)) == whole[0]["total"]
    pages = [query.concordance(store, "otter", 70, offset=start) for start in range(0, len(whole), 70)]
    assert [row for page in pages for row in page] == whole
    assert sorted(texts(query.concordance(store, "otter", 99, sort="left", sample=40))) == sorted(
        texts(whole[:40])
    )
    estimate = query.concordance(store, "stood by", 1)[0]
    assert estimate["is_estimate"] and estimate["total"] == pytest.approx(1200, rel=0.2)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.text("ab é🦦(,'-", max_size=8), min_size=2, max_size=4), st.integers(0, 10**9))
def test_a_line_is_its_sentence_cut_at_the_word(store, pieces, number):
    sentence = " ".join(f"We saw {' otter '.join(pieces)} there.".split())
    load(store, [sentence], corpus := f"c{number}")
    lines = query.concordance(store, "otter", sort="document", corpus=corpus)
    assert [row["before"] + row["keyword"] + row["after"] for row in lines] == [sentence] * (len(pieces) - 1)
    assert {row["keyword"] for row in lines} == {"otter"} and len({row["before"] for row in lines}) == len(
        lines
    )


def test_a_script_without_spaces(store):
    load(store, ["我们使用数据库系统保存文件。", "这个数据库很大。"], language="zh")
    assert texts(query.concordance(store, "数据库系统")) == ["我们使用[数据库系统]保存文件。"]


def test_a_space_pools_forms_and_a_name_stands_apart(store):
    built = [f"They {form} the {noun} there." for form in ("build", "built", "builds") for noun in NOUNS]
    load(
        store,
        [
            *built,
            *(f"We use Windows by the window on day {n}." for n in range(12)),
            *(f"We clean {n} windows too." for n in range(9)),
        ],
    )
    assert query.concordance(store, "built")[0]["total"] == 12
    distil.baseline(store, "counts", name="main", min_count=2, lemmas=True)
    assert query.concordance(store, "built")[0]["total"] == 36
    assert {row["keyword"] for row in query.concordance(store, "Windows")} == {"Windows"}
    assert {row["keyword"] for row in query.concordance(store, "window")} == {"window", "windows"}
    (first, *_) = query.collocates(store, "otter", position="before")
    assert (first["collocate"], first["shared"]) == ("build", 3)


def test_collocates_have_the_textbook_scores_and_lead_to_their_lines(store):
    load(store, LINES)
    (old,) = query.collocates(store, "otter", position="before")
    words = column(store, "SELECT words FROM wordstill.corpora")[0]
    assert (old["collocate"], old["shared"]) == ("old", 2)
    assert old["logdice"] == pytest.approx(14 + math.log2(2 * 2 / (7 + 3)), abs=1e-4)
    assert old["pmi"] == pytest.approx(math.log(2 / (7 * 3 * 3 / words)), abs=1e-4)
    assert query.collocates(store, "otter", measure="logdice")[0]["collocate"] == "old"
    load(store, invented_sentences(200), "more")
    for position in ("before", "after", "sentence"):
        found = query.collocates(store, "otter", 5, position=position, measure="pmi", pmi_floor=1)
        assert [row["pmi"] for row in found] == sorted((row["pmi"] for row in found), reverse=True) != []
        for row in found:
            assert (
                query.concordance(store, "otter", containing=row["collocate"], position=position)[0]["total"]
                == row["shared"]
            )


def test_contrast_gives_what_tells_two_words_apart(store):
    pairs = [("strong", "tea"), ("powerful", "engine"), ("strong", "wind"), ("powerful", "wind")]
    load(store, [f"A {first} {second} is no. {n} here." for first, second in pairs for n in range(4)])
    found = query.contrast(store, "strong", "powerful", position="after", window=1)
    assert [(row["collocate"], row["first_shared"], row["second_shared"]) for row in found] == [
        ("tea", 4, 0),
        ("engine", 0, 4),
    ]
    assert found[0]["difference"] == -found[1]["difference"] == pytest.approx(3)


def test_the_commands_sql_and_the_api_agree(store, url, cli):
    load(store, LINES + invented_sentences(40))
    cases = [
        (
            "concordance otter --sort left --containing old",
            "concordance('otter', sort => 'left', containing => 'old')",
            "concordance?word=otter&sort=left&containing=old",
        ),
        (
            "collocates otter --position after",
            "collocates('otter', side => 'after')",
            "collocates?word=otter&position=after",
        ),
        ("contrast otter heron", "contrast('otter', 'heron')", "contrast?first=otter&second=heron"),
    ]
    with TestClient(create_app(url), base_url="http://localhost") as client:
        for command, function, route in cases:
            printed = json.loads(cli("query", *command.split(), "--format", "json").stdout)
            assert printed == column(store, f"SELECT to_jsonb(own) FROM wordstill.{function} AS own") != []
            assert printed == client.get(f"/api/{route}").json()
        saved = client.get("/api/concordance.csv?word=sea+otter").content.decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(saved)))["before"] == "'=A heron saw the "
    aligned = cli("query", "concordance", "otter", "--containing", "old").stdout.splitlines()
    assert len(aligned) == 3 and len({line.lower().index("  otter  ") for line in aligned}) == 1


def test_mistakes_are_named(store):
    load(store, LINES)
    for options, message in [
        ({"word": "oter"}, "Near spellings: otter"),
        ({"word": "otter", "containing": "heronn"}, "Near spellings: heron"),
        ({"word": "\0"}, "empty"),
        ({"word": "otter", "sort": "up"}, "--sort must be one of"),
        ({"word": "otter", "window": 0}, "--window"),
        ({"word": "otter", "corpus": "other"}, "No corpus is named"),
    ]:
        with pytest.raises(db.WordstillError, match=message):
            query.concordance(store, **options)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="before, after or sentence"):
        store.connection.execute("SELECT wordstill.collocates('otter', side => 'above')")


def test_sentences_that_only_expansions_find(store):
    finds = [
        "A color otter swam by the shore on that day.",
        "The color faded in the course of the long summer.",
    ]
    load(store, [*finds, "Its colours and color are one.", "The colour is red.", *invented_sentences(20)])
    distil.baseline(store, "counts", name="main", min_count=2)
    distil.judge(store, pairs=0)
    query.record_verdicts(store, [{"word": "otter", "verdict": "reject"}])  # So only it matches itself.
    found = [
        row for row in query.found_by_expansions(store, "otter colour", 5) if row["expansion"] == "color"
    ]
    assert [(row["sentence"], row["matches_all"]) for row in found] == [(finds[0], True), (finds[1], False)]
    assert {row["sentence"][row["start"] : row["end"]] for row in found} == {"color"}


def test_a_word_is_found_with_the_marks_that_were_copied_with_it(store):
    load(store, LINES)
    distil.baseline(store, "counts", name="main", words=["otter", "heron"])
    for typed in ("otter.", "Otter's", "“otters,”"):
        assert query.neighbours(store, typed) == query.neighbours(store, "otter")
