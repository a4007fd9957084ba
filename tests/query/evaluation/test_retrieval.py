import json
import logging
import math

import numpy as np
import pytest
import pytrec_eval
from templates import template

from support import column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil.encoder.batches import Encoder
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.pieces import Target
from wordstill.ingest.text.engine_tokens import engine_tokens
from wordstill.query.evaluation.bm25 import Index
from wordstill.query.evaluation.judged_queries import Collection, read_collection
from wordstill.query.evaluation.retrieval import Searcher

DOCUMENTS = {"1": "the color of sand", "2": "a colour chart", "3": "ships at sea"}
QUERIES = {"q1": "Colours", "q2": "ship", "unjudged": "sand"}
RELEVANT = {"q1": {"1": 2, "2": 1}, "q2": {"3": 1}}


def records(texts, key="id"):
    return "".join(json.dumps({key: id_, "text": text}) + "\n" for id_, text in texts.items())


@pytest.fixture
def collection(write):
    write("toy/docs.jsonl", records(DOCUMENTS))
    write("toy/qrels.tsv", "q1\t1\t2\nq1\t2\t1\nq2\t3\t1\nq2\t1\t0\n")
    return write("toy/queries.jsonl", records(QUERIES | {"q1": "Colour"})).parent


@pytest.mark.parametrize(
    ("name", "judgements"),
    [
        ("qrels/test.tsv", "query-id\tcorpus-id\tscore\nq1\t1\t2\nq1\t2\t1\nq2\t3\t1\n"),
        ("qrels.csv", "\ufeffScore;Query;Document\r\n2;q1;1\r\n\r\n1;q1;2\r\n1,0;q2;3\r\n"),
        ("qrels.tsv", "qid\tdocid\trel\nq1\t1\t2\nq1\t2\t1\nq2\t3\t1\n"),
        ("qrels.txt", "q1 0 1 2\nq1 0 2 1\nq2 0 3 1\nq2 0 1 -1\n"),
    ],
)
def test_layouts_give_the_same_collection(write, name, judgements):
    write(name, judgements)
    write("corpus.jsonl", records(DOCUMENTS, "_id"))
    found = read_collection(write("queries.jsonl", records(QUERIES, "_id")).parent)
    assert found == (DOCUMENTS, {"q1": "Colours", "q2": "ship"}, RELEVANT)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("qrels.tsv", "q1\t1\t1\nq2\t3\n", "Line 2 of .* is not a query's id"),
        ("qrels.tsv", "q1\t1\t1\nq1\t1\t0\n", "a second grade"),
        ("qrels.tsv", "qid\tdocid\tmark\nq1\t1\t1\n", "lacks a column. Head it one of: score"),
        ("qrels.tsv", "1\tq1\t1\n", "lacks 1 id"),
        ("qrels.tsv", "q1\t1\t0\n", "no grade above 0"),
        ("docs.jsonl", '{"id": 1, "body": "x"}', 'needs the fields "id"'),
        ("docs.jsonl", '{"id": 1, "text": "x"}\n{"id": "1", "text": "y"}', "repeats the id"),
    ],
)
def test_a_faulty_file_is_named(collection, write, name, content, cause):
    write(f"toy/{name}", content)
    with pytest.raises(db.InputError, match=cause):
        read_collection(collection)


def test_tokens_are_those_of_the_standard_analyser():
    text = "Write-ahead O'Neil's pg_dump 3.5, U.S.A. ½ C++ 数据"
    assert engine_tokens(text) == ("write", "ahead", "o'neil's", "pg_dump", "3.5", "u.s.a", "c", "数", "据")


def test_synonyms_share_their_frequencies_and_the_commonest_ones_rarity():
    index = Index(
        [("car", "auto"), ("auto", "van"), ("van", "van")], {word: word for word in ("car", "auto", "van")}
    )
    rarity = math.log(1 + 1.5 / 2.5)
    expected = [rarity * 1.5 / (1.5 + 1.2), rarity * 0.5 / (0.5 + 1.2), 0]
    assert index.score({("car",): 1, ("auto",): 0.5}) == pytest.approx(expected)
    assert np.flatnonzero(index.score({("car",): 1, ("auto", "van"): 1})).tolist() == [0, 1]
    assert np.flatnonzero(index.score_with_feedback(("car",))).tolist() == [0, 1]


