"""Senses that are found by clustering a word's mentions, and stored."""

import itertools

import numpy as np
import pytest
from fastapi.testclient import TestClient
from templates import template

from support import column, load
from wordstill import db, distil, ingest, query
from wordstill.db.vectors import unit
from wordstill.distil.encoder.defaults import ENGLISH_MODEL
from wordstill.distil.senses import finding, reading
from wordstill.distil.senses.clustering import Evidence, first_groups, join_groups
from wordstill.query.explorer.app import create_app

PEOPLE = ["She", "My uncle", "The farmer", "A neighbour", "Our teacher", "The old man"]
MONEY = [
    f"{who} {what}."
    for who, what in itertools.product(
        PEOPLE,
        [
            "asked the bank for a loan to buy a house",
            "paid the money into an account at the bank",
            "owed the bank interest on a large mortgage",
            "told the bank that the credit card was stolen",
        ],
    )
]
WATER = [
    f"{who} {what}."
    for who, what in itertools.product(
        PEOPLE, ["sat on the grassy bank of the river to fish", "swam to the muddy bank of the stream"]
    )
]
WORDS = "bank loan money account interest mortgage credit river fish stream grassy muddy farmer".split()
STORED = "SELECT sense, sentence FROM wordstill.sense_mentions WHERE word = 'bank' ORDER BY sense, rank"


@template
def found(store):
    load(store, {"Money": MONEY, "Water": WATER[:10], "More water": WATER[10:]})
    distil.run(store, distil.Recipe(model=ENGLISH_MODEL, words=WORDS, n=3, encoding="last"), name="main")
    distil.find_senses(store, ["Bank", "loan"])
    return store


def by_sense(store):
    listed = store.connection.execute(STORED).fetchall()
    return [{text for _, text in own} for _, own in itertools.groupby(listed, lambda row: row[0])]


def cluster(tokens, contexts, baseline, distinct):
    weights = reading.USUAL_READING
    evidence = [Evidence(tokens, weights.tokens, baseline), Evidence(contexts, weights.contexts)]
    return join_groups(first_groups(tokens), evidence, distinct)


def around(directions, sizes):
    rng = np.random.default_rng(0)
    return unit((directions.repeat(sizes, axis=0) + rng.normal(0, 0.08, (sum(sizes), 64))).astype(np.float32))


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [([100], [100]), ([20, 70, 10], [70, 20, 10]), ([97, 3], [100]), ([6, 6], [12]), ([1], [1])],
)
def test_distinct_groups_are_senses_if_they_are_large_enough(sizes, expected):
    tokens = around(np.eye(64)[: len(sizes)], sizes)
    assert np.bincount(cluster(tokens, tokens, 0, 0.6)).tolist() == expected


def test_a_models_common_direction_does_not_hide_senses():
    tokens = around(np.eye(64)[:2] + 3 * np.eye(64)[2], [60, 40])
    unknown = np.zeros_like(tokens)
    assert [cluster(tokens, unknown, baseline, 0.6).max() for baseline in (0, 0.85)] == [0, 1]


def test_groups_with_the_same_contexts_are_one_sense():
    tokens = around(np.eye(64)[:2] + np.eye(64)[2], [60, 40])
    alike, apart = around(np.eye(64)[:1], [100]), around(np.eye(64)[:2], [60, 40])
    assert [cluster(tokens, contexts, 0, 0.6).max() for contexts in (alike, apart)] == [0, 1]


def test_each_sense_has_its_share_words_and_lines(found, cli):
    assert by_sense(found) == [set(MONEY), set(WATER)]
    money, water = query.senses(found, "bank", 4)
    assert (money["share"], water["share"], water["mentions"]) == (0.6667, 0.3333, 12)
    assert (water["share_low"], water["share_high"]) == pytest.approx((0.2021, 0.4967), abs=1e-4)
    assert set(water["neighbours"]) < {"river", "fish", "stream", "grassy", "muddy"}
    assert not set(water["neighbours"]) & set(money["neighbours"])
    assert all(row["sentence"][row["start"] : row["end"]] == "bank" for row in water["examples"])
    assert water["example"] in WATER and [row["share"] for row in query.senses(found, "loan")] == [1]

    lines = query.concordance(found, "bank", 50, sense=2)
    assert {row["before"] + row["keyword"] + row["after"] for row in lines} == set(WATER)
    assert [row["total"] for row in query.concordance(found, "bank", 1, sense=2, containing="river")] == [6]
    assert "sense 2 (33%, 20% to 50%)" in cli("query", "senses", "bank").stdout
    assert len(cli("query", "concordance", "bank", "--sense", 2).stdout.splitlines()) == 12


