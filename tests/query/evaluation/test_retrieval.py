import json
import math

import numpy as np
import pytest
import pytrec_eval

from wordstill import db, distil, query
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


def test_expansions_are_scored_and_their_gains_listed(store, collection, cli):
    db.add_space(store, "toy", {"colour": [1, 0], "color": [1, 0.1], "ship": [0, 1]})
    distil.judge(store, pairs=0)
    rows = query.evaluate(store, "retrieval", data=collection)
    recalls = {row["space"]: row["value"] for row in rows if row["metric"] == "recall@100"}
    assert recalls == {"plain BM25": 75, "BM25 with RM3": 75, "toy": 100, "toy, synonyms file": 100}
    listed = [
        (row["group"], row["metric"], row["note"]) for row in rows if row["space"] == "toy" and row["note"]
    ]
    assert listed == [("queries that gained", "q1", "Colour"), ("rules that gained", "colour", "color")]
    assert {row["group"] for row in query.evaluations(store)} == {"all"}
    assert "colour: color" in cli("query", "evaluate", "retrieval", "--data", collection).stdout
