"""Load a space's exports into real search engines, and count the rules that work or score searches.

Run: python benchmarks/engines.py STORE [--space NAME] [--collection FOLDER] [--opensearch URL]
With a collection, STORE is that of retrieval.py. tests/search_engines.py says how to get Lucene and
Meilisearch. OpenSearch is a server that you have started for this, in which `wordstill-check` is replaced.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

import httpx
import pytrec_eval
from setting import print_table

from wordstill import db, query
from wordstill.db.spaces import find_space
from wordstill.ingest.text.engine_tokens import engine_tokens, find_stems
from wordstill.query.evaluation.judged_queries import Collection, read_collection
from wordstill.query.exports.synonyms import weighted_rules

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import search_engines as real  # type: ignore[import-not-found]

INDEX = "wordstill-check"
MEASURES = ["ndcg_cut_10", "map", "recall_100"]
SET_UPS = [
    ("synonyms", "Solr's text_general", real.SOLR_GENERAL),
    ("synonyms", "Solr's text_en", real.SOLR_ENGLISH),
    ("synonyms", "Elasticsearch's parsing", real.ELASTIC),
    ("elasticsearch", "Elasticsearch's parsing", real.ELASTIC),
    ("elasticsearch", "the same, after a stop filter", real.ELASTIC_STOPS_FIRST),
    ("solr-weighted", "Solr, with delimitedBoost", real.SOLR_WEIGHTED),
]

Run = dict[str, dict[str, float]]  # The score of each document that each query found.


def exported(store: db.Store, space: str | None, form: str) -> str:
    """Return the text of an export. Elasticsearch's rules are given a line each."""
    with tempfile.TemporaryDirectory() as folder:
        files = query.export(store, Path(folder, "rules"), space=space, form=form).files
        texts = [file.read_text() for file in files]
    if form == "elasticsearch":
        texts = [rule["synonyms"] + "\n" for text in texts for rule in json.loads(text)["synonyms_set"]]
    return "".join(texts)


def working_in_lucene(lucene: Any, rules: dict[str, list[str]], text: str, filters: str) -> list[str]:
    """List the terms that find themselves and all their synonyms, and score one otherwise than before."""
    documents = sorted({*rules, *chain(*rules.values())})
    lucene.load(documents, "none => none\n", filters)
    before = {word: lucene.search(word) for word in rules}
    lucene.load(documents, text, filters)
    working = []
    for word, others in rules.items():
        after = lucene.search(word)
        if after.keys() >= {word, *others} and any(after[one] != before[word].get(one) for one in others):
            working.append(word)
    return working


def count_working(store: db.Store, space: str | None, lucene: Any, folder: Path) -> None:
    """Print how many terms' rules work, in an index that has each term as a document."""
    rows = []
    for form, name, filters in SET_UPS:
        rules = (
            weighted_rules(find_space(store.connection, space))
            if form == "solr-weighted"
            else query.synonyms(store, space=space, form=form)
        )
        working = working_in_lucene(lucene, rules, exported(store, space, form), filters)
        rows.append([form, name, len(rules), len(working), ", ".join(sorted(rules.keys() - working)[:8])])
    listed = json.loads(exported(store, space, "meilisearch"))
    with real.running_meilisearch(folder) as meilisearch:
        meilisearch.load(sorted({*listed, *chain(*listed.values())}), listed)
        failing = [word for word in listed if not meilisearch.search(word) >= {word, *listed[word]}]
    count = len(listed) - len(failing)
    rows.append(["meilisearch", "Meilisearch", len(listed), count, ", ".join(failing[:8])])
    print_table(["file", "engine", "terms", "work", "some that do not"], rows)


def in_lucene(lucene: Any, collection: Collection, rules: str, stop_words: list[str]) -> Run:
    """Search with the stop words of `query evaluate`, which are Snowball's."""
    (lucene.folder / "stop.txt").write_text("\n".join(stop_words))
    lines = {id_: " ".join(text.split()) for id_, text in collection.documents.items()}
    lucene.load(lines, rules, real.SOLR_WEIGHTED.replace("stop", "listedStop"))
    return {id_: lucene.search(" ".join(text.split())) for id_, text in collection.queries.items()}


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


def measured(collection: Collection, run: Run) -> list[str]:
    grades = {
        id_: {one: int(grade) for one, grade in own.items()} for id_, own in collection.relevant.items()
    }
    found = pytrec_eval.RelevanceEvaluator(grades, {"ndcg_cut.10", "map", "recall.100"}).evaluate(run)
    return [
        f"{100 * sum(own[name] for own in found.values()) / len(collection.queries):.2f}" for name in MEASURES
    ]


def compare_scores(store: db.Store, lucene: Any, path: Path, address: str | None) -> None:
    """Print the scores of `query evaluate retrieval` beside those of the engines."""
    space, collection = path.name, read_collection(path)
    texts = [*collection.documents.values(), *collection.queries.values()]
    tokens = {token for text in texts for token in engine_tokens(text)}
    stop_words = sorted(tokens - find_stems(store.connection, "en", tokens).keys())
    own = defaultdict(list)
    for row in query.evaluate(store, "retrieval", space, data=path, save=False):
        if row["group"] == "all":
            own[row["space"]].append(f"{row['value']:.2f}")
    rows = []
    for form, name in {"solr-weighted": space, "synonyms": f"{space}, synonyms file"}.items():
        run = in_lucene(lucene, collection, exported(store, space, form), stop_words)
        rows += [[form, "query evaluate", *own[name]], [form, "Lucene", *measured(collection, run)]]
    if address:
        with httpx.Client(base_url=address, timeout=120) as client:
            run = opensearch(client, collection, exported(store, space, "synonyms").splitlines(), stop_words)
        rows.append(["synonyms", "OpenSearch", *measured(collection, run)])
    print_table(["file", "scored by", *MEASURES], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--space")
    parser.add_argument("--collection", type=Path)
    parser.add_argument("--opensearch")
    given = parser.parse_args()
    with (
        db.open_store(given.store) as store,
        tempfile.TemporaryDirectory() as scratch,
        real.running_lucene(Path(scratch)) as lucene,
    ):
        if given.collection:
            compare_scores(store, lucene, given.collection, given.opensearch)
        else:
            count_working(store, given.space, lucene, Path(scratch))


if __name__ == "__main__":
    main()
