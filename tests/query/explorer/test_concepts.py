"""The tree of concepts, their pages, and the review of their parents, merges and spellings."""

import html
import re
import sys

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from templates import template

from support import NOUNS, column, load
from wordstill import db, distil, ingest, query
from wordstill.db.concepts.assembly import LIKELY, assemble_concepts
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, PROPERTIES
from wordstill.db.spaces import find_space
from wordstill.query.cli import app
from wordstill.query.explorer.app import create_app
from wordstill.query.review.verdicts import MEANINGS

DEFINITION = "A heron is a <b>tall</b> wader."
RARE = [first + last for first in "bcdfghjklm" for last in ("alb", "imp", "und", "olk", "esk", "yrn")]
# The field's terms, best first. The other words are general ones.
TERMS = [
    "psu",
    "power supply unit",
    "powersupply unit",
    "mains adapter",
    "heron",
    "bird",
    "wader",
    "egret",
    *RARE,
]
SURE, UNSURE = (1 + DEFAULT_MIN_CONFIDENCE) / 2, DEFAULT_MIN_CONFIDENCE - 0.1
JUDGED = [
    ("big", "large", "synonym", SURE),
    ("psu", "power supply unit", "abbreviation", SURE),
    ("power supply unit", "powersupply unit", "variant", SURE),
    ("psu", "mains adapter", "synonym", SURE),
    ("power supply unit", "mains adapter", "synonym", SURE),
    ("heron", "big", "related", 0.9),
    ("heron", "egret", "synonym", UNSURE),
    ("heron", "large", "related", 0.3),
    ("heron", "bird", "broader", 0.4),
    ("heron", "wader", "broader", 0.6),
    ("wader", "bird", "broader", 0.7),
    ("egret", "wader", "broader", 0.5),
    *((word, "bird", "broader", LIKELY) for word in RARE),
]


@template
def ids(store):
    """The ids of the concepts of a space whose entries are just those of `JUDGED`, by headword."""
    uses = {"big": 12, "large": 11, "psu": 9, "mains adapter": 6} | dict.fromkeys(RARE, 1)
    words = ["big", "large", *TERMS]
    lines = [
        f"We saw the {word} by the {noun}." for word in words for noun in NOUNS[2 : 2 + uses.get(word, 3)]
    ]
    load(store, {"Notes": [DEFINITION, *lines]})
    distil.baseline(store, "counts", name="main", words=words, dimensions=8)
    distil.judge(store, pairs=0)
    connection, space = store.connection, find_space(store.connection)
    inverses = [(other, word, PROPERTIES[relation].inverse, sure) for word, other, relation, sure in JUDGED]
    for word in words:
        entry = [row[1:] for row in JUDGED + inverses if row[0] == word]
        others, relations, confidences = map(list, zip(*entry, strict=True))
        scores = [0.1 + place / 100 for place in range(len(entry))]
        connection.execute(
            "UPDATE wordstill.judged_entry SET neighbours = %s, scores = %s, relations = %s, "
            "confidences = %s, reasons = %s, sentence_ids = '{}' WHERE word = %s",
            [others, scores, list(map(str, relations)), confidences, ["vectors"] * len(entry), word],
        )
    connection.execute(
        "UPDATE wordstill.word_fact SET is_term = word = ANY (%(terms)s), "
        'score = coalesce(1.0 / array_position(%(terms)s, word::text COLLATE "default"), 0), definition_id = '
        "(SELECT id FROM wordstill.sentence WHERE text = %(definition)s AND word = 'heron')",
        {"terms": TERMS, "definition": DEFINITION},
    )
    assemble_concepts(connection, space.name, space.id)
    return dict(connection.execute("SELECT unnest(headwords), concept_id FROM wordstill.concepts").fetchall())


@pytest.fixture
def client(url):
    with TestClient(create_app(url, None)) as opened:
        yield opened


def pairs_of(rows):
    return [(row["word"], row["neighbour"]) for row in rows]


