"""The default recipe, and the methods that it brings."""

import math
import random

import numpy as np
import pytest
from scipy import sparse

from support import NOUNS, column, invented_sentences, load
from wordstill import distil, query
from wordstill.db.vectors import unit
from wordstill.distil.encoder import coverage
from wordstill.distil.methods import counts
from wordstill.distil.methods.grounding import Grounding, _ridge
from wordstill.distil.steps import encode


@pytest.fixture(autouse=True)
def tiny_default_model(monkeypatch, tiny_model):
    monkeypatch.setattr(encode, "default_model", lambda _: tiny_model(num_hidden_layers=5))


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def window(before, after):
    return [0] * (counts.REACH - len(before)) + before + after + [0] * (counts.REACH - len(after))


def test_contexts_are_counted_by_place_and_by_distance():
    windows = np.array([window([1, 2], [3]), window([1, 2], [3]), window([2], [counts.IGNORED, 1])], np.int32)
    counted = counts.count_contexts(windows, np.zeros(3, int), 1, 4)
    parts = counted.toarray().reshape(6, 4)[:, 1:]  # The repeat counts once.
    assert parts[:4].tolist() == [[1, 0, 0], [0, 2, 0], [0, 0, 1], [1, 0, 0]]
    assert parts[4:] == pytest.approx(np.array([[2 / 3 + 2 / 3, 2, 1], [0.9 + 0.9, 2, 1]]))


def test_associations_are_discounted_positive_pmi_at_length_one():
    seen, shares = np.zeros((1, 18), np.float32), np.tile(np.float32([0.125, 0.125, 0.75]), 6)
    seen[0, 15:] = [4, 2, 2]
    found = counts.associations(sparse.csr_array(seen), shares).toarray()[0, 15:]
    expected = np.array([math.log(4) * 4 / 4.5, math.log(2) * 2 / 2.5, 0])
    assert found == pytest.approx(expected / np.linalg.norm(expected))


def test_the_reduction_is_pca_with_flatter_axes():
    rows = np.abs(normal(0, 70, 90)) * (normal(1, 70, 90) > np.linspace(-2, 2, 90))
    mean, axes, placed = counts.reduce(fitted := sparse.csr_array(rows.astype(np.float32)), 30, 0)
    reduction = counts.Reduction(fitted.T.tocsr(), mean, axes)
    left, singular, _ = np.linalg.svd(rows - rows.mean(axis=0))
    expected = left[:, :30] * singular[:30] ** 0.7
    assert placed @ placed.T == pytest.approx(expected @ expected.T, abs=1e-2)
    assert reduction(sparse.csr_array(rows[:3].astype(np.float32))) == pytest.approx(placed[:3], abs=1e-2)


@pytest.mark.parametrize("most_fitted", [100, 5])
def test_counts_recover_planted_classes(store, monkeypatch, most_fitted):
    monkeypatch.setattr("wordstill.distil.steps.counts.MOST_FITTED_WORDS", most_fitted)
    classes = [
        ["otter", "heron", "pine marten"],
        ["violin", "oboe", "french horn"],
        ["oak", "yew", "sweet gum"],
    ]
    chance, words = random.Random(0), [word for members in classes for word in members]
    lines = [
        " ".join([*chance.sample(context, 2), word, *chance.sample(context, 2)])
        for number, (members, context) in enumerate(
            zip(classes, [[a + b * 3 for b in "aeiouy"] for a in "kmz"], strict=True)
        )
        for word in members * (40 + 10 * number)
    ]
    load(store, lines)
    distil.baseline(store, "counts", words=words)
    for members in classes:
        for word in members:
            assert {word, *(row["neighbour"] for row in query.neighbours(store, word, 2))} == set(members)


def test_a_words_own_prediction_comes_from_the_other_words():
    corpus, model, weights = normal(0, 12, 4), normal(1, 12, 3), np.linspace(0, 1, 12, dtype=np.float32)
    others = np.arange(12) != 7
    scaled = corpus[others].T * weights[others]
    without = np.linalg.solve(scaled @ corpus[others] + 0.5 * np.eye(4), scaled @ model[others])
    assert _ridge(corpus, model, weights, 0.5)[1][7] == pytest.approx(corpus[7] @ without, abs=1e-5)


def found_partner(vectors, rows):
    """The share of `rows` whose nearest word is the other of its pair."""
    cosines = unit(vectors) @ unit(vectors).T - 2 * np.eye(len(vectors))
    return (cosines[rows].argmax(axis=1) == rows ^ 1).mean()


def planted_pairs():
    meaning = np.repeat(normal(0, 400, 60), 2, axis=0)
    model = meaning @ normal(1, 60, 200) / 8 + 0.5 * normal(2, 800, 200)
    unknown = np.arange(0, 80, 2)
    model[unknown] = normal(3, 40, 200)
    return meaning, model, unknown


