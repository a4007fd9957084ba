"""Rerun the central comparisons of Wang (2023), at a smaller scale.

Run: python benchmarks/wang.py STORE BENCHMARKS GENERICS [TABLE...]
STORE is that of benchmarks/quality.py, and GENERICS a file of GenericsKB. WordNet's glosses stand in for
Wiktionary, so no space is scored against WordNet here. The tables are strategies, ontology, encodings,
combinations and substitution. Finished spaces are kept, so a rerun goes on.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from quality_data import WORDNET
from setting import print_table

from wordstill import db, distil, ingest, query
from wordstill.db.connection import Row

TABLES = ["strategies", "ontology", "encodings", "combinations", "substitution"]
STRATEGIES = ["random", "intro", "home", "start", "enum", "pmi", "generic", "def+home"]
MENTIONS_COMBINED = 5  # A quarter of the thesis's, for these thousands of words.


class Wang:
    def __init__(self, store: db.Store, given: argparse.Namespace) -> None:
        self.store, self.given = store, given
        ingest.ingest_definitions(store, WORDNET)
        ingest.ingest_generics(store, given.generics, language="en")

    def strategies(self) -> None:
        """Table 4.1 on McRae, with the authors' default batch and rate."""
        sizes, columns = [1, 5, 20], []
        self._run("wang-strategies", "w4", self._words("classification"), strategy=STRATEGIES, n=sizes)
        for n in sizes:
            spaces = [f"w4-{strategy}-n{n}" for strategy in STRATEGIES]
            columns.append(_figures(self._evaluate("classification", spaces, grid=False), spaces, "f1"))
        print_table(["strategy", *(f"n = {n}" for n in sizes)], list(zip(STRATEGIES, *columns, strict=True)))

    def ontology(self) -> None:
        """Table 4.2 on Wine."""
        strategies = ["random", "home", "pmi", "def+home"]
        spaces = self._run(
            "wang-strategies", "wine", self._words("ontology", "wine"), strategy=strategies, n=20
        )
        figures = _figures(self._evaluate("ontology", spaces, datasets=["wine"]), spaces, "f1")
        print_table(["strategy", "F1"], list(zip(strategies, figures, strict=True)))

    def encodings(self) -> None:
        """Table 3.1 on McRae: 50 random mentions, against 15 for each topic."""
        ingest.ingest_topics(self.store, corpus="wiki", tfidf=True, passes=1)
        words = self._words("classification")
        layers = [space for space in self._run("wang-encodings", "w3", words, n=50) if "-layer" in space]
        self._run("wang-topics", "w3t", words, n=15, encoding=["last", "avg", "mask"])
        kinds = [layers[-1].removeprefix("w3-"), "avg", "mask"]
        plain = ["w3-mask", "w3-input", "w3-avg", layers[-1]]
        topical = [*(f"w3t.topics-{kind}" for kind in kinds), "w3t-mask"]
        rows = self._evaluate("classification", plain + topical, mix=layers, topic_weights=True)
        spaces = list(dict.fromkeys(row["space"] for row in rows))
        print_table(["vectors", "F1"], list(zip(spaces, _figures(rows, spaces, "f1"), strict=True)))

    def combinations(self) -> None:
        """Tables 5.1 and 5.3, on the similarity sets and on Almuhareb and Poesio's categories."""
        words = [*self._words("similarity"), *self._words("categorisation", "ap")]
        spaces = self._run("wang-combinations", "w5", words, n=MENTIONS_COMBINED)
        pairs = self._evaluate("similarity", spaces)
        columns = {
            dataset: _figures([row for row in pairs if row["dataset"] == dataset], spaces, "spearman")
            for dataset in dict.fromkeys(row["dataset"] for row in pairs)
        }
        columns["ap"] = _figures(self._evaluate("categorisation", spaces, datasets=["ap"]), spaces, "f1")
        print_table(["vectors", *columns], list(zip(spaces, *columns.values(), strict=True)))

    def substitution(self) -> None:
        """Table 5.4, on the questions of SemEval-2007."""
        self._run("wang-combinations", "sub", self._words("substitution", "lst"), n=MENTIONS_COMBINED)
        spaces = ["sub.taxonomy", "sub.topic", "sub.concat"]
        figures = _figures(self._evaluate("substitution", spaces, datasets=["lst"]), spaces, "mrr")
        print_table(["vectors", "mean reciprocal rank"], list(zip(spaces, figures, strict=True)))

    def _words(self, task: str, *datasets: str) -> list[str]:
        return query.benchmark_words(task, data=self.given.benchmarks, datasets=datasets)

    def _run(self, recipe: str, name: str, words: list[str], **changes: Any) -> list[str]:
        changes |= {
            "corpus": "wiki",
            "words": words,
            "model": self.given.model,
            "precision": self.given.precision,
        }
        return distil.run_recipe(self.store, recipe, name=name, **changes).spaces

    def _evaluate(self, task: str, spaces: Sequence[str], **settings: Any) -> list[Row]:
        rows = query.evaluate(self.store, task, spaces, data=self.given.benchmarks, **settings)
        print(f"\n{rows[0]['dataset']}: {rows[0]['items']:,} items, coverage {rows[0]['coverage']:.0%}.")
        return rows


def _figures(rows: Sequence[Row], spaces: Sequence[str], metric: str) -> list[str]:
    """Each space's first row, which is that of all the words, with its p against the first space."""
    first: Mapping[str, Row] = {row["space"]: row for row in reversed(rows) if row["metric"] == metric}
    return [
        f"{row['value']:.1f}" + ("" if row["p"] is None else f" (p {row['p']:.2g})")
        for row in map(first.__getitem__, spaces)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "benchmarks", "generics"):
        parser.add_argument(name, type=Path)
    parser.add_argument("tables", nargs="*", default=TABLES)
    parser.add_argument("--model", help="In place of the thesis's, for a trial.")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    with db.open_store(given.store, jobs=given.jobs, create=False) as store:
        wang = Wang(store, given)
        for table in given.tables:
            getattr(wang, table)()


if __name__ == "__main__":
    main()