def parents_of(store, concept_id):
    listed = (
        "SELECT other_id, confidence FROM wordstill.concept_links WHERE (concept_id, relation) = (%s, %s)"
    )
    return dict(store.connection.execute(listed, [concept_id, "broader"]).fetchall())


def test_the_tree_and_a_concept_as_json_and_as_pages(store, ids, client):
    def tree(**parameters):
        return [(row["label"], row["narrower"]) for row in client.get("/api/tree", params=parameters).json()]

    assert tree() == [(query.concepts(store, "psu")[0]["label"], 0), ("bird", 1 + len(RARE))]
    assert tree(concept_id=ids["bird"], limit=2, offset=1) == [(word, 0) for word in RARE[:2]]
    assert tree(concept_id=ids["heron"], relation="broader") == [("wader", 2)]
    assert client.get("/api/concepts?word=Heron").json() == query.concepts(store, "heron")
    address = html.unescape(
        re.search(r'the concept <a [^>]*href="(.*?)"', client.get("/word?word=heron").text)[1]
    )
    page = client.get(address).text
    assert re.search(r"Concepts</a> › .*>bird</a> › .*>wader</a></p>\s*<h1.*>heron</h1>", page)
    assert html.escape(DEFINITION) in page and 'href="word?word=heron&amp;space=main"' in page
    cited = html.unescape(re.search(r'href="(document.*?)"', page)[1])
    assert f'class="own">{html.escape(DEFINITION)}' in client.get(cited).text
    assert "the concept" not in client.get("/word?word=big").text
    for wrong in ("/concepts?concept_id=none", "/concepts?space=none", "/api/concepts?word=big"):
        assert client.get(wrong).status_code == 404
    assert client.get("/api/tree?concept_id=%00").status_code == 200


def test_proposals_start_with_the_fields_terms_and_repeat_no_spellings(store, ids):
    listed = query.proposals(store)
    cards = {}
    for row in listed:
        cards.setdefault(row["card"], []).append((row["word"], row["neighbour"]))
    assert [row["card"] for row in listed[:3]] == list(cards) == [1, 2, 3]
    assert sorted(map(sorted, cards.values())) == [
        [("big", "large")],
        [("power supply unit", "mains adapter"), ("psu", "mains adapter")],  # Turned the same way.
        [("power supply unit", "powersupply unit"), ("psu", "power supply unit")],
    ]
    assert cards[3] == [("big", "large")]  # The most used.
    parents = query.proposals(store, kind="parents", min_confidence=0.45)
    assert pairs_of(parents) == [("heron", "wader"), ("wader", "bird"), ("egret", "wader")]
    assert (parents[0]["relation"], parents[0]["confidence"]) == ("broader", 0.6)
    assert ("heron", "egret") in pairs_of(query.proposals(store, kind="merges"))
    with pytest.raises(db.InputError, match="synonyms, parents, merges"):
        query.proposals(store, kind="parent")


