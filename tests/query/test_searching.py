"""Weighted expansions, and the SQL functions that find a text's terms, expand it and embed it."""

import json

import numpy as np
import psycopg
import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from templates import template

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.spaces import find_space
from wordstill.ingest.text.tokens import tokeniser
from wordstill.query.explorer.app import create_app

shares_store = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@template
def manual(store, run_default_in):
    uses = ["WAL", "colour", "color", "valid", "invalid", "mouse", "mice", "write-ahead log", "log"]
    lines = [f"We saw the {word} by the {noun} on that day." for word in uses for noun in NOUNS[:6]]
    defining = "Every change goes to the write-ahead log (WAL) before the page."
    load(store, {"Main": invented_sentences(30) + lines, "Defining": [defining]})
    run_default_in(store, include=["write-ahead log"])


def add_judged(store, vectors, name="toy"):
    db.add_space(store, name, vectors)
    distil.judge(store, name, pairs=0)


def weights(store, text):
    return {(row["term"], row["expansion"]): row["weight"] for row in query.expansions(store, text)}


def matches(store, document, text):
    asked = "SELECT to_tsvector('english', %s) @@ wordstill.expand(%s, 'english')"
    return store.connection.execute(asked, [document, text]).fetchone()[0]


def terms_in(store, text):
    found = "SELECT term FROM wordstill.find_terms(%s, wordstill.split_text(%s, %s))"
    return column(store, found, *[find_space(store.connection).id] * 2, text)


def test_a_plain_run_expands_phrases_and_forms_for_a_reader(manual, reader):
    found = weights(reader, "The  Write-Ahead\nlogs, and its colours")
    assert found["write-ahead log", "write-ahead log"] == found["write-ahead log", "wal"] == 1
    assert weights(reader, "colour")["colour", "color"] == weights(reader, "mouse")["mouse", "mice"] == 1
    assert all(0 < weight <= 1 for weight in weights(reader, " ".join(NOUNS)).values())
    assert query.expansions(reader, "the of and zebra") == []
    assert matches(reader, "the write-ahead log is red", "red WAL")
    assert matches(reader, "a red WAL", "red write-ahead log")
    assert not matches(reader, "a log, red, and write-ahead", "red WAL")
    assert not matches(reader, "a WAL", "red WAL")


def test_no_contrast_or_function_word_is_given(store):
    near = ["valid", "invalid", "invalidate", "sound", "the"]
    vectors = {word: [1, 0.01 * place, 0] for place, word in enumerate(near)}
    add_judged(store, vectors | {"far": [0, 0, 1]})
    assert {other for _, other in weights(store, "valid")} == {"valid", "sound"}
    assert weights(store, "the") == {}


def test_a_much_commoner_neighbour_is_left_out(store, add_counted):
    vectors = {
        word: [1, 0.3 * place, 0.3 * (place % 2)] for place, word in enumerate(["skiff", "boat", "punt"])
    }
    add_counted("toy", vectors, {"skiff": 10, "boat": 1000, "punt": 10})
    distil.judge(store, pairs=0)
    assert ("skiff", "punt") in weights(store, "skiff") and ("boat", "skiff") in weights(store, "boat")
    assert ("skiff", "boat") not in weights(store, "skiff")


def test_an_unjudged_space_says_what_to_do(store, dial):
    with pytest.raises(db.InputError, match="distil judge --space dial"):
        query.expansions(store, "car")
    warnings = []
    store.connection.add_notice_handler(lambda notice: warnings.append(notice.message_hint))
    assert column(store, "SELECT wordstill.expand('the cars', 'english')::text") == ["'car'"]
    assert warnings == ["Run `distil judge`."]
    with pytest.raises(psycopg.errors.UndefinedObject, match="no space is named 'other'"):
        store.connection.execute("SELECT wordstill.embed('car', 'other')")


PIECES = [*"ab sé-.,'’:3_(+#", " ", " ", "C++", "3.5", "'s", "Ж", "\xa0", "“", "—", "क़ि", ".net", "😀"]


@pytest.mark.parametrize("language", ["en", "it", "tr"])
@shares_store
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_sql_splits_a_text_as_ingest_does(store, dial, language, text):
    store.connection.execute("UPDATE wordstill.space SET language = %s, rules = 2", [language])
    own = tokeniser(language)
    split = "SELECT ltrim(unnest(wordstill.split_text(id, %s))) FROM wordstill.space"
    assert column(store, split, text) == own.tokens(own.spelling(text))


def test_terms_are_found_as_in_the_corpus(store, manual):
    found = [
        term
        for text in column(store, "SELECT text FROM wordstill.sentences")
        for term in terms_in(store, text)
    ]
    counted = "SELECT word, frequency FROM wordstill.space_word WHERE space_id = %s"
    frequencies = dict(store.connection.execute(counted, [find_space(store.connection).id]))
    assert {word: found.count(word) for word in frequencies} == frequencies


def test_a_form_that_the_corpus_lacks_is_found_by_its_stem(store):
    db.add_space(
        store, "toy", {word: [1, 2] for word in ["universe", "university", "query", "query plan", "plan"]}
    )
    assert terms_in(store, "Universities queried plans, plankton") == [
        "university",
        "query",
        "query plan",
        "plan",
    ]


