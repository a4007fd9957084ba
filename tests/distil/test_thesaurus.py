import numpy as np
import pytest

from support import column
from wordstill import db, distil
from wordstill.db.drafts import claim_spaces, draft_space
from wordstill.db.lineage import StoredRecipe
from wordstill.db.spaces import find_space
from wordstill.db.vectors import Vectors, unit
from wordstill.distil.revising import revise
from wordstill.distil.steps.run import Run
from wordstill.distil.thesaurus import cells, entries

K, WORDS, DIMENSIONS = 10, 800, 12


@pytest.fixture(autouse=True)
def small_cells(monkeypatch):
    monkeypatch.setattr(cells, "FEWEST_WORDS_FOR_INDEX", 100)
    monkeypatch.setattr("wordstill.distil.thesaurus.layout.CELLS_PER_ROOT", 2)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def space(store, rng):
    vectors = {f"w{number}": random_vector(rng) for number in range(WORDS)}
    db.add_space(store, "toy", vectors)
    distil.build_thesaurus(store, "toy", K)
    return vectors


@pytest.fixture
def searched(monkeypatch):
    """The number of words that each search word by word was for."""
    counts, search = [], entries._search

    def counting(*given):
        counts.append(len(given[-1]))
        search(*given)

    monkeypatch.setattr(entries, "_search", counting)
    return counts


def random_vector(rng):
    return (rng.normal(size=DIMENSIONS) * rng.uniform(0.5, 5)).astype(np.float16)


def update(store, vectors, changed):
    """Revise the space so that it has these vectors, of which only the `changed` are new."""
    with (
        claim_spaces(store.connection, ["toy"]),
        draft_space(store.connection, "toy", StoredRecipe()) as draft,
    ):
        draft.write_vectors(Vectors(changed, np.array([vectors[word] for word in changed], np.float32)))
        listed = "INSERT INTO wordstill.space_word (space_id, word) SELECT %s, unnest(%s::text[])"
        store.connection.execute(listed, [draft.id, list(vectors)])
        draft.kept = frozenset(vectors) - set(changed)
        revise(Run(store), draft, draft.previous)


def checked_recall(store, vectors):
    """Check that every entry has K other words in the order of their true cosines, and return the recall."""
    rows = {word: row for row, word in enumerate(word for word in vectors if vectors[word].any())}
    units = unit(np.array([vectors[word] for word in rows], np.float32))
    cosines = units @ units.T
    np.fill_diagonal(cosines, -2)
    listed = store.connection.execute(
        "SELECT word, neighbours, scores FROM wordstill.thesaurus_entry"
    ).fetchall()
    assert sorted(word for word, _, _ in listed) == sorted(rows)
    found = []
    for word, neighbours, scores in listed:
        own = cosines[rows[word]]
        assert len(set(neighbours)) == len(neighbours) == K and scores == sorted(scores, reverse=True)
        assert np.allclose(scores, own[[rows[other] for other in neighbours]], atol=1e-5)
        found.append(np.mean(np.array(scores) >= np.sort(own)[-K] - 1e-5))
    return np.mean(found)


def test_cells_find_the_neighbours_and_leave_no_table(store, space, searched):
    distil.build_thesaurus(store, "toy", K)
    assert sum(searched) < WORDS / 20 and checked_recall(store, space) >= 0.98
    assert find_space(store.connection, "toy").vectors.has_index(store.connection)
    assert column(store, "SELECT relname FROM pg_class WHERE relpersistence = 'u'") == []
    distil.build_thesaurus(store, "toy", K, exact=True)
    assert sum(searched) >= WORDS and checked_recall(store, space) == 1


def test_zero_equal_and_nearly_parallel_vectors_are_handled(store, rng):
    vectors = {f"near{n}": np.float16(10 + rng.normal(size=DIMENSIONS) / 4) for n in range(300)}
    vectors |= dict.fromkeys((f"same{n}" for n in range(100)), random_vector(rng))
    vectors |= {"zero": np.zeros(DIMENSIONS), "far": -np.ones(DIMENSIONS)}
    db.add_space(store, "toy", vectors)
    distil.build_thesaurus(store, "toy", K)
    assert checked_recall(store, vectors) >= 0.98


def test_updates_search_only_for_changed_words_and_keep_their_recall(store, space, rng, searched):
    index = "SELECT relfilenode FROM pg_class WHERE relname LIKE 'vectors_of_space%%embedding_idx'"
    before = column(store, index)
    for night in range(10):
        chosen = rng.choice(list(space), 35, replace=False).tolist()
        changed = [*chosen[:25], *(f"new{night}-{n}" for n in range(10))]
        space |= {word: random_vector(rng) for word in changed}
        for gone in chosen[25:]:
            del space[gone]
        update(store, space, changed)
        assert checked_recall(store, space) >= 0.98
    assert len(searched) == 10 and min(searched) >= 35 and max(searched) < WORDS / 10
    assert column(store, index) == before != []


def test_an_entry_without_spares_is_searched_again_when_it_loses_a_word(store, space, rng):
    without = "UPDATE wordstill.thesaurus_entry SET spare_neighbours = NULL, spare_scores = NULL"
    store.connection.execute(without)
    changed = [f"w{n}" for n in range(20)]
    space |= {word: random_vector(rng) for word in changed}
    update(store, space, changed)
    assert checked_recall(store, space) >= 0.98


def test_work_in_the_background_is_stopped_by_a_failure_beside_it(url):
    def sleep(other):
        other.connection.execute("SELECT pg_sleep(600)")

    with db.open_store(url, jobs=2) as store:
        with pytest.raises(ZeroDivisionError), store.in_background(sleep):
            raise ZeroDivisionError
        with pytest.raises(KeyError), store.in_background(lambda _: {}["absent"]):
            pass
