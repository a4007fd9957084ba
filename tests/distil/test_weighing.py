"""The method `weigh`, the passages' vectors that go into it, and `--domain`."""

import random

import numpy as np
import pytest

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space
from wordstill.db.vectors import unit
from wordstill.distil.mentions.contexts import read_passages
from wordstill.distil.steps.ground import LEAST_SHARE, MOST_SHARE, Weighing, corpus_shares
from wordstill.distil.vocabulary.keyness import keyness_and_frequencies
from wordstill.ingest.text.blocks import Block, Blocks

FIELDS = [["otter", "heron", "ferry"], ["violin", "oboe", "drum"], ["anvil", "kettle", "ladle"]]


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def test_only_a_well_attested_term_follows_the_corpus():
    keyness, uses = np.float32([8, -2, 8, np.nan]), np.float32([5_000, 5_000, 0, np.nan])
    middle = (LEAST_SHARE + MOST_SHARE) / 2
    assert corpus_shares(keyness, uses) == pytest.approx(
        [MOST_SHARE, LEAST_SHARE, LEAST_SHARE, middle], abs=0.01
    )


def test_a_shifted_word_follows_the_corpus_and_an_ordinary_one_the_model():
    meaning = normal(0, 600, 40)
    model, corpus = (unit(meaning + 0.3 * normal(seed, 600, 40)) for seed in (1, 2))
    # The model takes word 0 for word 1, and half agrees with the corpus, which uses it like word 2.
    model[0] = model[1] + 0.5 * model[2]
    corpus[0] = corpus[2] + 0.5 * corpus[1]

    def nearest(share):
        options = {"model_inputs": 1, "dimensions": 80, "ridge": 1}
        shares = np.full(600, share, np.float32)
        weighing, vectors = Weighing.fit([model, corpus], [1, 1], shares, **options)
        assert weighing([model[5:9], corpus[5:9]], shares[:4]) == pytest.approx(vectors[5:9], abs=0.05)
        return 1 + (unit(vectors)[1:] @ vectors[0]).argmax()

    assert (nearest(LEAST_SHARE), nearest(MOST_SHARE)) == (1, 2)


def test_keyness_compares_the_corpus_with_general_language(store):
    load(store, [f"The people saw the anvil hammer at the time of {n}." for n in range(10)])
    distil.baseline(store, "counts", name="main", words=["people", "anvil", "hammer", "anvil hammer"])
    words, space = ["people", "anvil", "hammer", "anvil hammer"], find_space(store.connection, "main")
    (people, anvil, hammer, phrase), uses = keyness_and_frequencies(store.connection, space, words)
    assert people < hammer < anvil and phrase == pytest.approx((anvil + hammer) / 2)
    assert uses.tolist() == [10] * 4


def test_imported_vectors_can_be_weighed_and_each_side_needs_a_weight(store):
    for name, seed in [("model", 0), ("corpus", 1)]:
        db.add_space(store, name, dict(zip(NOUNS, normal(seed, 12, 6), strict=True)))
    assert distil.combine(store, ["model", "corpus"], "weigh").words == 12
    with pytest.raises(db.InputError, match="above 0"):
        distil.combine(store, ["model", "corpus"], "weigh", weights=[1, 0], name="other")


def documents_by_field():
    chance = random.Random(0)
    return {
        f"D{n}": [f"The {word} is there on day {n}." for word in chance.choices(FIELDS[n % 3], k=6)]
        for n in range(60)
    }


def test_lsa_joins_words_that_share_passages_though_no_sentence(store):
    load(store, documents_by_field())
    words = [word for field in FIELDS for word in field]
    distil.baseline(store, "lsa", words=words[1:], dimensions=3)
    assert distil.add_words(store, words[:1]) == words[:1]
    for field in FIELDS:
        for word in field:
            assert {word, *(row["neighbour"] for row in query.neighbours(store, word, 2))} == set(field)


@pytest.mark.parametrize("block_size", [1, 4, 100])
def test_a_passage_ends_with_its_document_and_not_with_a_block(store, block_size):
    load(store, {"A": invented_sentences(7), "B": invented_sentences(2, 1), "C": invented_sentences(3, 2)})
    corpus = find_corpus(store.connection, "toy")
    whole = Block.joined(list(Blocks(store.connection, corpus)))
    blocks = [whole.part(start, start + block_size) for start in range(0, 12, block_size)]
    found = read_passages(store.connection, corpus, blocks, 3)
    assert [size for some in found for size in np.bincount(some.passage_of)] == [3, 3, 1, 2, 3]


def test_a_domain_goes_before_each_prompt(store, run_default, tiny_model):
    load(store, invented_sentences(20))
    run_default(domain="marine biology")
    prompts = (
        "SELECT DISTINCT sentence FROM wordstill.selections WHERE word = 'otter' AND strategy = 'prompt'"
    )
    assert column(store, prompts) == ["in marine biology, another word for otter"]
    encodings = column(store, "SELECT encoding FROM wordstill.encoder")
    assert "cached:4:in marine biology, the meaning of the word {}." in encodings
    assert not distil.run_recipe(store, distil.recipe_of(store, "main"), name="main").built
    with pytest.raises(db.InputError, match="has none"):
        distil.run(store, distil.Recipe(model=tiny_model(), domain="law"))
    with pytest.raises(db.InputError, match="up to 100"):
        distil.Recipe(domain="a {} b")
