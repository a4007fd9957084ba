"""Load a space's exports into real search engines, and score searches through them with trec_eval.

Run: python benchmarks/engines.py STORE COLLECTION [--opensearch URL] [--meilisearch URL]
STORE is that of retrieval.py. Lucene needs Debian's liblucene8-java and a JDK. The other two are servers that
you have started for this, in which the index `wordstill-check` is replaced.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import httpx
import numpy as np
import pytrec_eval
from setting import print_table

from wordstill import db, query
from wordstill.ingest.text.engine_tokens import engine_tokens
from wordstill.ingest.text.stems import find_stems
from wordstill.query.evaluation.judged_queries import Collection, read_collection

JARS, INDEX = Path("/usr/share/java"), "wordstill-check"
MEASURES = ["ndcg_cut_10", "map", "recall_100"]

Run = dict[str, dict[str, float]]  # The score of each document that each query found.


def lucene(collection: Collection, folder: Path, stop_words: list[str]) -> Run:
    for name, texts in {"documents": collection.documents, "queries": collection.queries}.items():
        lines = (f"{id_}\t{' '.join(text.split())}\n" for id_, text in texts.items())
        (folder / f"{name}.tsv").write_text("".join(lines))
    (folder / "stop.txt").write_text("\n".join(stop_words))
    jars = [*JARS.glob("lucene-core-8*.jar"), *JARS.glob("lucene-analyzers-common-8*.jar")]
    command = ["java", "-cp", ":".join(map(str, jars)), Path(__file__).with_name("LuceneSearch.java"), folder]
    run: Run = defaultdict(dict)
    for line in subprocess.check_output(list(map(str, command)), text=True).splitlines():
        id_, document, score = line.split("\t")
        run[id_][document] = float(score)
    return run


def opensearch(client: httpx.Client, collection: Collection, rules: list[str], stop_words: list[str]) -> Run:
    filters = {
        "rules": {"type": "synonym_graph", "synonyms": rules},
        "stops": {"type": "stop", "stopwords": stop_words},
        "stems": {"type": "snowball", "language": "English"},
    }
    analysers = {
        "plain": {"tokenizer": "standard", "filter": ["lowercase", "stops", "stems"]},
        "expanding": {"tokenizer": "standard", "filter": ["lowercase", "rules", "stops", "stems"]},
    }
    field = {"type": "text", "analyzer": "plain", "search_analyzer": "expanding"}
    settings = {"analysis": {"filter": filters, "analyzer": analysers}}
    client.delete(f"/{INDEX}")
    body = {"settings": settings, "mappings": {"properties": {"text": field}}}
    client.put(f"/{INDEX}", json=body).raise_for_status()
    records = ([{"index": {"_id": id_}}, {"text": text}] for id_, text in collection.documents.items())
    lines = "".join(json.dumps(line) + "\n" for record in records for line in record)
    headers = {"content-type": "application/x-ndjson"}
    client.post(f"/{INDEX}/_bulk?refresh=true", content=lines, headers=headers).raise_for_status()
    run: Run = {}
    for id_, text in collection.queries.items():
        match = {"text": {"query": text, "auto_generate_synonyms_phrase_query": False}}
        found = client.post(
            f"/{INDEX}/_search", json={"query": {"match": match}, "size": 1000, "_source": False}
        )
        run[id_] = {hit["_id"]: hit["_score"] for hit in found.raise_for_status().json()["hits"]["hits"]}
    return run


def meilisearch(client: httpx.Client, collection: Collection, file: Path) -> str:
    """Say for how many rules a search for the word finds more documents once the file is loaded."""

    def finish(response: httpx.Response) -> None:
        task = f"/tasks/{response.raise_for_status().json()['taskUid']}"
        while (status := client.get(task).json()["status"]) in ("enqueued", "processing"):
            time.sleep(0.2)
        assert status == "succeeded", client.get(task).json()

    def hits() -> Iterator[int]:
        for word in rules:
            asked = {"q": word + " ", "hitsPerPage": 0, "matchingStrategy": "all"}
            yield client.post(f"/indexes/{INDEX}/search", json=asked).raise_for_status().json()["totalHits"]

    rules = json.loads(file.read_text())
    client.delete(f"/indexes/{INDEX}")
    documents = [{"id": number, "text": text} for number, text in enumerate(collection.documents.values())]
    finish(client.post(f"/indexes/{INDEX}/documents", json=documents))
    before = np.array(list(hits()))
    finish(client.put(f"/indexes/{INDEX}/settings/synonyms", json=rules))
    gains = (np.array(list(hits())) > before).sum()
    return f"Meilisearch finds more documents for {gains} of {len(rules)} rules."


def measured(collection: Collection, run: Run) -> list[str]:
    grades = {
        id_: {one: int(grade) for one, grade in own.items()} for id_, own in collection.relevant.items()
    }
    found = pytrec_eval.RelevanceEvaluator(grades, {"ndcg_cut.10", "map", "recall.100"}).evaluate(run)
    return [
        f"{100 * sum(own[name] for own in found.values()) / len(collection.queries):.2f}" for name in MEASURES
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--opensearch")
    parser.add_argument("--meilisearch")
    given = parser.parse_args()
    space, collection = given.collection.name, read_collection(given.collection)
    with db.open_store(given.store) as store, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        query.export(store, folder / "weighted.txt", space=space, form="solr-weighted")
        query.export(store, folder / "meilisearch.json", space=space, form="meilisearch")
        parts = query.export(store, folder / "set.json", space=space, form="elasticsearch").files
        texts = [*collection.documents.values(), *collection.queries.values()]
        tokens = {token for text in texts for token in engine_tokens(text)}
        stop_words = sorted(tokens - find_stems(store.connection, "en", tokens).keys())
        own = defaultdict(list)
        for row in query.evaluate(store, "retrieval", space, data=given.collection, save=False):
            if row["group"] == "all":
                own[row["space"]].append(f"{row['value']:.2f}")
        rows = [
            ["weighted, by `query evaluate`", *own[space]],
            ["weighted, by Lucene", *measured(collection, lucene(collection, folder, stop_words))],
            ["plain, by `query evaluate`", *own[f"{space}, synonyms file"]],
        ]
        if given.opensearch:
            rules = [
                rule["synonyms"] for part in parts for rule in json.loads(part.read_text())["synonyms_set"]
            ]
            with httpx.Client(base_url=given.opensearch, timeout=120) as client:
                run = opensearch(client, collection, rules, stop_words)
            rows.append(["plain, by OpenSearch", *measured(collection, run)])
        print_table(["", *MEASURES], rows)
        if given.meilisearch:
            with httpx.Client(base_url=given.meilisearch, timeout=120) as client:
                print(meilisearch(client, collection, folder / "meilisearch.json"))


if __name__ == "__main__":
    main()
