import math

import pytest

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil import Recipe


def picked(store, word, **options):
    return [row["sentence"] for row in distil.select(store, word, Recipe(**options))]


def test_random_is_seeded_and_a_smaller_n_is_a_prefix(store):
    sentences = invented_sentences(2000)
    load(store, sentences)
    everything = picked(store, "otter", strategy="random", n=5000)
    assert sorted(everything) == sorted(sentence for sentence in sentences if "otter" in sentence)
    for n in (1, 10, 300):
        assert picked(store, "otter", strategy="random", n=n) == everything[:n]
    assert picked(store, "otter", strategy="random", seed=1) != everything[:10]


@pytest.mark.parametrize("strategy", ["random", "pmi"])
def test_selection_depends_on_content_alone(store, strategy):
    sentences = invented_sentences(600)
    load(store, sentences, "whole")
    for part in (2, 0, 1):
        load(store, {f"Part {part}": sentences[part::3][::-1]}, "in parts")
    for word in NOUNS[:3]:
        assert picked(store, word, strategy=strategy, corpus="whole") == picked(
            store, word, strategy=strategy
        )


def test_a_grown_corpus_keeps_most_of_its_sample(store):
    sentences = invented_sentences(2200)
    load(store, {"Old": sentences[:2000]})
    before = picked(store, "otter", strategy="random", n=100)
    load(store, {"New": sentences[2000:]})
    assert 80 <= len(set(before) & set(picked(store, "otter", strategy="random", n=100))) < 100


def test_the_length_band_is_inclusive_and_yields_only_to_no_vector_at_all(store):
    by_length = {words: "Otter" + " swims" * (words - 1) + "." for words in (6, 7, 60, 61)}
    load(store, [*by_length.values(), "A heron waits."])
    assert set(picked(store, "otter", strategy="random")) == {by_length[7], by_length[60]}
    assert picked(store, "heron", strategy="random") == ["A heron waits."]
    assert picked(store, "heron", strategy="random", pad=False) == []


@pytest.mark.parametrize("strategy", ["random", "pmi"])
def test_a_repeated_sentence_is_selected_once(store, strategy):
    varied = [f"The otter swam {n} lengths of the pool." for n in range(8)]
    load(
        store,
        {f"Ticket {n}": ["Please contact the otter desk for more help.", varied[n % 8]] for n in range(400)},
    )
    assert len(set(chosen := picked(store, "otter", strategy=strategy, n=20))) == len(chosen) == 9


PMI_CORPUS = [
    "banana plantain 1", "bananas plantains plantain 2", "banana mango 3", "banana mango 4", "banana mango 5",
    "banana fruit 6", "banana fruit 7", "banana once 8",
    "mango tree 9", "fruit fly 10", "fruit bat 11", "other words 12",
]  # fmt: skip


def test_pmi_follows_its_definition(store):
    load(store, PMI_CORPUS)
    found = [
        (row["collocate"], row["shared"], row["pmi"])
        for row in query.collocates(store, "banana", pmi_floor=2)
    ]
    expected = [
        ("plantain", 2, 12 * 2 / (8 * 2)),
        ("mango", 3, 12 * 3 / (8 * 4)),
        ("fruit", 2, 12 * 2 / (8 * 4)),
    ]
    assert found == [
        (word, shared, pytest.approx(math.log(ratio), abs=1e-4)) for word, shared, ratio in expected
    ]
    assert [row["collocate"] for row in query.collocates(store, "banana", pmi_floor=3)] == ["mango"]
    assert query.collocates(store, "banana") == []


def test_pmi_takes_a_sentence_for_each_partner_then_pads(store):
    load(store, PMI_CORPUS)
    rows = distil.select(store, "banana", Recipe(strategy="pmi", pmi_floor=2, min_words=1, n=5))
    assert [row["sentence"].split()[-2] for row in rows[:3]] == ["plantain", "mango", "fruit"]
    assert [row["padding"] for row in rows] == [False, False, False, True, True]
    assert len({row["sentence"] for row in rows}) == 5
    kept = "SELECT partner FROM wordstill.pmi WHERE term = 'banana' ORDER BY rank"
    assert column(store, kept) == ["plantain", "mango", "fruit"]
    load(store, {"More": ["plantain soup 13"]})
    assert column(store, kept) == []


def test_partners_never_share_a_sentence(store):
    load(
        store,
        ["otter alpha beta gamma 1", "otter alpha beta gamma 2", "otter delta 3", "otter delta 4", "delta x"],
    )
    chosen = picked(store, "otter", pmi_floor=2, min_words=1, pad=False)
    assert [sentence.split()[1] for sentence in chosen] == ["alpha", "alpha", "delta"]
    assert len(set(chosen)) == 3


def test_pmi_comes_from_a_sample_above_the_cap(store):
    load(store, [f"otter river {n}" for n in range(300)] + [f"plain text {n}" for n in range(300)])
    for cap, shared in [(50, 50), (0, 300)]:
        (row,) = query.collocates(store, "otter", pmi_cap=cap)
        assert (row["shared"], row["pmi"]) == (shared, pytest.approx(math.log(2), abs=1e-4))


def test_a_sample_reads_a_bounded_part_of_a_frequent_word(store):
    load(store, [f"An otter swam by on day {n}." for n in range(20_000)])
    fetched = "SELECT pg_stat_get_xact_tuples_fetched('wordstill.sentence_pkey'::regclass)"
    with store.connection.transaction():
        before = column(store, fetched)[0]
        assert len(query.mentions(store, "otter", 10)) == 10
        assert 10 <= column(store, fetched)[0] - before < 200


@pytest.mark.parametrize(
    "options", [{"n": 0}, {"seed": -1}, {"min_words": 9, "max_words": 8}, {"words": ["a"], "top": 1}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(db.InputError):
        Recipe(**options)
