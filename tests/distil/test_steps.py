import logging
import random

import numpy as np
import pytest
from templates import template

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.corpora import find_corpus
from wordstill.distil.steps.word2vec import TokenStream
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.matching import find_terms


def vectors(store, space):
    stored = "SELECT word, embedding::real[] FROM wordstill.word_vectors WHERE space = %s"
    return dict(store.connection.execute(stored, [space]).fetchall())


def entry(store, word, space):
    return [(row["neighbour"], row["score"]) for row in query.neighbours(store, word, 10, space=space)]


def random_space(store, name, words, dimensions, seed=0, **options):
    values = np.random.default_rng(seed).normal(size=(len(words), dimensions))
    return db.add_space(store, name, dict(zip(words, values, strict=True)), **options)


@template
def pooled(store, tiny_model):
    load(store, invented_sentences(60))
    return distil.run(
        store, distil.Recipe(model=tiny_model(), words=NOUNS, strategy="random", n=4), name="base"
    )


@pytest.mark.parametrize("method", ["paragram", "retrofit"])
@pytest.mark.parametrize("scheme", ["gen+agg", "agg+gen-all", "agg+gen-agg"])
def test_generalising_encodes_nothing_and_keeps_the_evidence(store, pooled, method, scheme):
    tokens = column(store, "SELECT count(*) FROM wordstill.token_vector")
    report = distil.refine(store, method=method, scheme=scheme, epochs=2)
    assert (report.space, report.words) == (f"base-{method}", len(NOUNS))
    assert column(store, "SELECT count(*) FROM wordstill.token_vector") == tokens
    before, after = vectors(store, "base"), vectors(store, report.space)
    for word in NOUNS:
        assert (
            max(NOUNS, key=lambda other: np.dot(before[other], after[word]) / np.linalg.norm(before[other]))
            == word
        )
    row = query.thesaurus(store, "Otter", 1, space=report.space, why=True)[0]
    assert (
        "otter" in row["sentence"] and row["neighbour"] in row["neighbour_sentence"] and row["frequency"] > 0
    )
    assert column(store, "SELECT space FROM wordstill.spaces WHERE is_default") == ["base"]


def test_only_pooled_spaces_have_tokens_to_move(store, pooled):
    distil.refine(store, "base", "centre")
    with pytest.raises(db.InputError, match="such as base"):
        distil.refine(store, "base-centre", "paragram")
    assert len(query.spaces(store)) == 2


def test_combining_matches_spellings_and_reports_what_it_drops(store, caplog):
    db.add_space(store, "ours", {"paris": [3, 4], "elm": [0, 2], "yew": [1, 0]})
    db.add_space(store, "theirs", {"Paris": [0, 0, 5], "elm": [1, 0, 0], "oak": [0, 1, 0]})
    with caplog.at_level(logging.INFO, "wordstill"):
        distil.combine(store, ["ours", "theirs"], weights=[4, 1], name="both")
    assert vectors(store, "both") == {
        "paris": pytest.approx([1.2, 1.6, 0, 0, 1], abs=1e-3),
        "elm": [0, 2, 1, 0, 0],
    }
    assert "1 word of ours that another space lacks: yew" in caplog.text
    assert "1 word of theirs that another space lacks: oak" in caplog.text
    distil.combine(store, ["ours", "theirs"], "average", missing="keep", name="any")
    assert vectors(store, "any").keys() == {"paris", "elm", "yew", "oak"}
    assert vectors(store, "any")["oak"] == [0, 0.5, 0]
    lineage = store.connection.execute("SELECT * FROM wordstill.lineage WHERE space = 'both' ORDER BY 2")
    assert lineage.fetchall() == [("both", 1, "ours", True), ("both", 2, "theirs", True)]


