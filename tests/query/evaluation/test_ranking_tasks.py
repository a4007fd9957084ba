import hashlib
import json

import numpy as np
import pytest
import pytrec_eval
from gensim.models import KeyedVectors
from scipy import stats

from wordstill import db, distil, query
from wordstill.query.evaluation import ranking

WORDS = [f"w{number}" for number in range(60)]
TREC = {"map": "map", "r-precision": "Rprec", "p@1": "P_1", "p@2": "P_2", "p@5": "P_5"}


def picked(rows, **wanted):
    (row,) = [row for row in rows if wanted.items() <= row.items()]
    return row


def is_test(key):
    return hashlib.sha256(key.encode()).digest()[0] % 2 == 1


@pytest.fixture
def keyed(add_counted):
    """Words come in threes round a centre. `noisy` blurs that more, and lacks the last word."""
    rng = np.random.default_rng(0)
    centres, found = rng.normal(size=(20, 8)).repeat(3, 0), {}
    for name, noise, words in [("clean", 0.5, WORDS), ("noisy", 1.5, WORDS[:-1])]:
        values = (centres + noise * rng.normal(size=centres.shape)).astype(np.float16).astype(np.float32)
        add_counted(name, dict(zip(words, values, strict=False)), {w: int(w[1:]) + 1 for w in words})
        found[name] = KeyedVectors(8)
        found[name].add_vectors(WORDS[:-1], values[:-1])
    return found


@pytest.fixture
def synonyms(write):
    return write("mine.txt", "\n".join(", ".join(WORDS[at : at + 3]) for at in range(0, 60, 3)))


