"""Words whose meanings differ between two spaces."""

import numpy as np
import pytest
import scipy
from fastapi.testclient import TestClient

from support import NOUNS, invented_sentences, load
from wordstill import db, distil, query
from wordstill.query.explorer.app import create_app

WORDS = [f"w{number}" for number in range(1000)]
USES = 5 + 5000 // np.arange(1, 1001)
MEANINGS = np.random.default_rng(0).normal(size=(1000, 40))


@pytest.fixture
def add_sample(add_counted):
    """Add a noisy view of some meanings, with axes of its own. Rare words are the noisiest."""

    def add(name, meanings, seed):
        noise = np.random.default_rng(seed).normal(size=meanings.shape) * 2 / np.sqrt(USES)[:, None]
        values = (meanings + noise) @ scipy.stats.ortho_group.rvs(40, random_state=seed)
        add_counted(name, dict(zip(WORDS, values, strict=True)), dict(zip(WORDS, USES.tolist(), strict=True)))

    return add


def test_changed_words_lead_though_rare_ones_are_further_apart(store, add_sample):
    changed, places = MEANINGS.copy(), [0, 1, 2, 3, 10, 20]
    changed[places] += 0.8 * np.random.default_rng(3).normal(size=(6, 40))
    add_sample("old", MEANINGS, 1)
    add_sample("new", changed, 2)
    found = query.most_changed(store, "old", "new", n=1000)
    assert {row["word"] for row in found[:6]} == {WORDS[place] for place in places}
    assert all(row["is_changed"] for row in found[:6]) and sum(row["is_changed"] for row in found) < 10
    assert max(row["distance"] for row in found[6:]) > max(row["distance"] for row in found[:6])
    assert found[0]["distance"] > 3 * found[0]["expected"] and found[0]["only_first"]
    assert {row["word"] for row in query.most_changed(store, "old", "new", min_frequency=1000)} == set(
        WORDS[:5]
    )


def test_noise_alone_is_no_change(store, add_sample, cli, url):
    add_sample("old", MEANINGS, 1)
    add_sample("new", MEANINGS, 2)
    assert sum(row["is_changed"] for row in query.most_changed(store, "old", "new", n=1000)) < 5
    assert "within chance" in cli("query", "compare", "--space", "old", "--space", "new").stdout
    with TestClient(create_app(url), base_url="http://localhost:8000") as client:
        assert client.get("/compare?first=old&second=new").text.count("chance: distance") == 20


def test_a_copy_has_no_changed_word(store):
    for name in ("old", "new"):
        db.add_space(store, name, dict(zip(WORDS, MEANINGS, strict=True)))
    found = query.most_changed(store, "old", "new", n=1000)
    assert {(row["is_changed"], row["overlap"], row["frequency"]) for row in found} == {(False, 1, None)}


def test_few_words_get_no_verdict_but_a_sentence_from_each_corpus(store):
    for seed, name in enumerate(["old", "new"]):
        load(store, invented_sentences(40, seed), name)
        distil.baseline(store, "counts", name=name, corpus=name, words=NOUNS)
    (row,) = query.most_changed(store, "old", "new", n=1)
    assert row["is_changed"] is None and row["distance"] > 0
    for seed, sentence in enumerate([row["first_sentence"], row["second_sentence"]]):
        assert row["word"] in sentence and sentence in invented_sentences(40, seed)
