from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from support import NOUNS, documents_with_topics, invented_sentences, load
from wordstill import db, distil, ingest, query
from wordstill.query.lookups.results import by_mentions, headline_results
from wordstill.query.plots.maps import place_labels, scaled


def texts_in(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_a_map_keeps_like_words_together_and_labels_apart():
    rng = np.random.default_rng(0)
    vectors = (np.repeat(np.eye(3, 40), 8, axis=0) + rng.normal(size=(24, 40)) / 20).astype(np.float32)
    points = scaled(vectors)
    nearest = np.argsort(np.linalg.norm(points[:, None] - points, axis=2))[:, :8]
    assert (nearest // 8 == np.arange(24)[:, None] // 8).all()
    places = place_labels(points, [(60, 20)] * 24, (440, 360))
    assert all((np.abs(a - b) >= [59.99, 19.99]).any() for a, b in combinations(places, 2))
    assert (places >= [30, 10]).all() and (places <= [410, 350]).all()


def test_a_neighbourhood_as_svg_and_png(store, cli, tmp_path):
    db.add_space(store, "toy", {"oak": [1, 0], "$elm$": [4, 1], "<ash>": [2, 1], "_yew": [0, 1]})
    cli("query", "plot", "neighbours", "OAK", "-k", 2, "-o", path := tmp_path / "oak.svg")
    assert sorted(texts_in(path)) == ["$elm$", "<ash>", "Near oak in toy", "oak"]
    query.plot_neighbours(store, "oak", path := tmp_path / "oak.PNG")
    assert path.read_bytes().startswith(b"\x89PNG")
    for word, name, message in [("oak", "oak.pdf", "png or an .svg"), ("fir", "fir.png", "not in the space")]:
        with pytest.raises(db.WordstillError, match=message):
            query.plot_neighbours(store, word, tmp_path / name)
    with pytest.raises(db.NotFound, match="no token vectors for oak"):
        query.plot_vectors(store, ["oak"], tmp_path / "tokens.png")
    assert len(list(tmp_path.iterdir())) == 2


def test_token_and_topic_vectors(store, tiny_model, tmp_path):
    load(store, documents_with_topics())
    ingest.ingest_topics(store, topics=2)
    distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS, strategy="topic", n=2))
    query.plot_vectors(store, ["otter", "heron"], path := tmp_path / "tokens.svg")
    labels = [text for text in texts_in(path) if " a " in text]
    assert {"otter", "heron"} <= set(texts_in(path))
    assert len(labels) == sum(len(query.sources(store, word)) for word in ("otter", "heron"))
    query.plot_vectors(store, ["otter"], path, topics=True)
    assert {", ".join(row["topic_words"][:3]) for row in query.senses(store, "otter")} <= set(texts_in(path))


def test_results_against_the_number_of_mentions(store, tiny_model, write, tmp_path):
    load(store, invented_sentences(60))
    with pytest.raises(db.NotFound, match="query evaluate"):
        query.plot_evaluations(store, "thesaurus", tmp_path / "none.svg")
    grid = {"model": tiny_model(), "words": NOUNS, "strategy": ["random", "pmi"], "n": [1, 4]}
    spaces = distil.run_recipe(store, write("grid.toml", 'encoding = "last"'), name="g", **grid).spaces
    gold = write("gold.txt", "\n".join(f"{a}, {b}" for a, b in zip(NOUNS[::2], NOUNS[1::2], strict=True)))
    scores = query.evaluate(store, "thesaurus", spaces, data=gold)
    expected = {
        row["space"]: row["value"] for row in scores if (row["group"], row["metric"]) == ("synonym", "map")
    }
    plotted = {
        f"g-{row['series']}-n{row['n']}": row["value"] for row in by_mentions(store, "thesaurus", None)
    }
    assert plotted == expected and len(expected) == 4
    assert {space: rows[0]["value"] for space, rows in headline_results(store).items()} == expected
    query.plot_evaluations(store, "thesaurus", path := tmp_path / "results.svg")
    assert {"random", "pmi", "1", "4", "map"} <= set(texts_in(path))
