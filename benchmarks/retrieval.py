"""Measure search on test collections: with expansions, with vectors, by the guide's SQL, and by ts_rank.

Run: python benchmarks/retrieval.py STORE COLLECTION... [--stages rules vectors guide ts_rank]
Each collection gets a corpus and a default space that are named after its folder. Finished ones are kept.
Every gain is over plain BM25.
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
RANKED = """
    SELECT id FROM article, (SELECT {} AS query OFFSET 0) AS parsed
    WHERE words @@ query ORDER BY ts_rank(words, query) DESC, id LIMIT 1000
"""

Results = dict[str, np.ndarray]  # The mean of each metric for each way to search.


def plain_bm25(store: db.Store, searcher: Searcher, folder: Path) -> Results:
    return {"BM25": searcher.measure_rules({}).mean(axis=0)}


def with_rules(store: db.Store, searcher: Searcher, folder: Path) -> Results:
    rows = query.evaluate(store, "retrieval", folder.name, data=folder)
    values = np.array([row["value"] / 100 for row in rows if row["group"] == "all"]).reshape(-1, len(METRICS))
    return dict(zip(["RM3", "weighted expansions", "synonyms file"], values[1:], strict=True))


def with_vectors(store: db.Store, searcher: Searcher, folder: Path) -> Results:
    texts = map(searcher.collection.documents.__getitem__, searcher.ids)
    documents = unit(query.embed(store, texts, space=folder.name))
    queries = unit(query.embed(store, searcher.collection.queries.values(), space=folder.name))
    cosines = (queries @ documents.T).clip(min=0).astype(float)
    plain = np.array([searcher.index.score_query(tokens, {}) for tokens in searcher.queries.values()])
    scaled = [scores / scores.max(axis=1, keepdims=True).clip(min=1e-9) for scores in (cosines, plain)]
    fused = VECTORS_SHARE * scaled[0] + (1 - VECTORS_SHARE) * scaled[1]
    return {
        name: np.mean(list(map(searcher.measure, searcher.queries, scores)), axis=0)
        for name, scores in {"`embed`": cosines, "`embed` and BM25": fused}.items()
    }


def by_the_guide(store: db.Store, searcher: Searcher, folder: Path) -> Results:
    (function,) = re.findall(r"CREATE FUNCTION.*?\n\$\$;", GUIDE.read_text(), re.DOTALL)
    function = function.replace("'articles'", f"'{folder.name}'")
    unexpanded = re.sub(r"wordstill\.expansions\(.*?\)", UNEXPANDED, function)
    return {
        name: in_sql(store, searcher, "SELECT id FROM search_articles(%s) LIMIT 1000", source)
        for name, source in {"the guide, unexpanded": unexpanded, "the guide": function}.items()
    }


def by_ts_rank(store: db.Store, searcher: Searcher, folder: Path) -> Results:
    parsers = {
        "`plainto_tsquery`": "plainto_tsquery('english', %s)",
        "`expand`": f"wordstill.expand(%s, 'english', '{folder.name}')",
    }
    return {name: in_sql(store, searcher, RANKED.format(call)) for name, call in parsers.items()}


def in_sql(store: db.Store, searcher: Searcher, search: str, setup: str = "") -> np.ndarray:
    """Return the mean metrics of a statement that lists ids of the guide's table, best first."""
    connection, measured = store.connection, []
    (indexing,) = re.findall(r"ALTER TABLE article ADD words.*?gin \(words\);", GUIDE.read_text(), re.DOTALL)
    with connection.transaction(force_rollback=True):
        connection.execute("CREATE TABLE article (id integer PRIMARY KEY, title text, body text)")
        rows = enumerate(map(searcher.collection.documents.get, searcher.ids))
        bulk.copy_rows(connection, "article", {"id": "int4", "body": "text"}, rows)
        connection.execute(f"{indexing} {setup} ANALYZE article")
        for id_, text in searcher.collection.queries.items():
            found = column(connection, search, [text])
            scores = np.zeros(len(searcher.ids))
            scores[found] = np.arange(len(found), 0, -1)
            measured.append(searcher.measure(id_, scores))
    return np.asarray(np.mean(measured, axis=0))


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
    """Print each collection's nDCG@10, and the mean relative gain over the first row in each metric."""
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
    stages = {"rules": with_rules, "vectors": with_vectors, "guide": by_the_guide, "ts_rank": by_ts_rank}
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
        results: dict[str, Results] = {}
        for folder in given.collections:
            searcher = Searcher(store.connection, read_collection(folder), "en")
            ways = (
                stage(store, searcher, folder)
                for stage in [plain_bm25, *map(stages.__getitem__, given.stages)]
            )
            results[folder.name] = {name: metrics for way in ways for name, metrics in way.items()}
        report(results)
        time_expanding(store, given.collections[-1].name)


if __name__ == "__main__":
    main()
