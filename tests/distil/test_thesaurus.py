import numpy as np
import pytest

from support import column
from wordstill import db, distil
from wordstill.db.drafts import claim_spaces, draft_space
from wordstill.db.lineage import StoredRecipe
from wordstill.db.spaces import find_space
from wordstill.db.vectors import Vectors, unit
from wordstill.distil.build import _make_searchable
from wordstill.distil.planning.plan import Search
from wordstill.distil.steps.run import Run
from wordstill.distil.thesaurus import cells, entries

K, WORDS, DIMENSIONS = 10, 800, 12


@pytest.fixture(autouse=True)
def small_cells(monkeypatch):
    monkeypatch.setattr(cells, "FEWEST_WORDS_FOR_INDEX", 100)
    monkeypatch.setattr("wordstill.distil.thesaurus.layout.WORDS_PER_CELL", 20)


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
    """The number of words that each build has searched for in full."""
    counts, add = [], entries.add_entries_by_cells

    def counting(store, vectors, *others):
        counts.append(vectors.count(store.connection) - len(others[-1].radius))
        add(store, vectors, *others)

    monkeypatch.setattr(entries, "add_entries_by_cells", counting)
    return counts


def random_vector(rng):
    return (rng.normal(size=DIMENSIONS) * rng.uniform(0.5, 5)).astype(np.float16)


def update(store, vectors, **options):
    with (
        claim_spaces(store.connection, ["toy"]),
        draft_space(store.connection, "toy", StoredRecipe()) as draft,
    ):
        draft.fill(DIMENSIONS, [Vectors(list(vectors), np.array(list(vectors.values()), np.float32))])
        _make_searchable(Run(store, **options), draft, Search.AS_BEFORE)
        draft.publish()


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
    assert searched == [WORDS] and checked_recall(store, space) >= 0.98
    assert column(store, "SELECT relname FROM pg_class WHERE relpersistence = 'u'") == []
    distil.build_thesaurus(store, "toy", K, exact=True)
    assert searched == [WORDS] and checked_recall(store, space) == 1


def test_zero_equal_and_nearly_parallel_vectors_are_handled(store, rng):
    vectors = {f"near{n}": np.float16(10 + rng.normal(size=DIMENSIONS) / 4) for n in range(300)}
    vectors |= dict.fromkeys((f"same{n}" for n in range(100)), random_vector(rng))
    vectors |= {"zero": np.zeros(DIMENSIONS), "far": -np.ones(DIMENSIONS)}
    db.add_space(store, "toy", vectors)
    distil.build_thesaurus(store, "toy", K)
    assert checked_recall(store, vectors) >= 0.98


def test_updates_search_only_for_changed_words_and_keep_their_recall(store, space, rng, searched):
    for night in range(10):
        chosen = rng.choice(list(space), 60, replace=False).tolist()
        space |= {
            word: random_vector(rng) for word in [*chosen[:50], *(f"new{night}-{n}" for n in range(10))]
        }
        for gone in chosen[50:]:
            del space[gone]
        update(store, space)
        assert checked_recall(store, space) >= 0.98
    assert len(searched) == 10 and min(searched) >= 60 and max(searched) < WORDS / 4
    assert find_space(store.connection, "toy").vectors.has_index(store.connection)


def test_a_word_that_was_added_is_mended_like_any_other(store, space, rng, searched):
    toy = find_space(store.connection, "toy")
    added = {f"new{n}": random_vector(rng) for n in range(80)}
    with store.connection.transaction():
        for word, vector in added.items():
            insert = f"INSERT INTO {toy.vectors.name} (word, embedding) VALUES (%s, %s::real[]::halfvec)"
            store.connection.execute(insert, [word, vector.tolist()])
        entries.extend_thesaurus(store.connection, toy)
    space |= added
    assert checked_recall(store, space) >= 0.98
    space |= {f"w{n}": random_vector(rng) for n in range(80)}
    update(store, space)
    assert checked_recall(store, space) >= 0.98 and 160 <= searched[0] < WORDS / 2


def test_entries_without_spares_and_fresh_runs_are_searched_in_full(store, space, searched):
    store.connection.execute(
        "UPDATE wordstill.thesaurus_entry SET spare_neighbours = NULL, spare_scores = NULL"
    )
    update(store, space)
    update(store, space, fresh=True)
    update(store, space)
    assert searched[:2] == [WORDS, WORDS] and searched[2] < WORDS / 20
    assert checked_recall(store, space) >= 0.98


def test_a_large_mended_space_has_no_index_until_its_thesaurus_is_built_again(store, space, monkeypatch):
    monkeypatch.setattr("wordstill.distil.build.LARGE_SPACE", WORDS)
    store.connection.execute("UPDATE wordstill.space SET ef_search = 120")
    update(store, space)
    toy = find_space(store.connection, "toy")
    assert toy.ef_search == 120 and not toy.vectors.has_index(store.connection)
    deep = column(store, "SELECT neighbour FROM wordstill.neighbours('w0', 50)")
    cosines = unit(np.array(list(space.values()), np.float32)) @ space["w0"]
    assert deep == [f"w{row}" for row in np.argsort(-cosines)[1:51]]
    distil.build_thesaurus(store, "toy", K)
    assert toy.vectors.has_index(store.connection)
