"""A small update changes a whole vocabulary's spaces in place."""

import itertools
import random

import pytest
from templates import template

from support import column, load
from wordstill import db, distil, ingest, query
from wordstill.db.spaces import find_space
from wordstill.distil import judging, revising

WORDS = [
    "".join(letters) for letters in itertools.product("bdfgk", "aeiou", ["lm", "rp", "nz", "st", "mb", "ft"])
]
NEWS = [f"A beaver gnawed the {word} in a write-ahead log (WAL)." for word in WORDS[:5]]
JUDGED = """
    SELECT word, neighbour, relation, confidence FROM wordstill.thesaurus
    WHERE space = 'main' AND relation IS NOT NULL
"""


def sentences(seed):
    chance = random.Random(seed)
    return ["The {} of a {} was by the {} and {}.".format(*chance.sample(WORDS, 4)) for _ in range(60)]


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch):
    monkeypatch.setattr("wordstill.distil.steps.ground.MOST_FITTED_WORDS", 100)
    monkeypatch.setattr(revising, "MOST_CHANGED", 0.2)


@template(autouse=True)
def built(store, run_default_in):
    rare = {f"Rare {n}": [f"One quokka ate {word} {n}." for word in WORDS[:3]] for n in range(2)}
    load(store, {f"D{n}": sentences(n) for n in range(12)} | rare)
    run_default_in(store, min_count=5, focus=False)


def update(store):
    """Update the space, and check that it was not replaced."""
    before = find_space(store.connection, "main")
    report = distil.update(store, "main", precision="fp32")
    after = find_space(store.connection, "main")
    assert report.built and after.id == before.id and after.vectors.has_index(store.connection)
    assert column(store, "SELECT bool_and(is_current) FROM wordstill.lineage") == [True]
    assert not distil.update(store, "main").built
    return report


def judged(store):
    return {(word, other): rest for word, other, *rest in store.connection.execute(JUDGED)}


def mentioned_in(store, word):
    """Return the tables whose rows of the space still have a word."""
    tables = ["thesaurus_entry", "judged_entry", "expansion_entry", "word_fact", "concept", "space_word"]
    has_it = "SELECT true FROM wordstill.{} AS own WHERE own::text ~ %s LIMIT 1"
    return [table for table in tables if column(store, has_it.format(table), word)]


def test_new_words_are_judged_and_other_pairs_are_left_alone(store):
    before = judged(store)
    load(store, {"News": NEWS})
    new = {row["word"] for row in update(store).changes if row["change"] == "added"}
    after = judged(store)
    assert {"beaver", "wal", "write-ahead log"} <= new
    assert after["wal", "write-ahead log"][0] == after["write-ahead log", "wal"][0] == "abbreviation"
    assert {pair: own for pair, own in after.items() if new.isdisjoint(pair)} == before
    assert any(word not in new and other in new for word, other in after)
    priorities = column(store, "SELECT priorities FROM wordstill.judged_entry")
    assert all(own == sorted(own, reverse=True) for own in priorities)


def test_the_touched_words_get_what_a_whole_judging_gives_them(store):
    distil.judge(store, "main", pairs=0)
    load(store, {"News": NEWS[:3], "More": NEWS[3:]})
    update(store)

    def answers():
        return [
            (query.thesaurus(store, word, 20), query.expansions(store, word)) for word in ("beaver", "wal")
        ]

    revised, places = answers(), {pair for pair in judged(store) if pair[1] == "beaver"}
    distil.judge(store, "main", pairs=0)
    assert revised == answers() and places == {pair for pair in judged(store) if pair[1] == "beaver"}


def test_words_and_frequencies_are_those_of_a_new_build(store, run_default):
    load(store, {"News": NEWS, "Rare 0": ["Nothing of note was here."]})
    update(store)
    run_default(name="new", min_count=5, focus=False)
    listed = "SELECT word, frequency, is_private FROM wordstill.space_word WHERE space_id = %s ORDER BY 1"
    revised, new = (
        store.connection.execute(listed, [find_space(store.connection, name).id]).fetchall()
        for name in ("main", "new")
    )
    assert revised == new