def test_collocates_tell_a_sense_from_the_others(found):
    load(found, {"Other": [f"Nothing at all happened in that town on day {n}." for n in range(500)]})
    distil.update(found)
    assert set(query.senses(found, "bank")[1]["collocates"]) == {"river", "fish", "stream", "grassy", "muddy"}


def test_the_words_page_links_each_sense_to_its_lines(found, url):
    with TestClient(create_app(url), base_url="http://localhost:8000") as client:
        assert "sense=2" in (page := client.get("/word?word=bank").text) and "(20–50%)" in page
        assert "swam" in (lines := client.get("/concordance?word=bank&sense=2").text) and "loan" not in lines
        assert client.get("/api/senses?word=bank&limit=5").json() == query.senses(found, "bank")
        assert "distil senses river" in client.get("/word?word=river").text


def test_stored_token_vectors_are_reused_even_after_a_prune(found, monkeypatch):
    before = by_sense(found)
    db.prune(found)
    monkeypatch.setattr("wordstill.distil.encoder.setup.Setup.load", None)
    monkeypatch.setattr(reading, "BASELINE_WORDS", 1)  # Only the senses' own mentions are kept.
    assert [(row["word"], row["senses"]) for row in distil.find_senses(found, ["bank"])] == [("bank", 2)]
    assert by_sense(found) == before


def test_an_update_follows_the_corpus_and_a_rerun_finishes_a_killed_one(found, monkeypatch):
    load(found, {"More water": [new := "We walked along the steep bank of the river to the stream."]})
    assert by_sense(found) == [set(MONEY), set(WATER[:10])]  # Replaced text is no longer shown.
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(finding, "_store_mentions", None)
        distil.update(found)
    assert by_sense(found) == [set(MONEY), set(WATER[:10])]
    distil.update(found)
    assert by_sense(found) == [set(MONEY), {*WATER[:10], new}]


def test_erasure_takes_the_lines_and_an_update_the_sense(found):
    ingest.erase_documents(found, "toy", ["Water", "More water"])
    assert [row["share"] for row in query.senses(found, "bank")] == [1]
    assert column(found, "SELECT count(*) FROM wordstill.sense_mention WHERE word = 'bank'") == [len(MONEY)]
    distil.update(found)
    assert column(found, "SELECT count(*) FROM wordstill.sense AS own WHERE own::text ~ 'river'") == [0]


@pytest.mark.parametrize(
    "remove", [lambda s: distil.remove_space(s, "main"), lambda s: ingest.remove_corpus(s, "toy")]
)
def test_senses_go_with_their_space_or_corpus(found, remove):
    remove(found)
    assert column(found, "SELECT count(*) FROM wordstill.sense") == [0]


def test_a_backup_has_the_senses(found, url, new_database, tmp_path):
    db.backup(url, tmp_path / "all.backup")
    db.restore(other := new_database(), tmp_path / "all.backup")
    with db.open_store(other) as restored:
        assert query.senses(restored, "bank") == query.senses(found, "bank")
        assert by_sense(restored) == [set(MONEY), set(WATER)]


def test_with_no_word_named_the_commonest_are_taken(found, cli):
    assert cli("distil", "senses", "--top", 1, "--format", "csv").stdout.splitlines()[1].startswith("bank,2,")


def test_what_cannot_be_done_names_its_remedy(found):
    with pytest.raises(db.NotFound, match="distil add uncle --space main"):
        distil.find_senses(found, ["bank", "uncle"])
    with pytest.raises(db.InputError, match="either a list of words, or --top"):
        distil.find_senses(found, ["bank"], top=3)
    with pytest.raises(db.NotFound, match=r"no sense 3\. It has: 1, 2"):
        query.concordance(found, "bank", sense=3)
    with pytest.raises(db.NotFound, match="distil senses river --space main"):
        query.concordance(found, "river", sense=1)
    db.add_space(found, "imported", {"bank": [1, 0]})
    with pytest.raises(db.NotFound, match="has no corpus"):
        distil.find_senses(found, ["bank"], "imported")