@pytest.mark.parametrize(
    ("inputs", "method", "settings"),
    [
        (1, "centre", {"normalise": True}),
        (1, "pca", {"dimensions": 3}),
        (1, "svd", {"dimensions": 3}),
        (1, "whiten", {"whitening": 0.5}),
        (2, "concat", {"centre": True, "weights": [2, 1]}),
        (2, "average", {}),
        (2, "pca", {"dimensions": 4}),
        (2, "contrastive", {"epochs": 2, "head": 2}),
        (2, "blend", {}),
    ],
)
def test_a_stored_transform_places_one_word_as_the_step_did(store, inputs, method, settings):
    words = [f"w{number}" for number in range(40)]
    names = [random_space(store, name, words, size).name for name, size in [("a", 6), ("b", 5)][:inputs]]
    step = distil.refine if inputs == 1 else distil.combine
    step(store, names if inputs > 1 else "a", method, name="made", **settings)
    rows = [np.array([query.vector(store, "w7", space=name)], dtype=np.float32) for name in names]
    placed = distil.load_transform(store, "made")(rows)[0]
    assert placed == pytest.approx(query.vector(store, "w7", space="made"), rel=1e-3, abs=1e-4)
    with pytest.raises(db.NotFound, match="no transform"):
        distil.load_transform(store, "a")


@pytest.mark.parametrize("order", [1, -1])
def test_spellings_of_one_word_do_not_become_copies_of_it(store, order):
    random_space(store, "ours", ["state", "war"], 3)
    random_space(store, "file", ["State", "state", "STATE", "war", "peace"], 3)
    distil.combine(store, ["ours", "file"][::order], name="shared")
    assert vectors(store, "shared").keys() == {"state", "war"}
    distil.combine(store, ["ours", "file"][::order], missing="keep", name="all")
    assert {word for word, vector in vectors(store, "all").items() if all(vector)} == {"state", "war"}
    assert len(vectors(store, "all")) == {1: 3, -1: 5}[order]


def test_a_step_is_done_once_until_its_recipe_or_its_input_changes(store):
    random_space(store, "a", NOUNS, 5)
    assert distil.refine(store, "a", "pca", dimensions=2).built
    assert not distil.refine(store, "a", "pca", dimensions=2).built
    with pytest.raises(db.InputError, match=r"differs in: dimensions.*--replace"):
        distil.refine(store, "a", "pca", dimensions=3)
    earlier = vectors(store, "a-pca")
    random_space(store, "a", NOUNS, 5, seed=1, replace=True)
    assert vectors(store, "a-pca") == earlier
    assert column(store, "SELECT is_current FROM wordstill.lineage") == [False]
    assert distil.refine(store, "a", "pca", dimensions=2).built
    assert vectors(store, "a-pca") != earlier


def test_restricting_to_a_list_or_to_another_space(store):
    random_space(store, "large", ["Elm", "ash", "oak"], 3)
    random_space(store, "small", ["elm", "oak", "yew"], 2)
    distil.refine(store, "large", "restrict", words_of="small", name="one")
    distil.refine(store, "large", "restrict", words=["ASH", "fir"], name="two")
    large = vectors(store, "large")
    assert vectors(store, "one") == {"Elm": large["Elm"], "oak": large["oak"]}
    assert vectors(store, "two") == {"ash": large["ash"]}


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("borda", [("b", 3 + 1), ("c", 2 + 2), ("e", 3)]),
        ("rrf", [("b", 1 / 61 + 1 / 63), ("c", 2 / 62), ("e", 1 / 61)]),
        ("combsum", [("c", 0.75 + 0.6 / 0.96), ("b", 1), ("e", 1)]),
    ],
)
def test_fusion(store, method, expected):
    # The cosines with a are 0.8, 0.6, 0 and -1 in the first, and 0.96, 0.6 and 0 in the second.
    db.add_space(store, "first", {"a": [1, 0], "b": [4, 3], "c": [3, 4], "d": [0, 1], "far": [-1, 0]})
    db.add_space(store, "second", {"A": [1, 0], "e": [24, 7], "c": [3, 4], "b": [0, 1]})
    report = distil.fuse(store, ["first", "second"], method, depth=3)
    assert entry(store, "a", report.space) == [
        (word, pytest.approx(score, abs=1e-6)) for word, score in expected
    ]
    assert report.words == 6 and next(iter(entry(store, "e", report.space)))[0] == "a"