def test_a_word_that_leaves_the_corpus_leaves_every_entry(store):
    assert len(mentioned_in(store, "quokka")) >= 5
    load(store, {f"Rare {n}": [f"Nothing of note {n}."] for n in range(2)})
    assert {row["word"]: row["change"] for row in update(store).changes}["quokka"] == "removed"
    assert mentioned_in(store, "quokka") == []


def test_a_word_that_becomes_private_leaves_the_expansions(store):
    assert "expansion_entry" in mentioned_in(store, "quokka")
    load(
        store, {"Rare 0": [f"One quokka ate {word} 0." for word in WORDS[:6]], "Rare 1": ["Nothing of note."]}
    )
    update(store)
    assert mentioned_in(store, "quokka") == ["thesaurus_entry", "judged_entry", "space_word"]


def test_a_failure_leaves_the_space_as_it_was_and_a_rerun_finishes(store, monkeypatch):
    load(store, {"News": NEWS})
    before = judged(store), query.vector(store, WORDS[0]), find_space(store.connection, "main").words
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(judging, "store_concepts", lambda _: 1 / 0)
        distil.update(store, "main", precision="fp32")
    assert (
        judged(store),
        query.vector(store, WORDS[0]),
        find_space(store.connection, "main").words,
    ) == before
    update(store)
    assert query.thesaurus(store, "beaver")[0]["relation"]


def test_entries_of_an_earlier_release_are_all_judged_again(store):
    store.connection.execute("UPDATE wordstill.judged_entry SET priorities = NULL")
    load(store, {"News": NEWS})
    update(store)
    assert column(store, "SELECT count(*) FROM wordstill.judged_entry WHERE priorities IS NULL") == [0]


def test_another_space_on_a_revised_input_knows_that_it_is_outdated(store):
    distil.refine(store, "main.counts", "centre", name="other")
    load(store, {"News": NEWS})
    distil.update(store, "main", precision="fp32")
    assert column(store, "SELECT DISTINCT space FROM wordstill.lineage WHERE NOT is_current") == ["other"]


def test_a_sentence_that_leaves_the_corpus_is_no_longer_evidence(store):
    uses = [f"The WAL of a {word} was by the write-ahead log." for word in WORDS[:12]]
    load(store, {"Uses": uses[:6], "More": uses[6:], "Note": ["Mrs Quill kept the write-ahead log (WAL)."]})
    update(store)
    assert "Quill" in query.thesaurus(store, "wal", 1, why=True)[0]["reason_sentence"]
    load(store, {"Note": ["Nothing of note was here."]})
    update(store)
    db.prune(store)
    assert "abbreviation" not in {row["relation"] for row in query.thesaurus(store, "wal", 100)}
    assert column(store, "SELECT text FROM wordstill.sentence WHERE text LIKE '%%Quill%%'") == []


def test_a_space_whose_corpus_was_loaded_anew_is_tied_to_it(store):
    listed = "SELECT title, array_agg(text ORDER BY sentence_id) FROM wordstill.sentences GROUP BY 1"
    documents = dict(store.connection.execute(listed).fetchall())
    ingest.remove_corpus(store, "toy")
    load(store, documents)
    distil.update(store, "main", precision="fp32")
    assert find_space(store.connection, "main").corpus == "toy"


def test_a_cached_prompt_is_borrowed_only_from_a_space_of_the_same_text(store, tiny_model):
    recipe = distil.Recipe(model=tiny_model(), encoding="cached:a {} here", words=["quokka"])
    assert [distil.run(store, recipe, name=name).encoded for name in ("first", "second")] == [1, 0]
    assert query.vector(store, "quokka", space="first") == query.vector(store, "quokka", space="second")
    load(store, {"News": NEWS})
    assert distil.update(store, "first").encoded == 0
    assert distil.update(store, "first", fresh=True).encoded == 1
    load(store, {"More": NEWS[:1]})
    assert distil.run(store, recipe, name="third").encoded == 1