def test_the_metrics_are_those_of_trec_eval(store):
    chance = np.random.default_rng(0)
    documents = {f"d{number}": "text" for number in range(300)}
    grades = {str(id_): int(chance.integers(1, 4)) for id_ in chance.choice(list(documents), 40)}
    searcher = Searcher(store.connection, Collection(documents, {"q": "text"}, {"q": grades}), "en")
    scores = chance.integers(0, 6, 300).astype(float)  # With many ties.
    run = {"q": {id_: score for id_, score in zip(searcher.ids, scores, strict=True) if score}}
    found = pytrec_eval.RelevanceEvaluator({"q": grades}, {"ndcg_cut.10", "map", "recall.100"}).evaluate(run)[
        "q"
    ]
    assert searcher.measure("q", scores) == pytest.approx(
        [found[name] for name in ("ndcg_cut_10", "map", "recall_100")]
    )


def test_a_hit_with_the_querys_own_id_is_dropped_unless_it_is_an_answer(store):
    documents = {"a": "ships and ships", "b": "ships at the sea wall", "c": "sand"}
    asked = Collection(documents, {"a": "ships", "c": "sand"}, {"a": {"b": 1}, "c": {"c": 1}})
    assert Searcher(store.connection, asked, "en").measure_rules({}).tolist() == [[1, 1, 1]] * 2


def test_expansions_are_scored_and_their_gains_listed(store, collection, cli, caplog):
    caplog.set_level(logging.INFO)
    db.add_space(store, "toy", {"colour": [1, 0], "color": [1, 0.1], "ship": [0, 1]})
    distil.judge(store, pairs=0)
    rows = query.evaluate(store, "retrieval", data=collection)
    recalls = {row["space"]: row["value"] for row in rows if row["metric"] == "recall@100"}
    assert recalls == {"plain BM25": 75, "BM25 with RM3": 75, "toy": 100, "toy, synonyms file": 100}
    listed = [
        (row["group"], row["metric"], row["note"]) for row in rows if row["space"] == "toy" and row["note"]
    ]
    assert listed == [("queries that gained", "q1", "Colour"), ("rules that gained", "colour", "color")]
    assert "`distil index` adds" in caplog.text
    assert {row["group"] for row in query.evaluations(store)} == {"all"}
    assert "colour: color" in cli("query", "evaluate", "retrieval", "--data", collection).stdout


SHOP = {
    "cold": ["The refrigerator keeps milk cool."],
    "bell": ["A brass doorbell rings twice."],
    "long": ["The storm door is white.", *invented_sentences(60, 99)],  # It has several passages.
} | {f"filler {number}": invented_sentences(2, number) for number in range(15)}
TEXTS = {id_: " ".join(sentences) for id_, sentences in SHOP.items()}
ASKED = {"slip": "refrigirator", "door": "white door", "bell": "brass\0 bell", "blank": ""}
GRADES = {"slip": {"cold": 1}, "door": {"long": 2, "filler 3": 1}, "bell": {"bell": 1}, "blank": {"cold": 1}}
OF_AN_INDEX = ["wordstill.search", "hybrid with the model"]


@template
def indexed(store, tiny_model):
    load(store, SHOP)
    distil.index(store, model=tiny_model())
    return store


@pytest.fixture
def evaluate(indexed, write):
    def run(*spaces, texts=TEXTS):
        lines = (f"{one}\t{id_}\t{grade}\n" for one, own in GRADES.items() for id_, grade in own.items())
        write("shop/qrels.tsv", "".join(lines))
        write("shop/docs.jsonl", records(texts))
        folder = write("shop/queries.jsonl", records(ASKED)).parent
        return query.evaluate(indexed, "retrieval", spaces, data=folder)

    return run


def ways(rows):
    return [row["space"] for row in rows if row["metric"] == "map"][2:]


