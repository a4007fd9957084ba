"""Measure search on test collections: its quality, its patience with slips, and its speed beside a hybrid's.

Run: python benchmarks/retrieval.py STORE [PART...] [--collections FOLDER...] [--shop FOLDER]
Each collection gets a corpus, an index and, for `expansions`, a space, named after its folder. Finished ones
are kept. SHOP is a collection of product titles. `slips` needs Meilisearch: see tests/search_engines.py.
"""

import json
import lzma
import random
import re
import string
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from setting import machine, new_parser, print_table, run_parts, scratch_store, seconds

from wordstill import db, distil, ingest, query
from wordstill.db import bulk
from wordstill.db.connection import column
from wordstill.db.corpora import corpus_named, find_corpus
from wordstill.db.spaces import space_or_none
from wordstill.db.vectors import encode_halfvecs
from wordstill.distil.encoder.defaults import ENGLISH_SEARCH_MODEL
from wordstill.distil.encoder.files import find_model
from wordstill.query.evaluation.judged_queries import Collection, read_collection

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import search_engines  # type: ignore[import-not-found]

SEARCH = "SELECT document_id, snippet FROM wordstill.search(%s, 10, %s)"
# The hybrid that pgvector's own examples give: full-text search and the nearest vectors, by reciprocal ranks.
HYBRID = """
    WITH by_meaning AS (
        SELECT id, row_number() OVER (ORDER BY distance) AS rank
        FROM (SELECT id, embedding <=> %(vector)s::halfvec AS distance
              FROM product ORDER BY 2 LIMIT 40) AS near
    ), by_words AS (
        SELECT id, row_number() OVER (ORDER BY ts_rank_cd(words, query) DESC) AS rank
        FROM product, plainto_tsquery('english', %(text)s) AS query
        WHERE words @@ query ORDER BY rank LIMIT 40
    )
    SELECT id FROM by_meaning FULL JOIN by_words USING (id)
    ORDER BY coalesce(1.0 / (60 + by_meaning.rank), 0) + coalesce(1.0 / (60 + by_words.rank), 0) DESC LIMIT 10
"""
# A spliced title takes the mean of its two halves' vectors, which spares half an hour of encoding.
SPLICED_PASSAGES = """
    WITH known AS (
        SELECT document.user_id, passage.* FROM wordstill.passage JOIN wordstill.document ON id = document_id
        WHERE corpus_id = (SELECT id FROM wordstill.corpus WHERE name = %s))
    INSERT INTO wordstill.passage
    SELECT document_key, one.encoder_id, 1, sentences, document_key,
           l2_normalize(one.embedding + other.embedding)
    FROM wordstill.documents JOIN known AS one ON one.user_id = split_part(documents.document_id, '+', 1)
    JOIN known AS other ON other.user_id = split_part(documents.document_id, '+', 2) WHERE corpus = %s
"""

Search = Callable[[str], list[str]]


def indexed(store: db.Store, folder: Path) -> str:
    if not corpus_named(store.connection, folder.name):
        ingest.ingest_text(store, next(folder.glob("docs.jsonl*")), corpus=folder.name)
    return distil.index(store, folder.name).space


def report_gains(store: db.Store, spaces: dict[Path, str]) -> None:
    """Print each collection's scores, and the mean relative gain over plain BM25."""
    scores: dict[str, dict[str, list[float]]] = {}
    for folder, space in spaces.items():
        for row in query.evaluate(store, "retrieval", space, data=folder, save=False):
            if row["group"] == "all":
                way = row["space"].replace(folder.name, "the space")
                scores.setdefault(row["metric"], {}).setdefault(way, []).append(row["value"])
    for metric, ways in scores.items():
        gains = {way: np.mean(np.divide(own, ways["plain BM25"])) - 1 for way, own in ways.items()}
        rows = [[way, *(f"{one:.1f}" for one in own), f"{gains[way]:+.1%}"] for way, own in ways.items()]
        print_table([metric, *(folder.name for folder in spaces), "mean gain"], rows)


def quality(store: db.Store, collections: list[Path]) -> None:
    report_gains(store, {folder: indexed(store, folder) for folder in collections})


def expansions(store: db.Store, collections: list[Path]) -> None:
    for folder in collections:
        if not space_or_none(store.connection, folder.name):
            ingest.ingest_text(store, next(folder.glob("docs.jsonl*")), corpus=folder.name)
            distil.run(store, distil.Recipe(corpus=folder.name), name=folder.name)
    report_gains(store, {folder: folder.name for folder in collections})


