"""Rerun the comparisons of Ferret (2022) and Wang (2023), at a smaller scale.

Run: python benchmarks/papers.py STORE BENCHMARKS [PART...] [--generics FILE] [--precision int8]
STORE holds Wikipedia's articles as the corpus `wiki`, and BENCHMARKS is a folder for `query evaluate --data`.
Each part loads whatever else it needs. WordNet's glosses stand in for Wiktionary, so none of Wang's spaces is
scored against WordNet. Finished spaces are kept, so a rerun goes on.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nouns
from peers import LARGE
from setting import WORDNET, figure, new_parser, print_table, run_parts

from wordstill import db, distil, ingest, query
from wordstill.db.connection import Row

NOUNS, POOL = 2_000, 40
STRATEGIES = ["random", "intro", "home", "start", "enum", "pmi", "generic", "def+home"]
MENTIONS_COMBINED = 5  # A quarter of the thesis's, for these thousands of words.


def build(store: db.Store, recipe: str, name: str, words: list[str], **changes: Any) -> distil.RunReport:
    return distil.run_recipe(store, recipe, name=name, corpus=nouns.CORPUS, words=words, **changes)


def evaluate(store: db.Store, task: str, spaces: Sequence[str], data: Path, **settings: Any) -> list[Row]:
    rows = query.evaluate(store, task, spaces, data=data, **settings)
    print(f"{rows[0]['dataset']}: {rows[0]['items']:,} items, coverage {rows[0]['coverage']:.0%}.\n")
    return rows


def print_scores(rows: Sequence[Row], metric: str, spaces: Mapping[str, str]) -> None:
    """Print a figure for each space, by its title, with p against the first."""
    table = [[title, figure(rows, "p", space=one, metric=metric)] for title, one in spaces.items()]
    print_table(["", metric], table)


def ferret(
    store: db.Store, benchmarks: Path, name: str, recipe: str = "ferret", **changes: Any
) -> distil.RunReport:
    """Build one of his recipes for random nouns with their synonyms. A plain sample would leave few any."""
    known = set(nouns.vocabulary(store, benchmarks))
    chosen = (
        noun for word in nouns.by_hash(known) for noun in [word, *sorted(nouns.synonyms()[word] & known)]
    )
    return build(store, recipe, name, list(dict.fromkeys(chosen))[:NOUNS], params={"pool": POOL}, **changes)


def print_synonym_map(store: db.Store, spaces: Mapping[str, str]) -> None:
    found = query.evaluate(store, "thesaurus", list(spaces.values()), data=WORDNET)
    rows = [row for row in found if row["group"] == "synonym"]
    print(f"{rows[0]['items']:,} nouns have a synonym.\n")
    print_scores(rows, "map", spaces)


def layers(store: db.Store, benchmarks: Path) -> None:
    grid = ferret(store, benchmarks, "f", "ferret-layers").spaces
    alone = ferret(store, benchmarks, "f-iso", "ferret-layers", encoding="iso:0").space
    spaces = {space.removeprefix("f-"): space for space in sorted(grid, key=lambda name: name != "f-layer5")}
    print_synonym_map(store, spaces | {"the word alone, layer 0": alone})


def tokens(store: db.Store, benchmarks: Path) -> None:
    spaces = {"random": ferret(store, benchmarks, "f").space}
    for strategy in ("closest", "farthest", "uniform"):
        spaces[strategy] = ferret(store, benchmarks, f"f-{strategy}", strategy=strategy).space
    whole = ferret(store, benchmarks, "f-pool", "ferret-layers", encoding="layer:5", n=POOL).space
    print_synonym_map(store, spaces | {"the whole pool's mean": whole})


def pooling(store: db.Store, benchmarks: Path) -> None:
    ferret(store, benchmarks, "f")
    ferret(store, benchmarks, "f-pc1", "ferret-layers", encoding="layer:5", pooling="pc1")
    spaces = {"mean": "f.tokens", "first principal direction": "f-pc1", "paragram, agg+gen-agg": "f"}
    for method, scheme in [("paragram", "gen+agg"), ("paragram", "agg+gen-all"), ("retrofit", "agg+gen-agg")]:
        spaces[f"{method}, {scheme}"] = name = f"f-{method}-{scheme}"
        distil.refine(store, "f.tokens", method, scheme=scheme, name=name, thesaurus=False)
    print_synonym_map(store, spaces)


def fusion(store: db.Store, benchmarks: Path) -> None:
    ferret(store, benchmarks, "f")
    words = nouns.vocabulary(store, benchmarks)
    distil.baseline(store, "fasttext", name="fasttext", corpus=nouns.CORPUS, words=words, **LARGE["fasttext"])
    static = distil.refine(store, "fasttext", "restrict", words_of="f", name="f-fasttext").space
    fused = {rule: distil.fuse(store, ["f", static], rule).space for rule in ("borda", "rrf", "combsum")}
    print_synonym_map(store, {"PARAGRAM": "f", "fastText": static} | fused)


def strategies(store: db.Store, benchmarks: Path, generics: Path, precision: str) -> None:
    """Rerun Wang's table 4.1 on McRae, with the authors' default batch and rate."""
    ingest.ingest_definitions(store, WORDNET)
    ingest.ingest_generics(store, generics, language="en")
    sizes, columns, words = [1, 5, 20], [], query.benchmark_words("classification", data=benchmarks)
    build(store, "wang-strategies", "w4", words, strategy=STRATEGIES, n=sizes, precision=precision)
    for n in sizes:
        spaces = [f"w4-{strategy}-n{n}" for strategy in STRATEGIES]
        rows = evaluate(store, "classification", spaces, benchmarks, grid=False)
        columns.append([figure(rows, "p", space=space, metric="f1") for space in spaces])
    print_table(["strategy", *(f"n = {n}" for n in sizes)], list(zip(STRATEGIES, *columns, strict=True)))


def encodings(store: db.Store, benchmarks: Path, precision: str) -> None:
    """Rerun Wang's table 3.1 on McRae: 50 random mentions, against 15 for each topic."""
    ingest.ingest_topics(store, corpus=nouns.CORPUS, tfidf=True, passes=1)
    words = query.benchmark_words("classification", data=benchmarks)
    grid = build(store, "wang-encodings", "w3", words, n=50, precision=precision).spaces
    build(store, "wang-topics", "w3t", words, n=15, encoding=["last", "avg", "mask"], precision=precision)
    by_layer = [space for space in grid if "-layer" in space]
    plain = ["w3-mask", "w3-input", "w3-avg", by_layer[-1]]
    topical = [f"w3t.topics-{kind}" for kind in (by_layer[-1].removeprefix("w3-"), "avg", "mask")]
    spaces = [*plain, *topical, "w3t-mask"]
    rows = evaluate(store, "classification", spaces, benchmarks, mix=by_layer, topic_weights=True)
    print_scores(rows, "f1", {row["space"]: row["space"] for row in rows})