def test_an_index_scores_as_its_own_rows_and_its_models_vectors_do(indexed, evaluate, tiny_model):
    asked = {id_: text.replace("\0", "") for id_, text in ASKED.items() if text}
    searcher = Searcher(indexed.connection, Collection(TEXTS, asked, GRADES), "en")
    encoder = Encoder(
        files := find_model(tiny_model()), parse_encoding("sentence", files.layers), precision="fp32"
    )
    stored = (
        "SELECT user_id, embedding::real[] FROM wordstill.passage JOIN wordstill.document ON id = document_id"
    )
    passages = indexed.connection.execute(stored).fetchall()
    assert len(passages) > len(SHOP)
    searched, fused = {}, {}
    for id_, text in asked.items():
        found = column(indexed, "SELECT document_id FROM wordstill.search(%s, 1000) ORDER BY rank", text)
        searched[id_] = {document: -rank for rank, document in enumerate(found)}
        (batch,) = encoder.encode([Target(text, 0, len(text))])
        passages.sort(key=lambda row: -np.dot(row[1], batch.vectors[0][0]) / np.linalg.norm(row[1]))
        by_meaning = dict.fromkeys(document for document, _ in passages)
        bm25 = dict(zip(searcher.ids, searcher.index.score_query(engine_tokens(text), {}), strict=True))
        fused[id_] = {document: 1 / (60 + rank) for rank, document in enumerate(by_meaning, 1)}
        for rank, document in enumerate(sorted(filter(bm25.get, bm25), key=bm25.get, reverse=True), 1):
            fused[id_][document] += 1 / (60 + rank)
    rows = evaluate()
    assert ways(rows) == OF_AN_INDEX
    trec = pytrec_eval.RelevanceEvaluator(GRADES, {"ndcg_cut.10", "map", "recall.100"})
    for name, run in zip(OF_AN_INDEX, [searched, fused], strict=True):
        each = trec.evaluate(run).values()
        sums = [sum(own[metric] for own in each) for metric in ("ndcg_cut_10", "map", "recall_100")]
        own = [row for row in rows if (row["space"], row["group"]) == (name, "all")]
        assert [row["value"] for row in own] == pytest.approx([100 * total / len(ASKED) for total in sums])
        assert all(row["low"] is not None and row["p"] is not None for row in own)
    gained = [(row["space"], row["metric"]) for row in rows if row["group"] == "queries that gained"]
    assert ("wordstill.search", "slip") in gained


def test_a_thesaurus_brings_its_corpus_index_and_corpora_are_told_apart(indexed, evaluate, tiny_model):
    load(indexed, SHOP, "twin")
    distil.index(indexed, "twin", model=tiny_model())
    db.add_space(indexed, "words", {"door": [1, 0], "bell": [1, 0.1]})
    distil.judge(indexed, space="words", pairs=0)
    indexed.connection.execute(
        "UPDATE wordstill.space SET corpus_id = (SELECT min(id) FROM wordstill.corpus) WHERE name = 'words'"
    )
    assert ways(evaluate("words")) == ["words", "words, synonyms file", *OF_AN_INDEX]
    both = [f"{name}, {corpus}" for corpus in ("toy", "twin") for name in OF_AN_INDEX]
    assert ways(evaluate("toy.search", "twin.search")) == both


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({id_: text for id_, text in TEXTS.items() if id_ != "filler 9"}, "0 missing, 1 extra (filler 9)"),
        (dict.fromkeys(TEXTS, "Quite another text."), "18 missing, 0 extra"),
    ],
)
def test_an_index_of_other_documents_is_not_scored(evaluate, caplog, texts, cause):
    assert ways(evaluate(texts=texts)) == []
    assert "toy.search is not scored" in caplog.text and cause in caplog.text


def test_an_index_that_is_out_of_date_is_scored_with_a_warning(indexed, evaluate, caplog):
    load(indexed, {"cold": ["The freezer keeps ice hard."]})
    assert ways(evaluate(texts=TEXTS | {"cold": "The freezer keeps ice hard."})) == OF_AN_INDEX
    assert "1 missing, 0 extra (cold)" in caplog.text and "`distil index`" in caplog.text


def test_an_index_whose_model_has_changed_is_not_scored(indexed, evaluate, caplog):
    indexed.connection.execute(
        """UPDATE wordstill.space SET recipe = recipe || '{"model_revision": "old"}'"""
    )
    assert ways(evaluate()) == []
    assert "its model or language has changed" in caplog.text
