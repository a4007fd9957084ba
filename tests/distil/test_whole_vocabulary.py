"""The default vocabulary: every term with enough uses, and what makes that affordable."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space, words_in
from wordstill.db.vectors import read_vectors, unit, vectors_of
from wordstill.distil.methods.grounding import Grounding
from wordstill.distil.methods.sampling import ranks_to_fit
from wordstill.distil.steps import encode
from wordstill.distil.vocabulary import focus
from wordstill.ingest.terms.matching import find_terms
from wordstill.ingest.terms.sequences import SequenceFinder
from wordstill.ingest.text.blocks import Block, Blocks

MANUAL = [
    *(f"They built the index with pg_dump in 2019, at step {n}." for n in range(2)),
    *(f"It builds an index if you set work_mem, at step {n}." for n in range(2)),
    *(f"You build the index, and pg_dump reads work_mem {n} times." for n in range(4)),
    *(f"A foreign data wrapper {verb} the index." for verb in "reads skips scans drops fills hides".split()),
    "Foreign data wrapper",
    "One zebra came.",
]


@pytest.fixture(autouse=True)
def tiny_default_model(monkeypatch, tiny_model):
    monkeypatch.setattr(encode, "default_model", lambda _: tiny_model(num_hidden_layers=5))


def frequencies(store, space=None):
    listed = "SELECT word, frequency FROM wordstill.space_word WHERE space_id = %s"
    return dict(store.connection.execute(listed, [find_space(store.connection, space).id]).fetchall())


def test_every_term_with_enough_uses_has_an_entry(store):
    load(store, MANUAL)
    distil.run(store, distil.Recipe(min_count=5))
    found = frequencies(store)
    assert found.items() >= {"build": 8, "pg_dump": 6, "work_mem": 6, "foreign data wrapper": 7}.items()
    assert min(found.values()) >= 5 and found.keys().isdisjoint({"built", "the", "2019", "zebra"})
    assert query.thesaurus(store, "Built") == query.thesaurus(store, "build")
    assert not distil.run_recipe(store, distil.recipe_of(store)).built and not distil.update(store).built


def test_a_tiny_corpus_lowers_the_floor(store, monkeypatch):
    load(store, MANUAL)
    distil.run_recipe(store, "fast")
    assert frequencies(store)["zebra"] == 1
    monkeypatch.setattr("wordstill.distil.vocabulary.word_choice.FEWEST_WORDS", 3)
    distil.run_recipe(store, "fast", name="enough")
    assert min(frequencies(store).values()) == 5


def test_the_rarest_words_go_past_the_limit(store, monkeypatch):
    monkeypatch.setattr("wordstill.distil.vocabulary.word_choice.MOST_TERMS", 2)
    load(store, MANUAL)
    distil.run_recipe(store, "fast", multiword=False)
    assert words_in(store.connection, "toy-fast") == ["index", "build"]


def test_lemmas_and_multiword_terms_can_be_turned_off_or_overruled(store, write):
    load(store, MANUAL)
    distil.run_recipe(store, "fast", lemmas=False, multiword=False)
    assert frequencies(store)["built"] == 2 and not any(" " in word for word in frequencies(store))
    distil.run_recipe(store, "fast", forms=write("forms.tsv", "built\tindex\n"), name="own")
    assert (frequencies(store)["build"], frequencies(store)["index"]) == (6, 16)


def test_top_and_words_still_say_which_words_there_are(store):
    load(store, MANUAL)
    report = distil.run(store, distil.Recipe(top=2, support=0))
    assert [words_in(store.connection, name) for name in report.spaces] == [["index", "build"]] * 6
    distil.run(store, distil.Recipe(words=["built", "build", "zebra"]), name="listed")
    assert frequencies(store) == {"build": 6, "built": 2, "zebra": 1}
    with pytest.raises(db.InputError, match="--words and --min-count"):
        distil.Recipe(words=["index"], min_count=2)


def test_a_list_is_added_to_the_vocabulary(store, cli, write):
    load(store, MANUAL)
    log = write("log.txt", "\ufeffZebra\r\n\r\nbuilt\r\nunicorn\r\n")
    done = cli(
        "distil", "baseline", "--method", "counts", "--min-count", 7, "--lemmas", "--include-words", log
    )
    assert "unicorn" in done.stderr
    assert frequencies(store, "toy-counts").keys() == {
        "index",
        "foreign",
        "data",
        "wrapper",
        "zebra",
        "built",
    }
    recipe = write("own.toml", 'baseline = "counts"\ntop = 1\ninclude_words = "log.txt"\n')
    assert distil.run_recipe(store, recipe).words == 3


def test_a_recipe_without_the_new_keys_takes_the_released_words(store):
    load(store, MANUAL)
    distil.baseline(store, "counts")
    found = frequencies(store, "toy-counts")
    assert found["built"] == 2 and found.keys().isdisjoint({"pg_dump", "foreign data wrapper"})


def test_a_part_of_speech_filters_the_vocabulary(store, tiny_tagger):
    load(store, invented_sentences(40))
    distil.run_recipe(store, "fast", multiword=False, name="all")
    nouns = {row["neighbour"] for row in query.neighbours(store, "day", 100, pos="noun")} - {"day"}
    distil.run_recipe(store, "fast", multiword=False, pos="noun")
    assert (
        frequencies(store).keys() - {"day"} == nouns and 3 < len(nouns) < len(frequencies(store, "all")) - 1
    )
    assert distil.run_recipe(store, "fast", pos="noun", top=3, name="three").words == 3


def test_mentions_are_for_frequent_words_and_whole_prompts_for_key_terms(store, monkeypatch):
    monkeypatch.setattr(focus, "FEWEST_FREQUENT", 1)
    monkeypatch.setattr(focus, "FEWEST_KEY_TERMS", 1)
    monkeypatch.setattr(
        focus, "score_terms", lambda _, words: np.array(["_" in word for word in words]) - 0.5
    )
    load(store, MANUAL)
    report = distil.run(store, distil.Recipe(include=["zebra"], multiword=False))
    assert words_in(store.connection, "toy-pmi.context") == ["index", "build", "data", "zebra"]
    assert words_in(store.connection, "toy-pmi.meaning") == ["pg_dump", "work_mem", "zebra"]
    assert find_space(store.connection, "toy-pmi.prompt").words == report.words > 10
    assert "work_mem" in query.thesaurus(store, "work_mem", why=True)[0]["sentence"]
    distil.run(store, distil.Recipe(focus=False, multiword=False), name="all")
    assert find_space(store.connection, "all.context").words == report.words


def test_words_that_an_input_lacks_are_not_drawn_to_each_other():
    rng = np.random.default_rng(0)
    meaning = np.repeat(rng.normal(size=(400, 40)), 2, axis=0)
    views = [
        meaning @ rng.normal(size=(40, width)) / 6 + 0.5 * rng.normal(size=(800, width))
        for width in (90, 70, 40)
    ]
    views[1][1::2] = 0  # Each word with this input has a partner without it.
    _, vectors = Grounding.fit([view.astype(np.float32) for view in views], [1, 1, 1], dimensions=90, ridge=1)
    order = np.argsort(-(unit(vectors) @ unit(vectors).T), axis=1)
    assert (order[:, 1] == np.arange(800) ^ 1).mean() > 0.99
    assert (order[1::2, 2:12] % 2).mean() < 0.55


def test_an_update_of_a_large_vocabulary_keeps_the_fit(store, monkeypatch):
    monkeypatch.setattr("wordstill.distil.steps.ground.MOST_FITTED_WORDS", 15)
    monkeypatch.setattr("wordstill.distil.steps.ground.WORDS_PER_BATCH", 4)
    load(store, invented_sentences(200))
    distil.run(store, distil.Recipe(min_count=5, multiword=False))
    before = read_vectors(store.connection, find_space(store.connection))
    load(store, {"News": [f"A beaver stood by the otter {n}." for n in range(20)]})
    report = distil.update(store)
    after = vectors_of(store.connection, find_space(store.connection), before.words)
    moved = np.array(before.words)[(after != before.values).any(axis=1)]
    assert moved.tolist() == ["otter"] and report.changes[0]["word"] == "beaver"
    distil.update(store, fresh=True)
    assert query.vector(store, "heron") != after[before.words.index("heron")].tolist()


def test_rare_words_and_a_words_own_phrases_come_later_in_its_entry(store):
    cosines = {"row": 1, "table rows": 0.95, "rowan": 0.8, "arrow": 0.75, "tuple": 0.7, "page": 0.3}
    db.add_space(store, "whole", {word: [c, (1 - c * c) ** 0.5] for word, c in cosines.items()})
    store.connection.execute(
        "UPDATE wordstill.space_word SET frequency = CASE word WHEN 'rowan' THEN 5 ELSE 500 END"
    )

    def order(look_up, **options):
        return [row["neighbour"] for row in look_up(store, "row", **options)]

    distil.build_thesaurus(store)
    by_cosine = list(cosines)[1:]
    assert order(query.thesaurus) == by_cosine
    store.connection.execute("UPDATE wordstill.space SET is_reordered = true")
    best_first = ["arrow", "tuple", "rowan", "table rows", "page"]
    assert order(query.thesaurus) == best_first and order(query.thesaurus, k=1) == ["arrow"]
    assert (
        column(store, "SELECT neighbour FROM wordstill.thesaurus WHERE word = 'row' ORDER BY rank")
        == best_first
    )
    assert order(query.neighbours) == order(query.neighbours, min_frequency=1) == by_cosine
    assert query.thesaurus(store, "row")[0]["score"] == pytest.approx(0.75, abs=1e-3)
    others = [word for word in by_cosine if word != "table rows"]
    assert query.synonyms(store, min_score=0, mutual=False)["row"] == sorted(others[:2])


@pytest.mark.parametrize(
    ("longer", "word", "expected"),
    [
        ("table rows", "row", True),
        ("row_number", "row", True),
        ("glass-blower", "glass", True),
        ("new york city", "new york", True),
        ("carbon dioxide", "car", False),
        ("narrow gauge", "row", False),
        ("rows", "row", False),
    ],
)
def test_a_term_is_built_round_its_whole_parts(store, longer, word, expected):
    found = store.connection.execute("SELECT wordstill.is_built_round(%s, %s)", [longer, word])
    assert found.fetchone() == (expected,)


def test_adding_a_form_of_a_support_word_adds_that_word(store):
    load(store, MANUAL)
    distil.run_recipe(store, "fast", words=["index", "zebra"])
    assert distil.add_words(store, ["built"]) == ["build"]
    assert frequencies(store).keys() == {"index", "zebra", "build"}


def test_only_a_whole_vocabulary_is_reordered(store):
    load(store, invented_sentences(30))
    distil.run_recipe(store, "fast")
    distil.run_recipe(store, "fast", top=5, name="top")
    distil.refine(store, "toy-fast", "pca", name="derived")
    reordered = [find_space(store.connection, name).is_reordered for name in ("toy-fast", "top", "derived")]
    assert reordered == [True, False, True]


def test_only_the_default_recipes_accept_int8(store):
    load(store, invented_sentences(30))
    distil.run_recipe(store, "fast", words=NOUNS, support=0)
    store.connection.execute("UPDATE wordstill.token_vector SET precision_bits = 7")
    assert distil.run_recipe(store, "fast", words=NOUNS, support=0, name="again").encoded == 0
    explicit = distil.Recipe(words=NOUNS, encoding="sentence:another word for {}")
    assert distil.run(store, explicit).encoded == len(NOUNS)


@given(st.integers(1, 50_000), st.integers(1, 2_000))
def test_a_fit_takes_the_first_ranks_and_ever_fewer_of_the_rest(words, most):
    ranks = ranks_to_fit(words, most)
    assert ranks[0] == 0 and (np.diff(ranks) > 0).all() and ranks[-1] < words
    assert 0.85 * min(words, most) - 12 <= len(ranks) <= most


_SEQUENCES = st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=5), min_size=1, max_size=8)


@given(_SEQUENCES, _SEQUENCES)
def test_sequences_are_found_wherever_a_plain_search_finds_them(sentences, wanted):
    empty = np.zeros(len(sentences), int)
    block = Block(empty, empty, empty, np.array(list(map(len, sentences))), np.concatenate(sentences))
    found = [
        (int(place), int(index))
        for _, places, indices in SequenceFinder(wanted).find(block, block.tokens)
        for place, index in zip(places, indices, strict=True)
    ]
    assert sorted(found) == [
        (start + place, index)
        for start, sentence in zip(block.starts, sentences, strict=True)
        for place in range(len(sentence))
        for index, sequence in enumerate(wanted)
        if sentence[place : place + len(sequence)] == sequence
    ]


def test_one_pass_counts_phrases_as_the_index_does(store):
    chance, words = random.Random(0), "otter otters Otter sea Sea SEA cave caves , the".split()
    load(store, [" ".join(chance.choices(words, k=8)) for _ in range(300)])
    corpus, phrases = (
        find_corpus(store.connection),
        ["sea otter", "otters cave", "the sea, cave", "cave sea otter"],
    )
    by_index = find_terms(store.connection, corpus, phrases)
    assert all(by_index.values())
    assert find_terms(store.connection, corpus, phrases, blocks=Blocks(store.connection, corpus)) == by_index


def test_word2vec_keeps_its_own_min_count_beside_a_list_of_words(store):
    load(store, MANUAL)
    distil.baseline(store, "skipgram", words=["index", "zebra"], min_count=1, dimensions=8)
    space = find_space(store.connection)
    assert frequencies(store).keys() == {"index", "zebra"} and not space.recipe.has_every_word
