import threading

import numpy as np
import psycopg
import pytest

from support import column, url_with
from wordstill import db, distil, query


def random_space(words, dimensions, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(words, dimensions)).astype(np.float16)
    return {f"w{number}": vector for number, vector in enumerate(vectors)}


def true_neighbours(space, word, k):
    unit = {key: vector.astype(float) / np.linalg.norm(vector.astype(float)) for key, vector in space.items()}
    return sorted(set(space) - {word}, key=lambda other: -unit[other] @ unit[word])[:k]


def neighbours(store, word, k, space=None):
    return [row["neighbour"] for row in query.neighbours(store, word, k, space=space)]


def test_scores_are_cosines_and_a_word_is_not_its_own_neighbour(store):
    db.add_space(store, "toy", {"hawk": [1, 0], "falcon": [4, 3], "spoon": [0, 1]})
    expected = [
        {"rank": 1, "neighbour": "falcon", "score": 0.8},
        {"rank": 2, "neighbour": "spoon", "score": 0},
    ]
    assert query.neighbours(store, "HAWK") == expected
    distil.build_thesaurus(store)
    assert query.neighbours(store, "hawk") == expected
    assert query.similarity(store, "falcon", "spoon") == 0.6
    assert query.vector(store, "falcon") == [4, 3]


def test_an_indexed_space_gives_k_rows_from_the_right_space(store, url, new_role):
    large, small = (
        random_space(5000, 16),
        {f"s{key}": value for key, value in random_space(30, 16, 1).items()},
    )
    db.add_space(store, "large", large)
    db.add_space(store, "small", small)
    distil.build_thesaurus(store, "large", k=5)
    assert column(store, "SELECT ef_search IS NOT NULL FROM wordstill.space WHERE name = 'large'") == [True]
    assert len(set(neighbours(store, "w1", 100)) & set(true_neighbours(large, "w1", 100))) >= 95
    assert neighbours(store, "sw1", 10, "small") == true_neighbours(small, "sw1", 10)
    role = new_role("IN ROLE pg_read_all_data")
    with psycopg.connect(url_with(url, user=role), options="-c hnsw.iterative_scan=off") as reader:
        reader.read_only = True
        for k in (100, 999, 1500):
            found = [
                word
                for (word,) in reader.execute("SELECT neighbour FROM wordstill.neighbours('w1', %s)", [k])
            ]
            assert len(set(found) - {"w1"}) == len(found) == k
        assert reader.execute("SHOW hnsw.ef_search").fetchone() == ("40",)
        scans = "SELECT max(pg_stat_get_xact_numscans(oid)) FROM pg_class WHERE relname LIKE '%embedding_idx'"
        assert reader.execute(scans).fetchone()[0] >= 2


def test_widths_share_a_store_and_a_plain_query_uses_the_index(store):
    for dimensions in (48, 768, 3072, 4096):
        space = random_space(1500 if dimensions == 48 else 40, dimensions)
        db.add_space(store, f"d{dimensions}", space)
        distil.build_thesaurus(store, f"d{dimensions}", k=3)
        for k in (3, 8):
            assert neighbours(store, "w0", k, f"d{dimensions}") == true_neighbours(space, "w0", k)
    plan = column(
        store,
        "EXPLAIN SELECT word FROM wordstill.word_vectors WHERE space = 'd48' ORDER BY embedding <=> "
        "(SELECT embedding FROM wordstill.word_vectors WHERE space = 'd48' AND word = 'w0') LIMIT 10",
    )
    assert any("Index Scan" in line and "embedding_idx" in line for line in plan)


def test_a_zero_vector_is_no_neighbour(store):
    db.add_space(store, "toy", {"pad": [0, 0], "elm": [1, 0], "ash": [1, 1]})
    for _ in ("searched", "stored"):
        assert neighbours(store, "elm", 5) == ["ash"]
        assert column(store, "SELECT neighbour FROM wordstill.neighbours('pad', 5)") == []
        with pytest.raises(db.NotFound, match="all zeros"):
            query.thesaurus(store, "pad")
        distil.build_thesaurus(store)


def test_neighbours_joins_laterally_on_a_read_only_connection(store):
    db.add_space(store, "it's; a name", {"Oak": [1, 0], "oak": [0, 1], "Élan": [1, 0.1]})
    store.connection.execute("SET default_transaction_read_only = on")
    found = store.connection.execute(
        "SELECT given, neighbour FROM unnest(ARRAY['Oak', 'OAK', 'élan', 'unknown', NULL]) AS given, "
        "LATERAL wordstill.neighbours(given, 1)"
    )
    assert found.fetchall() == [("Oak", "Élan"), ("OAK", "Élan"), ("élan", "Oak")]
    with pytest.raises(psycopg.errors.UndefinedObject, match="no space is named 'other'"):
        store.connection.execute("SELECT * FROM wordstill.neighbours('oak', 1, 'other')")


def test_readers_always_get_an_answer_while_a_space_is_replaced(store, url):
    db.add_space(store, "toy", random_space(20, 4))
    answers, done = [], threading.Event()

    def read(ask):
        with db.open_store(url) as reader:
            while not done.is_set():
                try:
                    answers.append(len(ask(reader)))
                except Exception as error:
                    answers.append(error)

    asks = [
        lambda reader: neighbours(reader, "w0", 5),
        lambda reader: column(reader, "SELECT rank FROM wordstill.neighbours('w0', 5)"),
    ]
    threads = [threading.Thread(target=read, args=[ask]) for ask in asks]
    for thread in threads:
        thread.start()
    try:
        for seed in range(25):
            db.add_space(store, "toy", random_space(20, 4 + seed % 3, seed), replace=True)
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert set(answers) == {5}


@pytest.mark.parametrize("value", [float("nan"), 1e39, 70_000])
def test_values_that_cannot_be_stored_name_their_word(store, value):
    with pytest.raises(db.InputError, match="'ash'"):
        db.add_space(store, "toy", {"elm": [1, 0], "ash": [value, 1]})
    assert query.spaces(store) == []