def test_a_fused_thesaurus_can_be_fused_again_and_replaced_but_has_no_vectors(store):
    db.add_space(store, "first", {"a": [1, 0], "b": [1, 1]})
    db.add_space(store, "second", {"a": [1, 0], "b": [0, 1]})
    distil.fuse(store, ["first", "second"], name="fused")
    assert entry(store, "a", "fused") == [("b", 2)]  # A list of equal scores scales to 1.
    distil.fuse(store, ["fused", "first"], "borda", name="again")
    assert entry(store, "b", "again") == [("a", 200)]
    for step in (distil.refine, distil.build_thesaurus):
        with pytest.raises(db.InputError, match="has no vectors"):
            step(store, "fused")
    distil.combine(store, ["first", "second"], name="fused", replace=True)
    distil.fuse(store, ["first", "second"], "rrf", name="fused", replace=True)
    assert vectors(store, "fused") == {}


def test_the_stream_folds_words_and_shows_overlapping_phrases(store):
    load(store, ["Sea otters, sea otter pups!", "An otter swam."])
    corpus = find_corpus(store.connection)
    terms = list(find_terms(store.connection, corpus, ["otter", "sea otter", "otter pups"]).values())
    stream = TokenStream(CorpusReader(store.connection, corpus), terms, plurals=True)
    assert [" ".join(stream.keys[key] for key in line) for batch in stream for line in batch] == [
        "sea otter sea otter pups",
        "an otter swam",
        "sea␣otter sea␣otter pups",
        "sea otter sea otter␣pups",
    ]


@pytest.mark.parametrize("method", ["skipgram", "cbow", "fasttext"])
def test_a_baseline_recovers_planted_classes_and_places_phrases(store, method):
    classes = [
        ["otter", "heron", "pine marten"],
        ["violin", "oboe", "french horn"],
        ["oak", "yew", "sweet gum"],
    ]
    chance = random.Random(0)
    lines = [
        " ".join(
            [*chance.sample(context, 2), chance.choice(members), *chance.sample(context, 2), f"{number}."]
        )
        for number in range(600)
        for members, context in zip(classes, [[a + b * 3 for b in "aeiouy"] for a in "kmz"], strict=True)
    ]
    load(store, [*lines, "One lone quagga."])
    words = [word for members in classes for word in members]
    report = distil.baseline(store, method, words=[*words, "quagga"], dimensions=16, sample=0)
    assert (report.space, report.words) == (f"toy-{method}", 10)
    for members in classes:
        for word in members:
            assert {word, *(row[0] for row in entry(store, word, report.space)[:2])} - {"quagga"} <= set(
                members
            )
    assert not distil.baseline(store, method, words=[*words, "quagga"], dimensions=16, sample=0).built


@template
def three_spaces(store):
    for name, words in {"a": NOUNS, "b": NOUNS, "other": ["x", "y"]}.items():
        random_space(store, name, words, 3)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("refine a --method pcb", "Choose from: paragram"),
        ("refine a --method pca --scheme gen+agg", "That is for paragram, retrofit"),
        ("refine a --method pca --dimensions 0", "whole number from 1 to 16,000"),
        ("refine a --method pca --name a", "its own input"),
        ("refine a --method restrict", "needs the words"),
        ("combine a", "two or more"),
        ("combine a b --weights 1,nan", "must be a number"),
        ("combine a b --weights 1", "one number for each"),
        ("combine a other", "share no word"),
        ("fuse a missing", "No space is named 'missing'"),
    ],
)
def test_mistakes_name_their_remedy_and_leave_nothing(three_spaces, store, cli, command, message):
    assert message in cli("distil", *command.split(), succeeds=False).stderr
    assert column(store, "SELECT count(*) FROM wordstill.space") == [3]


def test_the_commands_chain(store, pooled, cli):
    cli("distil", "default", "base")
    for command in [
        "baseline --words-of base --dimensions 8 --no-thesaurus",
        "refine --space base --method whiten --whitening 0.5 --name white",
        "combine white toy-skipgram --method pca --weights 2,1 --dimensions 5 --name joined",
        "fuse joined toy-skipgram --depth 5 --name fused",
    ]:
        assert "Built the space" in cli("distil", *command.split()).stderr
    assert (
        len(cli("query", "thesaurus", "otter", "--space", "fused", "--format", "csv").stdout.splitlines())
        == 6
    )
    recipe = distil.Recipe(model=query.spaces(store, "base")[0]["recipe"]["model"], words=NOUNS, n=1)
    distil.run(store, recipe, name="later")
    assert cli("distil", "default").stdout == "base\n"
    cli("distil", "default", "--unpin")
    distil.run(store, recipe, name="later")
    assert cli("distil", "default").stdout == "later\n"
