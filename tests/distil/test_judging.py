"""Judged entries: the evidence, the verdicts, and what upkeep does to them."""

import csv

import numpy as np
import pytest
from templates import template

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, ingest, query
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space
from wordstill.distil.judging import gather_evidence
from wordstill.distil.options import Judging
from wordstill.distil.relations import classifier
from wordstill.distil.relations.context import current_inputs, judging_context
from wordstill.distil.relations.evidence import Evidence, entailment_features
from wordstill.distil.relations.pairs import Pairs
from wordstill.distil.search.expansions import SMOOTHING, passage_shares
from wordstill.distil.steps.run import Run
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.equivalents import find_equivalents

DEFINING = "Every change goes to the write-ahead log (WAL) before the page."


def entry(store, word, space=None):
    return {row["neighbour"]: row["relation"] for row in query.thesaurus(store, word, 100, space=space)}


def answers_stored(store):
    return column(store, "SELECT count(*) FROM wordstill.entailment")[0]


@template
def manual(store, run_default_in):
    uses = ["WAL", "colour", "color", "otter pup", "valid", "invalid"]
    lines = [f"We saw the {word} by the {noun} on that day." for word in uses for noun in NOUNS[:6]]
    load(store, {"Main": invented_sentences(30) + lines, "Defining": [DEFINING]})
    run_default_in(store, include=["otter pup"])


def test_passage_shares_are_of_the_second_words_documents(store):
    documents = {
        "A": ["An otter swam.", "Two herons flew."],
        "B": ["The Otter slept."],
        "C": ["An elm fell."],
    }
    load(store, documents)
    reader = CorpusReader(store.connection, find_corpus(store.connection, "toy"))
    numbers = {"otter": 0, "heron": 1, "herons": 1, "elm": 2, "zebra": 3}
    shares = passage_shares(reader, numbers, Pairs(np.array([0, 1, 0, 0]), np.array([1, 0, 2, 3])))
    assert shares.tolist() == pytest.approx([1 / (1 + SMOOTHING), 1 / (2 + SMOOTHING), 0, 0])


def test_a_corpus_defines_abbreviations_and_cross_references(store, write):
    terms = {
        "ACL": "Access Control List.",
        "Tuple": "A row of a table.",
        "Record": "See Tuple.",
        "Lock": "See Concurrency.",
        "SET": "Some very elaborate thing that a session keeps.",
    }
    listed = "".join(f"<dt>{term}</dt><dd>{text}</dd>" for term, text in terms.items())
    ingest.ingest_text(
        store, write("g.html", f"<p>{DEFINING}</p><dl>{listed}</dl>"), corpus="toy", language="en"
    )
    found = find_equivalents(store.connection, find_corpus(store.connection, "toy"))
    assert {one[:3] for one in found} == {
        ("wal", "write-ahead log", "abbreviation"),
        ("acl", "access control list", "abbreviation"),
        ("record", "tuple", "synonym"),
    }


def test_other_names_come_first_and_a_head_last(store, manual):
    (first,) = query.thesaurus(store, "WAL", 1, why=True)
    assert (first["neighbour"], first["relation"]) == ("write-ahead log", "abbreviation")
    assert first["reason_sentence"] == DEFINING
    assert next(iter(entry(store, "write-ahead log").items())) == ("wal", "abbreviation")
    assert next(iter(entry(store, "colour").items())) == ("color", "variant")
    judged = [pair for pair in entry(store, "otter pup").items() if pair[1]]
    assert set(judged[-2:]) == {("pup", "broader"), ("otter", "family")} and len(judged) >= 20


def test_judging_changes_no_score_and_no_nearest_neighbour(store, manual):
    nearest = query.neighbours(store, "otter", 100)
    assert [row["score"] for row in nearest] == sorted((row["score"] for row in nearest), reverse=True)
    judged = query.thesaurus(store, "otter", 100)
    assert [row["rank"] for row in judged] == list(range(1, len(nearest) + 1))
    scores = [{row["neighbour"]: row["score"] for row in rows} for rows in (judged, nearest)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3) and list(scores[0]) != list(scores[1])
    assert all(0.2 <= row["confidence"] <= 1 for row in judged if row["relation"])


def test_a_pair_has_one_verdict_from_either_side(store, manual):
    both_ways = store.connection.execute(
        "SELECT DISTINCT one.relation, other.relation FROM wordstill.thesaurus AS one "
        "JOIN wordstill.thesaurus AS other ON (other.word, other.neighbour) = (one.neighbour, one.word) "
        "WHERE one.relation <> other.relation"
    )
    assert set(both_ways) == {("broader", "narrower"), ("narrower", "broader")}


def test_a_head_is_broader_however_far_away_it_is(store):
    rng = np.random.default_rng(0)
    fillers = {
        f"filler{letter}{other}": [1, *rng.normal(0, 0.1, 3)]
        for letter in "abcdefghijk"
        for other in "lmnopqrstuv"
    }
    terms = {"hash index": [1, 0, 0, 0], "index": [-1, 0.5, 0, 0], "index scan": [1, 0.01, 0, 0]}
    db.add_space(store, "imported", terms | fillers)
    distil.judge(store, pairs=0)
    assert "index" not in [row["neighbour"] for row in query.neighbours(store, "hash index", 100)]
    (found,) = query.thesaurus(store, "hash index", relation=["broader"], why=True)
    assert (found["neighbour"], found["reason"]) == ("index", "one is the head of the other")
    assert [row["neighbour"] for row in query.thesaurus(store, "index", relation=["narrower"])] == [
        "hash index"
    ]