def combinations(store: db.Store, benchmarks: Path, precision: str) -> None:
    """Rerun Wang's tables 5.1 and 5.3, on the similarity sets and on Almuhareb and Poesio's categories."""
    ingest.ingest_definitions(store, WORDNET)
    words = query.benchmark_words("similarity", data=benchmarks)
    words += query.benchmark_words("categorisation", data=benchmarks, datasets=["ap"])
    spaces = build(store, "wang-combinations", "w5", words, n=MENTIONS_COMBINED, precision=precision).spaces
    pairs = evaluate(store, "similarity", spaces, benchmarks)
    categories = evaluate(store, "categorisation", spaces, benchmarks, datasets=["ap"])
    datasets = list(dict.fromkeys(row["dataset"] for row in pairs))
    print_table(
        ["vectors", *datasets, "ap"],
        [
            [
                space,
                *(figure(pairs, "p", space=space, metric="spearman", dataset=name) for name in datasets),
                figure(categories, "p", space=space, metric="f1"),
            ]
            for space in spaces
        ],
    )


def substitution(store: db.Store, benchmarks: Path, precision: str) -> None:
    """Rerun Wang's table 5.4, on the questions of SemEval-2007."""
    ingest.ingest_definitions(store, WORDNET)
    words = query.benchmark_words("substitution", data=benchmarks, datasets=["lst"])
    build(store, "wang-combinations", "sub", words, n=MENTIONS_COMBINED, precision=precision)
    spaces = {"BERT, masked": "sub.taxonomy", "Sentence-BERT": "sub.topic", "`concat`": "sub.concat"}
    rows = evaluate(store, "substitution", list(spaces.values()), benchmarks, datasets=["lst"])
    print_scores(rows, "mrr", spaces)


def ontology(store: db.Store, benchmarks: Path, precision: str) -> None:
    """Rerun Wang's table 4.2 on Wine."""
    ingest.ingest_definitions(store, WORDNET)
    chosen = ["random", "home", "pmi", "def+home"]
    words = query.benchmark_words("ontology", data=benchmarks, datasets=["wine"])
    spaces = build(store, "wang-strategies", "wine", words, strategy=chosen, n=20, precision=precision).spaces
    rows = evaluate(store, "ontology", spaces, benchmarks, datasets=["wine"])
    print_scores(rows, "f1", dict(zip(chosen, spaces, strict=True)))


if __name__ == "__main__":
    parser = new_parser(__doc__, "store", "benchmarks")
    parser.add_argument("--generics", type=Path, help="a file of GenericsKB")
    parser.add_argument("--precision", default="auto", help="the encoder's, in Wang's parts")
    run_parts(
        parser, layers, tokens, pooling, fusion, strategies, encodings, combinations, substitution, ontology
    )