def searcher(store: db.Store, corpus: str) -> Search:
    return lambda text: column(store.connection, SEARCH, [text, corpus])


def ndcg(collection: Collection, search: Search, retype: Callable[[str], str] = str) -> float:
    discounts, scores = 1 / np.log2(np.arange(10) + 2), []
    for id_, text in collection.queries.items():
        grades = collection.relevant[id_]
        gains, best = [grades.get(one, 0) for one in search(retype(text))], sorted(grades.values())[::-1][:10]
        scores.append(discounts[: len(gains)] @ gains / (discounts[: len(best)] @ best))
    return 100 * float(np.mean(scores))


def with_slip(text: str) -> str:
    """Drop, add, change or swap a letter in a word of four or more."""
    rng = random.Random(text)
    if not (words := list(re.finditer("[A-Za-z]{4,}", text))):
        return text
    word, letter = rng.choice(words), rng.choice(string.ascii_lowercase)
    at = rng.randrange(word.start(), word.end() - 1)
    one, two = text[at], text[at + 1]
    return text[:at] + rng.choice([two, letter + one + two, letter + two, two + one]) + text[at + 2 :]


def slips(store: db.Store, shop: Path) -> None:
    indexed(store, shop)
    collection = read_collection(shop)
    ids = list(collection.documents)
    retypings: dict[str, Callable[[str], str]] = {
        "as typed": str,
        "one slip": with_slip,
        "last two letters cut": lambda text: text.rstrip()[:-2],
        "the same, from words of five or more": lambda text: re.sub(
            r"(?<=[A-Za-z]{3})[A-Za-z]{2}$", "", text
        ),
    }
    with tempfile.TemporaryDirectory() as folder, search_engines.running_meilisearch(Path(folder)) as engine:
        engine.load(collection.documents.values(), {})
        searches = {
            "`wordstill.search`": searcher(store, shop.name),
            "Meilisearch": lambda text: [ids[place] for place in engine.best(text, 10)],
        }
        rows = []
        for name, search in searches.items():
            scores = [ndcg(collection, search, retype) for retype in retypings.values()]
            rows.append([name, *(f"{score:.1f} ({score / scores[0]:.0%})" for score in scores)])
    print_table(["nDCG@10", *retypings], rows)


def load_peer() -> Any:
    """Return sentence-transformers' model, in the precision that is fastest here."""
    import torch
    from sentence_transformers import SentenceTransformer

    from wordstill.distil.encoder.hardware import choose_precision

    dtype = choose_precision("auto", torch.device("cpu"))
    return SentenceTransformer(str(find_model(ENGLISH_SEARCH_MODEL).folder), model_kwargs={"dtype": dtype})


def fill_products(store: db.Store, titles: dict[str, str], vectors: Any) -> None:
    store.connection.execute("CREATE TABLE product (id text, title text, embedding halfvec(384))")
    rows = zip(titles, titles.values(), encode_halfvecs(vectors), strict=True)
    bulk.copy_rows(store.connection, "public.product", None, rows)


def index_products(store: db.Store) -> None:
    store.connection.execute(
        "SET maintenance_work_mem = '1GB'; ALTER TABLE product ALTER embedding SET STORAGE MAIN, "
        "ADD words tsvector GENERATED ALWAYS AS (to_tsvector('english', title)) STORED;"
        "CREATE INDEX ON product USING gin (words);"
        "CREATE INDEX ON product USING hnsw (embedding halfvec_cosine_ops); ANALYZE product"
    )


def time_in_turns(searches: dict[str, Search], texts: list[str]) -> dict[str, Any]:
    """Return each search's median and 95th percentile in milliseconds, after a round to warm up."""
    times: dict[str, list[float]] = {name: [] for name in searches}
    for start in [*range(0, len(texts), 100)] * 2:
        for name, search in searches.items():
            times[name] += [seconds(partial(search, text)) for text in texts[start : start + 100]]
    return {name: 1000 * np.percentile(own[len(texts) :], [50, 95]) for name, own in times.items()}


def report_times(times: dict[str, Any], label: str) -> None:
    first = next(iter(times.values()))
    cells = {name: zip(own, own / first, strict=True) for name, own in times.items()}
    rows = [[name, *(f"{ms:.1f} ms ({ratio:.2f}×)" for ms, ratio in own)] for name, own in cells.items()]
    print_table([label, "median", "95th percentile"], rows)


