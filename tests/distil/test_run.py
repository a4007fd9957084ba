import logging
from dataclasses import replace

import numpy as np
import pytest
from faults import kill_at
from templates import template

from support import FILLERS, NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil import Recipe


@template
def recipe(store, tiny_model):
    load(store, invented_sentences(200))
    return Recipe(model=tiny_model(), words=NOUNS, n=4)


def selection(store, space):
    chosen = "SELECT word, rank, sentence, span_start, span_end FROM wordstill.selections WHERE space = %s"
    return sorted(store.connection.execute(chosen, [space]))


def test_a_word_vector_is_the_mean_of_the_mentions_that_select_shows(store, recipe):
    report = distil.run(store, recipe)
    assert (report.space, report.words, report.mentions, report.encoded) == ("toy-pmi", 12, 48, 48)
    shown = [tuple(row.values())[:5] for row in distil.select(store, "otter", recipe)]
    assert shown == [row for row in selection(store, "toy-pmi") if row[0] == "otter"]
    tokens = column(store, "SELECT embedding::real[] FROM wordstill.token_vectors WHERE word = 'otter'")
    assert query.vector(store, "otter") == pytest.approx(np.mean(tokens, axis=0), abs=2e-3)
    assert column(store, "SELECT rank FROM wordstill.thesaurus WHERE word = 'otter'") == list(range(1, 12))


def test_the_default_vocabulary_is_the_frequent_content_words(store, recipe):
    distil.run(store, replace(recipe, words=None))
    assert set(column(store, "SELECT word FROM wordstill.word_vectors")) == {*NOUNS, *FILLERS, "stood", "day"}
    distil.run(store, replace(recipe, words=None, top=2, include=["Otter"]), replace=True)
    assert set(column(store, "SELECT word FROM wordstill.word_vectors")) == {"stood", "day", "otter"}


def test_a_recipe_is_built_once_and_replaced_only_on_request(store, recipe):
    distil.run(store, recipe)
    assert not distil.run(store, replace(recipe, words=NOUNS[::-1])).built
    with pytest.raises(db.InputError, match=r"differs in: n\).*--replace"):
        distil.run(store, replace(recipe, n=5))
    assert distil.run(store, replace(recipe, n=5), replace=True).encoded == 12
    assert distil.run(store, recipe, name="again").encoded == 0
    assert [(row["space"], row["is_default"]) for row in query.spaces(store)] == [
        ("again", True),
        ("toy-pmi", False),
    ]


def test_words_without_a_vector_are_reported(store, recipe, caplog):
    load(store, {"More": ["The rune ᚠᚢᚦ stood by two otters and an ice cream."]})
    words = ["Otter", "OTTER", "otters", "heron", "ice cream", "unicorn", "ᚠᚢᚦ"]
    with caplog.at_level(logging.INFO):
        distil.run(store, replace(recipe, words=words))
    assert sorted(column(store, "SELECT word FROM wordstill.word_vectors")) == ["heron", "ice cream", "otter"]
    assert all(
        part in caplog.text
        for part in ["1 word: unicorn", "otters as otter", "No vector for 1 word in toy-pmi: ᚠᚢᚦ"]
    )
    assert len(column(store, "SELECT rank FROM wordstill.neighbours('Otters', 5)")) == 2


def test_accents_keep_words_apart_under_an_uncased_model(store, tiny_model):
    load(store, ["Send a résumé today.", "We resume work today."])
    distil.run(store, Recipe(model=tiny_model(), words=["résumé", "resume"]))
    assert [row[::2] for row in selection(store, "toy-pmi")] == [
        ("resume", "We resume work today.", 9),
        ("résumé", "Send a résumé today.", 13),
    ]


def test_an_estimate_counts_the_work_and_builds_nothing(store, recipe):
    work = distil.estimate(store, recipe)
    assert column(
        store, "SELECT count(*) FROM wordstill.token_vector UNION SELECT count(*) FROM wordstill.space"
    ) == [0]
    assert work.to_encode == distil.run(store, recipe).encoded
    assert work.forward_passes == len({row[2] for row in selection(store, "toy-pmi")})


def test_a_killed_run_resumes_while_the_earlier_space_answers(
    store, url, new_database, tiny_model, write, set_constant
):
    set_constant("wordstill.distil.mentions.selection.TERMS_PER_BATCH", 20)
    set_constant("wordstill.distil.mentions.token_vectors.SENTENCES_PER_READ", 400)
    words = [f"w{number}" for number in range(60)]
    sentences = [
        f"{line[:-1]} with {words[number % 60]}." for number, line in enumerate(invented_sentences(600))
    ]
    recipe = Recipe(model=tiny_model(), words=words, encoding="mask")
    with db.open_store(new_database(), jobs=1) as unbroken:
        load(unbroken, sentences)
        distil.run(unbroken, recipe, name="main")
        expected = selection(unbroken, "main"), [query.vector(unbroken, word) for word in words]
    load(store, sentences)
    distil.run(store, replace(recipe, words=NOUNS, encoding="last"), name="main")
    earlier = query.thesaurus(store, "otter")
    options = ["--model", tiny_model(), "--encoding", "mask", "--words", write("words.txt", "\n".join(words))]

    def check_the_earlier_space():
        assert query.thesaurus(store, "otter") == earlier

    command = ["distil", "run", "--name", "main", "--replace", "--jobs", 2, *options]
    for table in ("selection", "token_vector"):
        kill_at(
            table, 120 + 100, command, url, meanwhile=check_the_earlier_space
        )  # The earlier space has 120.
        check_the_earlier_space()
    assert 0 < distil.run(store, recipe, name="main", replace=True).encoded <= 600 - 100
    assert selection(store, "main") == expected[0]
    for word, vector in zip(words, expected[1], strict=True):
        ours = query.vector(store, word)
        assert np.dot(ours, vector) >= 0.999 * np.linalg.norm(ours) * np.linalg.norm(vector)
    assert column(store, "SELECT count(*) FROM wordstill.space") == [1]