@pytest.fixture
def pairs(write):
    return [(WORDS[a], WORDS[b], 3 * (a // 3 == b // 3) + b % 2) for a in range(58) for b in (a + 1, a + 2)]


def lines(pairs):
    return "".join(f"{a.upper()}\t{b}\t{score}\n" for a, b, score in pairs)


def test_the_thesaurus_agrees_with_trec_eval_and_scipy(store, keyed, synonyms, monkeypatch):
    monkeypatch.setattr(ranking, "CELLS_PER_BLOCK", 500)
    rows = query.evaluate(store, "thesaurus", ["clean", "noisy"], data=synonyms)
    shared = WORDS[:-1]
    gold = {a: {b: 1 for b in shared if a != b and int(a[1:]) // 3 == int(b[1:]) // 3} for a in shared}
    scorer = pytrec_eval.RelevanceEvaluator(gold, {"map", "Rprec", "P.1,2,5"})
    scored = {
        name: scorer.evaluate({word: dict(vectors.most_similar(word, topn=99)) for word in shared})
        for name, vectors in keyed.items()
    }
    for group, words in [("", shared), (", frequent", shared[30:]), (", rare", shared[:30])]:
        for metric, trec in TREC.items():
            clean, noisy = (np.array([scored[name][word][trec] for word in words]) for name in keyed)
            row = picked(rows, group="synonym" + group, metric=metric, space="noisy")
            assert row["value"] == pytest.approx(100 * noisy.mean())
            assert row["p"] == pytest.approx(stats.wilcoxon((noisy - clean).round(12)).pvalue, rel=0.02)
            assert (row["items"], row["coverage"]) == (len(words), 59 / 60)
    row = picked(rows, group="synonym", metric="map", space="clean")
    interval = stats.bootstrap([[100 * one["map"] for one in scored["clean"].values()]], np.mean)
    assert [row["low"], row["high"]] == pytest.approx(interval.confidence_interval, abs=2)
    assert row["p"] is None


def test_halves_and_queries_choose_the_words_but_not_the_candidates(store, keyed, synonyms):
    def run(**settings):
        rows = query.evaluate(store, "thesaurus", "noisy", data=synonyms, **settings)
        return picked(rows, group="synonym", metric="map")

    whole, tune, test = run(), run(half="tune"), run(half="test")
    assert test["value"] == run(queries=[word.upper() for word in WORDS if is_test(word)])["value"]
    total = tune["value"] * tune["items"] + test["value"] * test["items"]
    assert total == pytest.approx(whole["value"] * whole["items"])


def test_wordnet_relations_in_a_fused_thesaurus(store, write, add_fused, monkeypatch):
    write(
        "wn/data.noun",
        "01 03 n 01 beast 0 002 ~ 02 n 0000 ~ 03 n 0000 | a\n"
        "02 03 n 03 Sea_otter 0 kalan 0 absent 0 001 @ 01 n 0000 | b\n"
        "03 03 n 01 heron 0 001 @ 01 n 0000 | c\n",
    )
    monkeypatch.setenv("WNSEARCHDIR", str(write("wn/index.noun", "").parent))
    listed = {"kalan": {"beast": 2, "sea otter": 1}, "sea otter": {"heron": 1}}
    add_fused("fused", listed | {"beast": {"heron": 1}, "heron": {"kalan": 1}})
    rows = query.evaluate(store, "thesaurus", "fused")
    assert {row["group"]: row["value"] for row in rows if row["metric"] == "map"} == pytest.approx(
        {"synonym": 25, "hypernym": 100 / 3, "hyponym": 100 / 3, "co-hyponym": 50}
    )
    assert "stored lists" in rows[0]["note"]


def test_equal_vectors_earn_nothing_from_ties(store, write):
    db.add_space(store, "flat", dict.fromkeys(["a", "b", "c", "d", "e"], (1, 1)))
    assert query.evaluate(store, "thesaurus", data=write("s.txt", "a,b\n"))[0]["value"] == 25


def test_similarity_agrees_with_gensim(store, keyed, pairs, write):
    files = {"one": write("sets/one.tsv", lines(pairs[:50])), "two": write("sets/two.tsv", lines(pairs[50:]))}
    rows = query.evaluate(store, "similarity", ["clean", "noisy"], data=files["one"].parent)
    for space, vectors in keyed.items():
        expected = {name: vectors.evaluate_word_pairs(file) for name, file in files.items()}
        for name, (_, spearman, percent_missing) in expected.items():
            row = picked(rows, space=space, dataset=name)
            assert row["value"] == pytest.approx(100 * spearman.statistic)
            assert row["coverage"] == pytest.approx(1 - percent_missing / 100)
        mean = picked(rows, space=space, dataset="mean")
        assert mean["value"] == pytest.approx(50 * sum(found[1].statistic for found in expected.values()))
        assert mean["low"] < mean["value"] < mean["high"]
    assert mean["p"] < 0.01
    assert rows == query.evaluate(store, "similarity", ["clean", "noisy"], data=files["one"].parent)


def test_a_space_does_not_differ_from_its_copy(store, keyed, pairs, write):
    db.add_space(store, "copy", {word: keyed["noisy"][word] for word in WORDS[:-1]})
    data = write("all.tsv", lines(pairs))
    assert query.evaluate(store, "similarity", ["noisy", "copy"], data=data)[1]["p"] == 1


def test_the_half_of_a_pair(store, keyed, pairs, write):
    chosen = [pair for pair in pairs if is_test("\t".join(sorted(pair[:2])))]
    (half,) = query.evaluate(store, "similarity", "clean", data=write("a.tsv", lines(pairs)), half="test")
    (same,) = query.evaluate(store, "similarity", "clean", data=write("b.tsv", lines(chosen)))
    assert (half["items"], half["value"]) == (len(chosen), same["value"])


def test_results_outlive_their_space_and_a_reader_gets_them_unsaved(store, keyed, synonyms, reader):
    rows = query.evaluate(store, "thesaurus", "clean", data=synonyms, half="tune")
    assert query.evaluate(reader, "thesaurus", "clean", data=synonyms, half="tune") == rows
    db.add_space(store, "clean", {"other": [1]}, replace=True)
    stored = store.connection.execute("SELECT *, settings ->> 'half' FROM wordstill.evaluations").fetchall()
    assert {row[:12] for row in stored} == {tuple(row.values()) for row in rows}
    assert [row[-2:] for row in stored] == [({"source": "add_space"}, "tune")] * len(rows)


def test_the_command(cli, keyed, synonyms):
    command = "query", "evaluate", "thesaurus", "--data", synonyms, "--space", "clean", "--space", "noisy"
    row = picked(
        json.loads(cli(*command, "--format", "json").stdout), space="noisy", group="synonym", metric="map"
    )
    change = f"{row['value']:.1f} {row['low']:.1f} to {row['high']:.1f} -"
    assert f"mine synonym noisy {change}" in " ".join(cli(*command).stdout.split())
    assert cli(*command, "--list-words").stdout.splitlines() == sorted(WORDS)


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("analogy", {}, "no task 'analogy'. Choose from: thesaurus"),
        ("similarity", {"leak": False}, "--no-leak is for classification"),
        ("similarity", {"datasets": "men"}, "Choose from: far"),
        ("similarity", {}, "Too few words of far are in dial.*--list-words"),
        ("thesaurus", {}, "Too few words"),
    ],
)
def test_mistakes(store, dial, write, task, settings, message):
    with pytest.raises(db.WordstillError, match=message):
        query.evaluate(store, task, data=write("far.csv", "sun,moon,3\nsun,star,4\n"), **settings)


def test_relations_are_scored_by_a_thesaurus_in_skos(store, write):
    words = ["bird", "fowl", "owl", "barn owl", "hawk", "spoon"]
    db.add_space(store, "birds", {word: [1, number] for number, word in enumerate(words)})
    distil.judge(store, pairs=0)
    store.connection.execute(
        "UPDATE wordstill.judged_entry SET relations = array_fill('related'::text, ARRAY[5])"
    )
    for word, relation, other in [
        ("bird", "synonym", "fowl"),
        ("fowl", "synonym", "bird"),
        ("hawk", "variant", "owl"),  # Wrong.
        ("barn owl", "broader", "fowl"),  # Right, as another label of a grandparent.
        ("owl", "broader", "hawk"),  # Wrong.
        ("hawk", "broader", "spoon"),  # Not counted.
    ]:
        store.connection.execute(
            "UPDATE wordstill.judged_entry SET relations[array_position(neighbours, %s)] = %s "
            "WHERE word = %s",
            [other, relation, word],
        )
    thesaurus = """
        @prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
        :a a s:Concept; s:prefLabel "Bird"@en; s:altLabel "fowl"@en, "spoon"@fr .
        :b a s:Concept; s:prefLabel "owl"@en; s:broader :a .
        :c a s:Concept; s:prefLabel "barn owl"@en; s:broader :b .
        :d a s:Concept; s:prefLabel "raptor"@en; s:broader :a .
        :e a s:Concept; s:prefLabel "hawk"@en; s:broader :d .
    """
    rows = query.evaluate(store, "skos", "birds", data=write("birds.ttl", thesaurus))
    assert {(row["group"], row["metric"]): (row["value"], row["items"]) for row in rows} == {
        ("synonym", "precision"): (50, 2),
        ("synonym", "recall"): (100, 2),
        ("broader", "precision"): (50, 2),
        ("broader", "recall"): (50, 2),
    }
