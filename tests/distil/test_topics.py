import random

import numpy as np
import pytest

from support import column, load
from wordstill import db, distil, ingest, query
from wordstill.distil import Recipe

THEMES = {"river": "reed mud heron flood ferry".split(), "money": "loan debt coin vault teller".split()}


def themed_documents():
    chance = random.Random(0)
    return {
        f"{theme} {n}": [f"The bank had {' '.join(chance.choices(words, k=6))} {n}." for _ in range(4)]
        for theme, words in THEMES.items()
        for n in range(30)
    }


def weights(store, corpus):
    listed = "SELECT title, weights::real[] FROM wordstill.document_topics WHERE corpus = %s"
    return dict(store.connection.execute(listed, [corpus]).fetchall())


@pytest.mark.parametrize("tfidf", [False, True])
def test_lda_recovers_planted_topics_whatever_the_order_of_ingest(store, tfidf):
    documents = themed_documents()
    load(store, documents, "one")
    load(store, dict(reversed(documents.items())), "other")
    for corpus in ("one", "other"):
        topics = ingest.ingest_topics(store, corpus=corpus, topics=2, tfidf=tfidf)
    assert sorted(sorted(row["words"][:5]) for row in topics) == sorted(map(sorted, THEMES.values()))
    assert weights(store, "one") == weights(store, "other")
    river = next(row["topic"] for row in topics if "reed" in row["words"][:5])
    assert all(
        (found[river - 1] > 0.9) == title.startswith("river")
        for title, found in weights(store, "one").items()
    )


def test_topics_and_their_mentions_follow_the_thesis(store):
    load(
        store,
        themed_documents()
        | {
            name: [f"An otter {name} {n}." for n in range(count)]
            for name, count in [("A", 2), ("B", 1), ("C", 1)]
        },
    )
    ingest.ingest_topics(store, topics=3, passes=1)
    for title, given in {"A": "[0.7,0.2,0.1]", "B": "[0.1,0.8,0.1]", "C": "[0.3,0.3,0.4]"}.items():
        store.connection.execute(
            "UPDATE wordstill.document_topic SET weights = %s::vector FROM wordstill.documents "
            "WHERE document_topic.document_id = document_key AND title = %s",
            [given, title],
        )

    def chosen(**params):
        found = distil.select(store, "otter", Recipe(strategy="topic", n=3, min_words=1, params=params))
        return [(row["topic"], round(row["share"], 3), row["source"]) for row in found]

    # A counts twice, so the shares are 0.45, 0.375 and 0.175, and two of them reach 0.6.
    first = [(1, 0.45, "A"), (1, 0.45, "A"), (1, 0.45, "C")]
    assert chosen() == [*first, (2, 0.375, "B"), (2, 0.375, "C"), (2, 0.375, "A")]
    assert chosen(mass=0.45) == chosen(most_topics=1) == first


def test_senses_and_topic_vectors(store, tiny_model, cli):
    load(store, themed_documents())
    recipe = Recipe(strategy="topic", n=5, model=tiny_model(), words=["bank", "reed", "loan"])
    with pytest.raises(db.NotFound, match="ingest topics"):
        distil.run(store, recipe)
    ingest.ingest_topics(store, topics=2)
    with pytest.raises(db.InputError, match="topics alone"):
        distil.select(store, "bank", Recipe(strategy="home+topic"))
    distil.run(store, recipe)
    senses = query.senses(store, "Bank")
    assert [row["share"] for row in senses] == pytest.approx([0.5, 0.5], abs=0.01)
    for row in senses:
        assert row["example"].split()[3] in row["topic_words"][:5]
        assert sorted(row["neighbours"]) == ["loan", "reed"]
    vectors = []
    for topic, stored in store.connection.execute(
        "SELECT topic, embedding::real[] FROM wordstill.topic_vectors WHERE word = 'bank'"
    ).fetchall():
        tokens = "SELECT embedding::real[] FROM wordstill.token_vectors WHERE word = 'bank' AND topic = %s"
        vectors.append(unit(np.sum(column(store, tokens, topic), axis=0)))
        assert stored == pytest.approx(vectors[-1], abs=1e-3)
    assert query.vector(store, "bank") == pytest.approx(unit(np.mean(vectors, axis=0)), abs=1e-3)
    ingest.ingest_topics(store, topics=3)
    assert query.senses(store, "bank") == senses
    assert "near: " in cli("query", "senses", "bank").stdout
    load(store, {"New": ["The bank grew."]})
    with pytest.raises(db.NotFound, match="has changed"):
        distil.run(store, recipe, replace=True)


def unit(vector):
    return vector / np.linalg.norm(vector)