def latency(store: db.Store, shop: Path) -> None:
    indexed(store, shop)
    collection, model = read_collection(shop), load_peer()
    store.connection.execute("DROP TABLE IF EXISTS product")
    store.connection.execute(
        "CREATE TABLE product AS SELECT user_id AS id, title, embedding::halfvec(384) FROM wordstill.passage "
        "JOIN wordstill.document ON id = document_id WHERE corpus_id = %s",
        [find_corpus(store.connection, shop.name).id],
    )
    index_products(store)

    def hybrid(text: str) -> list[str]:
        return column(store.connection, HYBRID, {"text": text, "vector": str(model.encode(text).tolist())})

    searches = {"the hybrid": hybrid, "`wordstill.search`": searcher(store, shop.name)}
    report_times(time_in_turns(searches, list(collection.queries.values())), machine())
    print({name: round(ndcg(collection, search), 1) for name, search in searches.items()})


def tenfold(store: db.Store, shop: Path) -> None:
    """Time searches among the shop's titles, and among those with nine times as many that splice two."""
    indexed(store, shop)
    collection, large, rng = read_collection(shop), f"{shop.name} tenfold", random.Random(0)
    if not corpus_named(store.connection, large):
        words = {id_: title.split() for id_, title in collection.documents.items()}
        ids, records = list(words), []
        for turn in range(10):
            for one, other in zip(ids, rng.sample(ids, len(ids)) if turn else ids, strict=True):
                title = " ".join(words[one][: len(words[one]) // 2] + words[other][len(words[other]) // 2 :])
                records.append(json.dumps({"id": f"{one}+{other}+{turn}", "title": title, "text": ""}))
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "titles.jsonl")).write_text("\n".join(records))
            ingest.ingest_text(store, path, corpus=large)
        store.connection.execute(SPLICED_PASSAGES, [shop.name, large])
    distil.index(store, large)
    listed = (
        "SELECT word FROM wordstill.words WHERE corpus = %s AND word ~ '^[a-z]+$' ORDER BY frequency DESC"
    )
    common = column(store.connection, f"{listed} LIMIT 30", [shop.name])
    searches = {name: searcher(store, name) for name in (shop.name, large)}
    report_times(time_in_turns(searches, list(collection.queries.values())), "real searches")
    texts = [" ".join(rng.sample(common, rng.randint(1, 3))) for _ in range(300)]
    report_times(time_in_turns(searches, texts), "one to three of the 30 commonest words")


def indexing(shop: Path) -> None:
    """Time a first index beside sentence-transformers, and an update. Loading a model is not counted."""
    from wordstill.distil.encoder.setup import Setup

    with lzma.open(shop / "docs.jsonl.xz", "rt") as file:
        titles = {record["id"]: record["title"] for record in map(json.loads, file)}
    model, load, loading = load_peer(), Setup.load, []

    def timed_load(setup: Setup, threads: int) -> Any:
        loaded: list[Any] = []
        loading.append(seconds(lambda: loaded.append(load(setup, threads))))
        return loaded[0]

    Setup.load = timed_load  # type: ignore[method-assign, assignment]
    with scratch_store() as folder, db.open_store(folder) as store:
        encoding = seconds(lambda: fill_products(store, titles, model.encode(list(titles.values()))))
        peer = encoding + seconds(partial(index_products, store))
        read = partial(ingest.ingest_sql, store, "SELECT id, title, '' AS text FROM product", sync=True)
        build = partial(distil.index, store)
        first = seconds(read), seconds(build) - loading.pop()
        store.connection.execute(
            "UPDATE product SET title = title || ' Zorblatt' WHERE id IN (SELECT id FROM product LIMIT 10)"
        )
        second = seconds(read), seconds(build) - loading.pop()
    print_table(
        [machine(), "seconds", "ratio"],
        [
            ["sentence-transformers and COPY", f"{encoding:.0f}", ""],
            ["with its HNSW and GIN indexes", f"{peer:.0f}", "1"],
            ["`distil index`", f"{first[1]:.0f}", f"{first[1] / peer:.2f}"],
            ["`ingest sql` and `distil index`", f"{first[0]:.1f} + {first[1]:.1f}", "1"],
            [
                "again, after 10 rows change",
                f"{second[0]:.1f} + {second[1]:.1f}",
                f"{sum(second) / sum(first):.3f}",
            ],
        ],
    )


if __name__ == "__main__":
    parser = new_parser(__doc__, "store")
    parser.add_argument("--collections", type=Path, nargs="+")
    parser.add_argument("--shop", type=Path)
    run_parts(parser, quality, slips, latency, tenfold, indexing, expansions)
