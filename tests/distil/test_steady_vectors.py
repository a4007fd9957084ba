"""A space is rotated onto the one that it replaces."""

import numpy as np
import pytest

from support import NOUNS, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.spaces import find_space
from wordstill.db.vectors import unit, vectors_of
from wordstill.distil.steps.transforms import ROTATION, load_arrays

WORDS = [f"w{number}" for number in range(200)]
START = np.random.default_rng(0).normal(size=(200, 8))


def vectors(store, space, words=WORDS):
    return vectors_of(store.connection, find_space(store.connection, space), words)


def mean_cosine(first, second):
    return (unit(first) * unit(second)).sum(axis=1).mean()


def rebuild(store, values, dimensions=8):
    """With equal variances, the least change turns the principal axes anywhere."""
    db.add_space(store, "source", dict(zip(WORDS, values, strict=True)), replace=True)
    distil.refine(store, "source", "pca", name="axes", dimensions=dimensions, replace=True)
    return vectors(store, "axes")


def shaken(values, by, seed=1):
    return values + np.random.default_rng(seed).normal(0, by, values.shape)


def test_a_rebuild_keeps_its_vectors_near_and_its_cosines_as_they_would_be(store, caplog):
    caplog.set_level("INFO", "wordstill")
    before, after = rebuild(store, START), rebuild(store, shaken(START, 0.2))
    distil.refine(store, "source", "pca", name="anew", dimensions=8)
    anew = vectors(store, "anew")
    assert mean_cosine(before, anew) < 0.8 and mean_cosine(before, after) > 0.97
    assert after @ after.T == pytest.approx(anew @ anew.T, abs=0.03)
    assert (
        f"mean cosine of {mean_cosine(before, after):.2f}"[:-1] in caplog.text and "only" not in caplog.text
    )
    assert distil.load_transform(store, "axes")([vectors(store, "source")]) == pytest.approx(after, abs=0.01)


def test_small_moves_add_up_to_a_warning_and_the_count_starts_again(store, caplog):
    values, warned = START, []
    rebuild(store, values)
    for seed in range(1, 7):
        caplog.clear()
        rebuild(store, values := shaken(values, 0.26, seed))
        warned.append("to those of several updates ago. Write any" in caplog.text)
    assert not warned[0] and warned.count(True) == 1 and not warned[-1]


@pytest.mark.parametrize("changes", [{"values": START[::-1]}, {"values": START, "dimensions": 4}])
def test_a_space_that_cannot_be_brought_near_warns(store, caplog, changes):
    rebuild(store, START)
    rebuild(store, **changes)
    assert "to the earlier ones. Write any that you stored again" in caplog.text


def test_a_space_that_keeps_few_of_its_words_warns(store, caplog):
    rebuild(store, START)
    db.add_space(
        store, "source", {f"w{n + 180}": row for n, row in enumerate(np.roll(START, 20, 0))}, replace=True
    )
    distil.refine(store, "source", "pca", name="axes", dimensions=8, replace=True)
    assert "mean cosine of only 0.10" in caplog.text


def test_added_and_updated_words_are_turned_as_the_others_were(store):
    """A twin that is never rotated gives the cosines to expect."""
    load(store, {f"D{seed}": invented_sentences(40, seed) for seed in range(5)})
    options = {"words": NOUNS[:-1], "dimensions": 6}
    distil.baseline(store, "counts", name="turned", **options)
    load(store, {f"E{seed}": invented_sentences(40, seed) for seed in range(5, 10)})
    assert 0 < distil.update(store, "turned").cosine_to_earlier < 1
    distil.baseline(store, "counts", name="twin", **options)
    rotation = load_arrays(find_space(store.connection, "turned"))[ROTATION]
    assert np.abs(rotation - np.eye(6)).max() > 0.5

    load(store, {"F": [f"An otter swam by on night {n}." for n in range(40)]})  # The fit is kept.
    for name in ("turned", "twin"):
        distil.update(store, name)
        distil.add_words(store, NOUNS[-1:], name)
    assert vectors(store, "turned", NOUNS) == pytest.approx(
        vectors(store, "twin", NOUNS) @ rotation, abs=0.01
    )


def test_the_default_keeps_texts_vectors_through_an_update(store, run_default):
    load(store, {f"D{seed}": invented_sentences(30, seed) for seed in range(6)})
    run_default(words=NOUNS, support=0)
    texts = invented_sentences(10, seed=99)
    before = query.embed(store, texts)
    load(store, {"New": invented_sentences(30, seed=7)})
    assert distil.update(store, precision="fp32").cosine_to_earlier > 0.9
    assert mean_cosine(before, query.embed(store, texts)) > 0.9
