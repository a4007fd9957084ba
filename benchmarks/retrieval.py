"""Measure search on test collections: with expansions, with vectors, and by the guide's SQL.

Run: python benchmarks/retrieval.py STORE COLLECTION... [--stages rules vectors guide]
Each collection gets a corpus and a default space that are named after its folder. Finished ones are kept.
"""

import argparse
import re
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from setting import machine, print_table, seconds

from wordstill import db, distil, ingest, query
from wordstill.db import bulk
from wordstill.db.connection import column
from wordstill.db.spaces import space_or_none, words_in
from wordstill.db.vectors import unit
from wordstill.query.evaluation.judged_queries import read_collection
from wordstill.query.evaluation.retrieval import METRICS, Searcher

GUIDE = Path(__file__).parents[1] / "docs/guides/search.md"
VECTORS_SHARE = 0.5  # Of a fused score. Each part is scaled by its best score for the query.
UNEXPANDED = "(SELECT '' AS term, '' AS expansion, 1::real AS weight WHERE false) AS nothing"

Results = dict[str, np.ndarray]  # The mean of each metric for each way to search. The first is the baseline.


def with_rules(store: db.Store, folder: Path) -> Results:
    rows = query.evaluate(store, "retrieval", folder.name, data=folder)
    values = np.array([row["value"] / 100 for row in rows if row["group"] == "all"]).reshape(-1, len(METRICS))
    return dict(zip(["BM25", "RM3", "weighted expansions", "synonyms file"], values, strict=True))


def with_vectors(store: db.Store, folder: Path) -> Results:
    searcher = Searcher(store.connection, collection := read_collection(folder), "en")
    width = query.spaces(store, folder.name)[0]["dimensions"]

    def embedded(texts: list[str]) -> np.ndarray:
        vectors = [query.embed(store, text, space=folder.name) or [0] * width for text in texts]
        return unit(np.array(vectors, np.float32))

    documents = embedded([collection.documents[id_] for id_ in searcher.ids])
    cosines = (embedded(list(collection.queries.values())) @ documents.T).clip(min=0).astype(float)
    plain = np.array([searcher.index.score_query(tokens, {}) for tokens in searcher.queries.values()])
    scaled = [scores / scores.max(axis=1, keepdims=True).clip(min=1e-9) for scores in (cosines, plain)]
    fused = VECTORS_SHARE * scaled[0] + (1 - VECTORS_SHARE) * scaled[1]
    return {
        name: np.mean(list(map(searcher.measure, searcher.queries, scores)), axis=0)
        for name, scores in {"BM25": plain, "`embed`": cosines, "`embed` and BM25": fused}.items()
    }


def by_the_guide(store: db.Store, folder: Path) -> Results:
    connection, guide = store.connection, GUIDE.read_text().replace("'articles'", f"'{folder.name}'")
    searcher = Searcher(connection, collection := read_collection(folder), "en")
    (indexing,) = re.findall(r"ALTER TABLE article ADD words.*?gin \(words\);", guide, re.DOTALL)
    (function,) = re.findall(r"CREATE FUNCTION.*?\n\$\$;", guide, re.DOTALL)
    unexpanded = re.sub(r"wordstill\.expansions\(.*?\)", UNEXPANDED, function)
    results = {}
    for name, source in {"the guide, unexpanded": unexpanded, "the guide": function}.items():
        with connection.transaction(force_rollback=True):
            connection.execute("CREATE TABLE article (id integer PRIMARY KEY, title text, body text)")
            rows = enumerate(map(collection.documents.get, searcher.ids))
            bulk.copy_rows(connection, "article", {"id": "int4", "body": "text"}, rows)
            connection.execute(f"{indexing} {source} ANALYZE article")
            measured = []
            for id_, text in collection.queries.items():
                found = column(connection, "SELECT id FROM search_articles(%s) LIMIT 1000", [text])
                scores = np.zeros(len(searcher.ids))
                scores[found] = np.arange(len(found), 0, -1)
                measured.append(searcher.measure(id_, scores))
        results[name] = np.mean(measured, axis=0)
    return results


def time_expanding(store: db.Store, space: str) -> None:
    """Time five-word queries of frequent words beside stored look-ups, in turns and with the round trip."""
    words = [word for word in words_in(store.connection, space, 2000) if word.isalpha()]
    calls = {
        "SELECT * FROM wordstill.neighbours(%s, 10, %s)": 1,
        "SELECT wordstill.expand(%s, 'english', %s)": 5,
    }
    times: dict[str, list[float]] = {call: [] for call in calls}
    for drawn in np.random.default_rng(0).choice(words, (500, 5)):
        for call, count in calls.items():
            ask = partial(column, store.connection, call, [" ".join(drawn[:count]), space])
            times[call].append(1000 * seconds(ask))
    look_up, expanding = map(statistics.median, times.values())
    print(f"{space}: expand {expanding:.2f} ms, neighbours {look_up:.2f} ms, {expanding / look_up:.1f}×\n")


def report(results: dict[str, Results]) -> None:
    """Print each collection's nDCG@10, and the mean relative gain in each metric."""
    values = np.array([list(own.values()) for own in results.values()])
    gains = values / values[:, :1] - 1
    print_table(
        ["", *results, *METRICS],
        [
            [
                name,
                *(
                    f"{100 * own[way, 0]:.1f} ({gain[way, 0]:+.1%})"
                    for own, gain in zip(values, gains, strict=True)
                ),
                *(f"{gain:+.1%}" for gain in gains[:, way].mean(axis=0)),
            ]
            for way, name in enumerate(next(iter(results.values())))
        ],
    )
    print(flush=True)


def main() -> None:
    stages = {"rules": with_rules, "vectors": with_vectors, "guide": by_the_guide}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--stages", nargs="*", choices=stages, default=list(stages))
    given = parser.parse_args()
    with db.open_store(given.store) as store:
        for folder in given.collections:
            if not space_or_none(store.connection, folder.name):
                ingest.ingest_text(store, next(folder.glob("docs.jsonl*")), corpus=folder.name)
                distil.run(store, distil.Recipe(corpus=folder.name), name=folder.name)
        print(machine(), end="\n\n")
        for stage in given.stages:
            report({folder.name: stages[stage](store, folder) for folder in given.collections})
        time_expanding(store, given.collections[-1].name)


if __name__ == "__main__":
    main()