def test_a_script_without_spaces_gives_its_longest_words(store):
    db.add_space(
        store, "toy", {word: [1, place] for place, word in enumerate(["数据", "数据库", "库", "索引"])}
    )
    assert terms_in(store, "数据库的索引和数据") == ["数据库", "索引", "数据"]


def test_any_text_is_safe_and_no_plain_match_is_lost(store):
    add_judged(store, {"car": [1, 0], "auto": [1, 0.1], "o'neil & co": [1, 0.2], "a\\b": [1, 0.3]})
    pieces = [*"'\\&|!()<->:*/@. \n\x01é", "car", "auto", "o'neil & co", "the", "a\\b", "<b>", "x" * 2100]

    @given(st.lists(st.sampled_from(pieces), max_size=8).map("".join))
    def check(text):
        plain = "SELECT to_tsvector('english', %s) @@ plainto_tsquery('english', %s)"
        assert matches(store, text, text) or not column(store, plain, text, text)[0]
        assert bool(query.embed(store, text + "\0\ud800")) == bool(terms_in(store, text))

    check()
    assert matches(store, "car", "car " * 3000)


def test_a_text_is_the_weighted_mean_of_its_words(store, dial):
    car, cab = (np.array(query.vector(store, word)) for word in ("car", "cab"))
    assert query.embed(store, "A CAR!") == pytest.approx(car)
    expected = np.average([car, cab], axis=0, weights=[90**-0.25, 20**-0.25])
    assert query.embed(store, "car and cab") == pytest.approx(expected, abs=2e-3)
    assert query.embed(store, "nothing known") is None


def test_several_texts_give_a_row_each(store, dial):
    found = query.embed(store, ["cab", "nothing known", "car and cab"])
    assert found.tolist() == [
        pytest.approx(query.embed(store, "cab")),
        [0, 0],
        pytest.approx(query.embed(store, "car and cab")),
    ]
    assert query.embed(store, []).shape == (0, 2)
    with pytest.raises(db.InputError, match="None is not text"):
        query.embed(store, ["car", None])


def test_the_route_gives_the_expansions(store, url):
    add_judged(store, {"colour": [1, 0], "color": [1, 0.1]})
    with TestClient(create_app(url, None)) as client:
        found = client.get("/api/expansions", params={"text": "the colour"}).json()
    assert [row["expansion"] for row in found] == ["colour", "color"]


def test_the_command_prints_the_expansions(manual, cli):
    printed = json.loads(cli("query", "expand", "the", "WAL", "--format", "json").stdout)
    assert {"term": "wal", "expansion": "write-ahead log", "weight": 1, "relation": "abbreviation"} in printed


def test_the_weighted_file_is_in_the_engines_tokens(store, manual, tmp_path):
    query.export(store, tmp_path / "rules.txt", form="solr-weighted")
    rules = dict(line.split(" => ") for line in (tmp_path / "rules.txt").read_text().splitlines())
    assert rules["write ahead log"].startswith("write ahead log, wal|0.3")
    assert rules["wal"].startswith("wal, write|0.1 ahead|0.1 log|0.1")
    assert rules["mice"].startswith("mice, mouse")
    (_, other), weight = next(item for item in weights(store, " ".join(NOUNS)).items() if item[1] < 1)
    assert any(f"{other}|{weight:.2g}" in alternatives for alternatives in rules.values())


def test_a_judged_space_exports_its_sure_pairs(store, manual):
    rules = query.synonyms(store, min_confidence=0.95)
    assert (
        "wal" in rules["write-ahead log"]
        and "color" in rules["colour"]
        and "invalid" not in rules.get("valid", [])
    )
    assert query.synonyms(store, min_confidence=1) == {}
    assert query.synonyms(store, max_rank=2) == query.synonyms(store, max_rank=2, keep_forms=True) != rules
    with pytest.raises(db.InputError, match="only one kind"):
        query.synonyms(store, min_confidence=0.5, mutual=False)


def test_pairs_that_a_stemmer_joins_are_left_out(store):
    add_judged(store, {"index": [1, 0], "indexing": [1, 0.1], "colour": [0, 1], "color": [0.1, 1]})
    assert query.synonyms(store, min_confidence=0.95) == {"color": ["colour"], "colour": ["color"]}
    assert query.synonyms(store, min_confidence=0.95, keep_forms=True)["index"] == ["indexing"]


def test_json_exports_hold_the_plain_rules(store, dial, write, tmp_path):
    many = write("accept.txt", "".join(f"a{number}, b{number}\n" for number in range(5_001)))
    rules = query.synonyms(store, accept=many)
    query.export(store, tmp_path / "m.json", form="meilisearch", accept=many)
    assert json.loads((tmp_path / "m.json").read_text()) == rules
    files = query.export(store, tmp_path / "e.json", form="elasticsearch", accept=many).files
    parts = [json.loads(file.read_text())["synonyms_set"] for file in files]
    assert [file.name for file in files] == ["e.json", "e-2.json"] and len(parts[0]) == 10_000
    assert len({rule["id"] for part in parts for rule in part}) == len(rules)
    assert "car => car, auto" in [rule["synonyms"] for part in parts for rule in part]