def test_the_weights_are_those_of_the_features_and_the_same_from_either_side(store, manual):
    space = find_space(store.connection, "main")
    with judging_context(Run(store), space, current_inputs(space), Judging()) as context:
        _, evidence = gather_evidence(context)
        forward, backward = (
            evidence.features,
            Evidence(context, evidence.pairs.swapped, evidence.leads).features,
        )
    assert {*forward, *entailment_features(np.zeros((1, 2, 3))), "bias"} == classifier.read_weights().keys()
    odds = [classifier.log_odds(own, len(evidence.pairs)) for own in (forward, backward)]
    assert odds[0] == pytest.approx(odds[1][:, classifier.SWAPPED], abs=0.01)


def test_wordnet_says_nothing_of_synonyms_or_opposites():
    own = [weights for name, (_, weights) in classifier.read_weights().items() if "is-a" in name]
    assert own and not np.array(own)[:, [0, 3, 4]].any()


def test_a_space_of_an_earlier_release_keeps_its_scale_until_it_is_judged_again(store, manual):
    store.connection.execute(
        "UPDATE wordstill.judged_entry SET confidences = array_fill(0.9, ARRAY[cardinality(confidences)])"
    )
    assert "color" in query.synonyms(store)["colour"]
    store.connection.execute("UPDATE wordstill.space SET min_confidence = DEFAULT")
    assert "color" not in query.synonyms(store).get("colour", [])


def test_the_model_is_asked_within_the_budget_and_never_twice(store, manual):
    before = query.thesaurus(store, "otter")
    again = distil.judge(store, precision="fp32")
    assert (again.with_model, again.asked) == (query.spaces(store, "main")[0]["words"], 0)
    assert query.thesaurus(store, "otter") == before
    stored = answers_stored(store)
    raised = distil.judge(store, pairs=again.with_model + 10, precision="fp32")
    assert raised.with_model == again.with_model + 10
    assert raised.asked == answers_stored(store) - stored == 20
    assert distil.judge(store, pairs=0).with_model == 0


def test_imported_and_fused_spaces_can_be_judged(store, cli):
    vectors = {"colour": [1, 0, 0], "colouring": [9, 1, 0], "tint": [4, 1, 0], "color": [1, 1, 1]}
    db.add_space(store, "imported", vectors)
    assert set(entry(store, "colour").values()) == {None}
    assert (
        "distil judge" in cli("query", "thesaurus", "colour", "--relation", "variant", succeeds=False).stderr
    )
    assert "Judged 6 pairs" in cli("distil", "judge").stderr
    db.add_space(store, "copy", vectors)
    distil.fuse(store, ["imported", "copy"], name="fused")
    distil.judge(store, "fused")
    for space in ("imported", "fused"):
        assert list(entry(store, "colour", space)) == ["color", "tint", "colouring"]


def test_an_import_takes_evidence_from_a_corpus_that_is_named(store):
    load(store, [DEFINING])
    db.add_space(store, "imported", {"wal": [1, 0], "write-ahead log": [0, 1], "wall": [9, 1]})
    distil.judge(store, corpus="toy", pairs=0)
    assert next(iter(entry(store, "wal").items())) == ("write-ahead log", "abbreviation")
    ingest.remove_corpus(store, "toy")
    assert query.thesaurus(store, "wal", 1, why=True)[0]["reason_sentence"] is None


def test_the_command_shows_filters_and_explains_relations(manual, cli):
    shown = cli(
        "query", "thesaurus", "colour", "--relation", "Variant,abbreviation", "--format", "csv"
    ).stdout
    assert [(row["neighbour"], row["relation"]) for row in csv.DictReader(shown.splitlines())] == [
        ("color", "variant")
    ]
    why = cli("query", "thesaurus", "wal", "-k", 1, "--why").stdout
    assert "abbreviation (" in why and "the text defines" in why and DEFINING in why
    assert "one of" in cli("query", "thesaurus", "wal", "--relation", "antonym", succeeds=False).stderr


def test_added_words_and_updates_are_judged_by_the_same_budget(store, manual):
    distil.judge(store, pairs=0)
    stored = answers_stored(store)
    load(store, {"News": ["The old harbor was quiet."]})
    distil.add_words(store, ["harbor"], precision="fp32")
    assert entry(store, "harbour")["harbor"] == entry(store, "harbor")["harbour"] == "variant"
    load(store, {"More": [f"A well-worn kettle met a wellworn anvil on day {n}." for n in range(6)]})
    assert distil.update(store, "main", precision="fp32").built
    assert entry(store, "wellworn")["well-worn"] == "variant"
    assert answers_stored(store) == stored


def test_a_new_depth_keeps_the_verdicts(store, manual):
    before = query.thesaurus(store, "colour", 5)
    distil.build_thesaurus(store, "main", 30)
    assert query.thesaurus(store, "colour", 5) == before


def test_pruning_keeps_the_evidence_and_erasure_takes_it(store, manual):
    load(store, {"Defining": ["This version defines nothing."]})
    store.connection.execute("DELETE FROM wordstill.selection")  # So that only the entry cites the sentence.
    db.prune(store)
    assert query.thesaurus(store, "wal", 1, why=True)[0]["reason_sentence"] == DEFINING
    # Earlier releases asked the entailment model about sentences.
    store.connection.execute(
        "UPDATE wordstill.entailment SET sentence_hash = (SELECT min(hash) FROM wordstill.sentence)"
    )
    about_sentences = "SELECT count(sentence_hash) FROM wordstill.entailment"
    ingest.erase_documents(store, "toy", ["Defining", "Main"])
    assert column(store, about_sentences) == [0]
    assert column(store, "SELECT DISTINCT unnest(sentence_ids) FROM wordstill.judged_entry") == [None]