def test_grounding_places_words_that_the_model_does_not_know():
    meaning, model, unknown = planted_pairs()
    corpus = meaning + 0.6 * normal(4, 800, 60)
    transform, vectors = Grounding.fit([model[2:], corpus[2:]], [1, 1], dimensions=200, ridge=1)
    assert found_partner(model, unknown) < 0.1
    assert found_partner(vectors, unknown[:-1]) > 0.9 and found_partner(vectors, np.arange(80, 798)) > 0.99
    assert found_partner(np.vstack([transform([model[:2], corpus[:2]]), vectors]), np.array([0, 1])) == 1


def test_a_corpus_that_tells_nothing_leaves_the_model_in_charge():
    _, model, _ = planted_pairs()
    _, vectors = Grounding.fit([model, normal(4, 800, 60)], [1, 1], dimensions=200, ridge=1)
    assert found_partner(vectors, np.arange(80, 800)) > 0.99


def test_a_plain_run_learns_from_more_words_than_it_keeps(store):
    load(store, invented_sentences(60))
    report = distil.run(store, distil.Recipe(words=[*NOUNS[:3], "zebra"]))
    sizes = {row["space"]: row["words"] for row in query.spaces(store)}
    assert (report.space, report.words) == ("toy-pmi", 3) and sizes["toy-pmi.counts"] > 20
    assert {row["neighbour"] for row in query.thesaurus(store, "otter")} == {"heron", "kettle"}
    assert "otter" in query.thesaurus(store, "otter", why=True)[0]["sentence"]
    assert not distil.run_recipe(store, distil.recipe_of(store)).built
    assert query.spaces(store, "toy-pmi")[0]["recipe"].items() >= {"strategy": "pmi", "n": 10}.items()
    rows = [np.array([query.vector(store, "otter", space=name)], np.float32) for name in report.spaces[:-1]]
    assert distil.load_transform(store)(rows).shape == (1, len(query.vector(store, "otter")))


@pytest.mark.parametrize("strategy", ["pmi", "enum", "shared", "uniform"])
def test_select_shows_what_the_default_uses(store, strategy):
    load(store, invented_sentences(60))
    recipe = distil.Recipe(words=NOUNS[:2], strategy=strategy, n=3)
    assert distil.run(store, recipe).space == f"toy-{strategy}"
    used = "SELECT sentence FROM wordstill.selections WHERE space = %s AND word = 'otter' ORDER BY rank"
    assert column(store, used, f"toy-{strategy}") == [
        row["sentence"] for row in distil.select(store, "otter", recipe)
    ]


@pytest.mark.parametrize("recipe", ["default", "fast"])
@pytest.mark.parametrize(
    "lines", [["The otter."], ["An otter met a heron."], ["Otter.", "Heron, kettle, otter."]]
)
def test_the_tiniest_corpus_gives_vectors(store, recipe, lines):
    load(store, lines)
    distil.run_recipe(store, recipe, include=["otter"])
    assert np.linalg.norm(query.vector(store, "otter")) == pytest.approx(1, abs=0.01)


def test_the_longest_name_leaves_room_for_the_steps(store):
    load(store, invented_sentences(5))
    assert distil.run(store, name="x" * 100).space == "x" * 100


def test_a_pooling_asks_for_one_encoding(store):
    load(store, invented_sentences(30))
    assert distil.run(store, distil.Recipe(pooling="pc1")).spaces == ["toy-pmi"]


def test_stubs_do_not_swamp_a_word(store):
    stubs = [f"Hamlet {number} is a village in Norland." for number in range(500)]
    load(store, stubs + [line.replace("day", "village day") for line in invented_sentences(20)])
    chosen = [row["sentence"] for row in distil.select(store, "village")]
    assert len(chosen) == 10 and sum(sentence in stubs for sentence in chosen) <= 2
    assert len(distil.select(store, "Norland")) == 10  # Where there is nothing else, they will do.
    plain = distil.select(store, "village", distil.Recipe(strategy="random"))
    assert sum(row["sentence"] in stubs for row in plain) > 5


def test_another_language_gets_no_english_prompt(store):
    load(store, ["Der Otter schwimmt im Fluss.", "Der Reiher steht im Fluss."], language="de")
    assert distil.run_recipe(store, "fast").space == "toy-fast"
    distil.run(store)
    prompts = (
        "SELECT DISTINCT sentence FROM wordstill.selections WHERE word = 'otter' AND strategy = 'prompt'"
    )
    assert column(store, prompts) == ["Otter"]
    assert coverage.default_model("de") == coverage.MULTILINGUAL_MODEL