def test_a_term_that_an_imported_thesaurus_lacks_is_placed_and_downloaded(store, ids, client, write):
    def parents():
        listed = query.proposals(store, kind="parents")
        return [row["neighbour"] for row in listed if row["word"] == "heron"]

    skos = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
        :egret a s:Concept ; s:prefLabel "Egret" ; s:broader :fowl .
        :fowl a s:Concept ; s:prefLabel "Water Fowl" .
        :wader a s:Concept ; s:prefLabel "Wader" . :fish a s:Concept ; s:prefLabel "Fish" ."""
    ingest.ingest_thesaurus(store, write("birds.ttl", skos))
    assert "water fowl" in parents() and len(parents()) == len(set(parents()))  # The corpus never uses it.
    assert "concept_id=http%3A%2F%2Fexample.org%2Ffowl" in client.get("/word?word=water+fowl").text
    assert [row["label"] for row in client.get("/api/tree").json()][:3] == ["Wader", "Fish", "Water Fowl"]
    ways = zip([("heron", "water fowl"), ("water fowl", "heron")], MEANINGS["broader"], strict=True)
    query.record_verdicts(store, [{"word": word, "neighbour": other} | way for (word, other), way in ways])
    assert parents_of(store, ids["heron"])["http://example.org/fowl"] == 1
    page = client.get("/concepts", params={"concept_id": "http://example.org/fowl"}).text
    assert "<span>imported</span>" in page and re.search("Narrower.*>Egret<.*>heron<", page, re.S)
    assert {"turtle", "workbook"} < set(re.findall('<option value="(.*?)"', client.get("/review").text))
    assert '"heron"@en' in client.get("/api/export?format=turtle").text
    assert client.get("/api/export?format=workbook").content.startswith(b"PK")


def test_an_entry_is_grouped_on_a_terminal_and_a_page_but_not_in_a_pipe(
    ids, url, client, capsys, monkeypatch
):
    def printed(*options):
        app(["thesaurus", "heron", "-k", "5", "--db", url, *options], standalone_mode=False)
        return [re.sub(r"\x1b\[.*?m", "", line).split() for line in capsys.readouterr().out.splitlines()]

    assert [line[1] for line in printed()] == ["neighbour", "big", "egret", "large", "bird", "wader"]
    as_csv = printed("--format", "csv")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert printed("--format", "csv") == as_csv
    assert [line[:-1] for line in printed()[1:]] == [
        ["synonym", "egret", f"{UNSURE:.3f}"],
        ["broader", "wader", "0.600"],
        ["bird", "0.400"],
        ["related", "large", "0.120"],
        ["big", "0.100"],
    ]
    shown = re.findall(r"by (confidence|score)<|</meter> ([\d.]+)", client.get("/word?word=heron&k=5").text)
    assert list(map("".join, shown))[2:] == ["confidence", "0.600", "0.400", "score", "0.120", "0.100"]


def test_the_tree_opens_by_keyboard_on_a_phone_and_follows_the_review(store, ids, explorer):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page = explorer.start().visit("/concepts")
    page.set_viewport_size({"width": 340, "height": 700})
    page.locator("summary", has_text="bird").press("Enter")
    page.locator("summary", has_text="wader").press("Space")
    expect(page.locator(".tree .tree .tree a")).to_have_text(["heron", "egret"])
    page.get_by_role("link", name="More…").press("Enter")
    expect(page.get_by_role("link", name=RARE[49])).to_be_focused()
    expect(page.get_by_role("link", name=RARE[-1])).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.locator("summary").first.bounding_box()["height"] >= 44

    page.get_by_role("link", name="review their parents").click()
    expect(page.locator("#card h2")).to_have_text("heron under wader")
    press("a", "s", "r")
    expect(page.locator("#counts")).to_contain_text("1 accepted · 1 rejected")
    assert (parents_of(store, ids["heron"]), parents_of(store, ids["egret"])) == ({ids["wader"]: 1}, {})
    stored = "SELECT relation FROM wordstill.verdicts WHERE (word, neighbour) = ('heron', 'wader')"
    assert column(store, stored) == ["broader"]
    press("u")
    expect(page.locator("#card h2")).to_have_text("egret under wader")
    assert parents_of(store, ids["egret"]) == {ids["wader"]: 0.5}

    page.get_by_role("link", name="Merges").click()
    page.locator("#pairs li", has_text="heron").click()
    expect(page.locator("#card h2")).to_have_text("heron ↔ egret")
    press("a")
    expect(page.locator("#counts")).to_contain_text("1 accepted")
    assert query.concepts(store, "egret")[0]["headwords"] == ["heron", "egret"]

    page.get_by_role("link", name="Synonyms").click()
    expect(page.locator("#counts")).to_have_text("3 left · 2 accepted · 0 rejected")
    page.locator("#pairs li", has_text=re.compile("abbreviation|variant")).click()
    expect(page.locator("#card")).to_contain_text("This also decides")
    press("a")
    expect(page.locator("#counts")).to_have_text("2 left · 3 accepted · 0 rejected")
    accepted = {other for word, other in pairs_of(query.verdicts(store)) if word == "power supply unit"}
    assert accepted == {"psu", "powersupply unit"}
