"""Senses that are guessed by clustering a word's neighbours."""

import numpy as np
import pytest

from support import load
from wordstill import db, query

MONEY = "loan credit deposit mortgage savings interest".split()
WATER = "river shore stream meadow reed willow".split()


@pytest.fixture
def add_bank(store):
    """Add a space in which bank lies between two groups, and give it a corpus of the sentences given."""

    def add(sentences):
        rng, axes = np.random.default_rng(0), np.eye(32)
        vectors = {
            word: axes[group] + rng.normal(0, 0.05, 32)
            for group, words in enumerate([MONEY, WATER])
            for word in words
        }
        space = db.add_space(store, "toy", vectors | {"bank": axes[0] + 0.8 * axes[1]})
        if sentences:
            load(store, sentences)
            linked = "UPDATE wordstill.space SET corpus_id = (SELECT id FROM wordstill.corpus) WHERE id = %s"
            store.connection.execute(linked, [space.id])

    return add


def test_two_groups_are_two_senses_with_their_own_sentences(store, add_bank, cli):
    wet = [f"They sat on the bank by the {word} all day." for word in WATER]
    add_bank([*wet, *(f"The bank gave her a {word} in the end." for word in MONEY[:2])])
    water, money = query.senses(store, "bank", 10)
    assert (set(water["neighbours"]), set(money["neighbours"])) == (set(WATER), set(MONEY))
    assert (water["share"], money["share"], water["topic_words"]) == (None, None, None)
    assert water["example"] in wet and all("gave her" in row["sentence"] for row in money["examples"])
    assert {row["sentence"][row["start"] : row["end"]] for row in money["examples"]} == {"bank"}
    shown = cli("query", "senses", "bank")
    assert "sense 2\n" in shown.stdout and "This is a guess" in shown.stderr


@pytest.mark.parametrize(
    "sentences",
    [
        [f"The bank gave her a {word} in the end." for word in MONEY],  # The corpus lacks the other sense.
        [
            f"The bank has {own} for the {other} and {more}."
            for own, other, more in zip(MONEY, WATER, WATER[1:], strict=False)
        ]
        + [
            f"The bank has {own} and {more} for the {other}."
            for own, other, more in zip(MONEY, WATER, MONEY[1:], strict=False)
        ],
    ],
)
def test_a_group_that_has_no_sentences_of_its_own_is_no_sense(store, add_bank, sentences):
    add_bank(sentences)
    assert len(query.senses(store, "bank")) == 1


def test_with_no_corpus_the_groups_alone_decide(store, add_bank, add_fused):
    add_bank([])
    assert {frozenset(row["neighbours"]) for row in query.senses(store, "bank", 10)} == {
        frozenset(MONEY),
        frozenset(WATER),
    }
    add_fused("fused", {"bank": {"loan": 2, "river": 1}, "loan": {"bank": 1}, "river": {"bank": 1}})
    assert [row["neighbours"] for row in query.senses(store, "bank", space="fused")] == [["loan", "river"]]
