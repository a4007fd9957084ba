import json
import math

import numpy as np
import pytest

from wordstill import db, distil, query

BEFORE = {
    "cell": {"jail": 9, "rare": 8, "guard": 7, "gene": 1},
    "jail": {"guard": 9, "cell": 8, "gene": 1, "rare": 0},
    "guard": {"jail": 9, "cell": 8, "gene": 1, "rare": 0},
    "gene": {"virus": 9, "jail": 2, "guard": 1, "cell": 0},
    "virus": {"gene": 9, "guard": 2, "jail": 1, "cell": 0},
    "rare": {"cell": 3},
}
AFTER = {
    "cell": {"gene": 5, "virus": 4, "jail": 1, "guard": 0},
    "jail": {"guard": 5, "cell": 4, "gene": 1, "virus": 0},
    "guard": {"jail": 5, "cell": 4, "gene": 1, "virus": 0},
    "gene": {"virus": 5, "cell": 4, "jail": 1, "guard": 0},
    "virus": {"gene": 5, "cell": 4, "guard": 1, "jail": 0},
}
FREQUENCIES = {"cell": 50, "jail": 40, "guard": 30, "gene": 20, "virus": 25, "rare": 1}


def listed(rows):
    return [row["neighbour"] for row in rows]


@pytest.fixture
def eras(add_fused):
    add_fused("before", BEFORE, FREQUENCIES)
    add_fused("after", AFTER, FREQUENCIES)


@pytest.mark.parametrize("depth", [None, 1, 5])
def test_filters_give_k_rows_however_deep_the_thesaurus(store, dial, reader, depth):
    if depth:
        distil.build_thesaurus(store, "dial", depth)
    found = query.thesaurus(reader, "car", 2, min_frequency=60)
    assert [(row["rank"], row["neighbour"], row["frequency"]) for row in found] == [
        (1, "ship", 70),
        (2, "boat", 60),
    ]
    assert found[1]["score"] == pytest.approx(math.cos(math.radians(95)), abs=1e-3)
    among = ["Sea Otter", "auto", "car", "unheard"]
    assert listed(query.neighbours(reader, "car", among=among)) == ["auto", "sea otter"]
    assert listed(query.neighbours(reader, "car", among=among, min_frequency=6)) == ["sea otter"]


def test_filters_that_cannot_apply_say_why(store):
    db.add_space(store, "imported", {"a": [1, 0], "b": [1, 1]})
    with pytest.raises(db.InputError, match="no corpus frequencies in imported"):
        query.neighbours(store, "a", min_frequency=2)
    with pytest.raises(db.NotFound, match="No word of the --among list"):
        query.neighbours(store, "a", among=["z"])


def test_an_analogy_by_hand(store, reader):
    vectors = {"man": [2, 0, 0], "king": [0, 3, 0], "woman": [0, 0, 4], "queen": [-1, 1, 1]}
    db.add_space(store, "toy", vectors | {"crown": [0, 1, 0], "nothing": [0, 0, 0]})
    assert query.analogy(reader, "Man", "king", "woman") == [
        {"rank": 1, "neighbour": "queen", "score": pytest.approx(1)},
        {"rank": 2, "neighbour": "crown", "score": pytest.approx(3**-0.5, abs=1e-6)},
    ]
    assert listed(query.analogy(reader, "man", "king", "woman", 1, among=["crown"])) == ["crown"]


@pytest.mark.parametrize("words", [("w1", "w2", "w3"), ("w1", "w2", "w2"), ("w1", "w1", "w3")])
def test_an_analogy_equals_gensims(store, words):
    values = np.random.default_rng(0).normal(size=(200, 12))
    db.add_space(store, "toy", {f"w{row}": vector for row, vector in enumerate(values)})
    expected = query.keyed_vectors(store).most_similar(positive=list(words[1:]), negative=[words[0]])
    assert [(row["neighbour"], row["score"]) for row in query.analogy(store, *words)] == [
        (word, pytest.approx(score, abs=1e-5)) for word, score in expected
    ]


def test_a_fused_thesaurus_answers_what_needs_no_vectors(eras, reader):
    assert listed(query.thesaurus(reader, "cell", 2, space="before", why=True)) == ["jail", "rare"]
    assert listed(query.neighbours(reader, "cell", 2, space="before", min_frequency=2)) == ["jail", "guard"]
    assert query.neighbours(reader, "cell", space="before", among=["gene"]) == [
        {"rank": 1, "neighbour": "gene", "score": 1}
    ]


def test_a_fused_thesaurus_refuses_what_needs_vectors(eras, store, tmp_path):
    for look_up, arguments in [
        (query.similarity, ["cell", "jail"]),
        (query.vector, ["cell"]),
        (query.analogy, ["cell", "jail", "gene"]),
        (query.keyed_vectors, []),
        *((query.export, [tmp_path / f"a.{end}"]) for end in ("vec", "bin", "npz", "parquet", "tsv")),
    ]:
        with pytest.raises(db.InputError, match="has no vectors"):
            look_up(store, *arguments)
    assert not list(tmp_path.iterdir())


def test_a_word_is_compared_side_by_side(eras, store, reader):
    db.add_space(store, "imported", {"cell": [1, 0], "phone": [4, 3]})
    assert query.compare(reader, "cell", "before", "imported", 2, min_frequency=2) == [
        {"rank": 1, "first": "jail", "first_score": 9, "second": "phone", "second_score": 0.8},
        {"rank": 2, "first": "guard", "first_score": 7, "second": None, "second_score": None},
    ]


def test_the_most_changed_words_come_first(eras, reader):
    found = query.most_changed(reader, "before", "after", 2)
    assert [(row["word"], row["overlap"]) for row in found] == [
        ("cell", 0), ("virus", 0.5), ("gene", 0.5), ("jail", 1), ("guard", 1)
    ]  # fmt: skip
    assert (found[0]["only_first"], found[0]["only_second"]) == (["jail", "guard"], ["gene", "virus"])
    above = query.most_changed(reader, "before", "after", 2, min_frequency=30)
    assert [(row["word"], row["overlap"]) for row in above] == [("cell", 1), ("jail", 1), ("guard", 1)]


def test_a_short_entry_is_not_taken_for_a_change(eras, store, caplog):
    assert [row["word"] for row in query.most_changed(store, "before", "after", 4)] == ["virus", "gene"]
    assert "3 of the 5 shared words are left out" in caplog.text
    with pytest.raises(db.NotFound, match="Lower --min-frequency"):
        query.most_changed(store, "before", "after", min_frequency=99)


def test_the_commands(eras, dial, cli, write):
    both = ["--space", "before", "--space", "after"]
    assert (
        cli("query", "compare", "cell", *both).stdout.splitlines()[1].split()
        == "1 jail 9.000 gene 5.000".split()
    )
    assert "only in before" in cli("query", "compare", *both, "-k", 2).stdout
    failed = cli("query", "compare", "--space", "before", "--space", "dial", succeeds=False)
    assert "share too few words" in failed.stderr
    options = ["--space", "dial", "--among", write("words.txt", "cab\nauto\n"), "--min-frequency", 6]
    for command in ["neighbours car", "thesaurus car", "analogy ship boat car"]:
        assert listed(json.loads(cli("query", *command.split(), *options, "--format", "json").stdout)) == [
            "cab"
        ]
