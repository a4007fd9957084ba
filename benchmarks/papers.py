"""Rerun the comparisons of Ferret (2022) on 2,000 nouns with a pool of 40 mentions.

Run: python benchmarks/ferret.py STORE [TABLE...]
STORE is that of benchmarks/quality.py, after its stage `peers`. The tables are pooling, fusion, layers and
tokens. Finished spaces are kept, so a rerun goes on.
"""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from quality_data import WORDNET, by_hash
from setting import print_table

from wordstill import db, distil, query
from wordstill.db.spaces import words_in
from wordstill.query.evaluation.wordnet import Relation, read_relations

NOUNS, POOL = 2_000, 40
METRICS = ("r-precision", "map", "p@1", "p@5")


class Ferret:
    def __init__(self, store: db.Store) -> None:
        self.store = store
        self.options: dict[str, Any] = {"corpus": "wiki", "words": _nouns(store), "params": {"pool": POOL}}
        distil.run_recipe(store, "ferret", name="f", **self.options)

    def pooling(self) -> None:
        distil.run_recipe(
            self.store, "ferret-layers", name="f-pc1", encoding="layer:5", pooling="pc1", **self.options
        )
        spaces = {"mean": "f.tokens", "first principal direction": "f-pc1", "PARAGRAM, agg+gen-agg": "f"}
        for method, scheme in [
            ("paragram", "gen+agg"),
            ("paragram", "agg+gen-all"),
            ("retrofit", "agg+gen-agg"),
        ]:
            name = f"f-{method}-{scheme}"
            distil.refine(self.store, "f.tokens", method, scheme=scheme, name=name, thesaurus=False)
            spaces[f"{'PARAGRAM' if method == 'paragram' else 'retrofitting'}, {scheme}"] = name
        self._compare(spaces)

    def fusion(self) -> None:
        static = distil.refine(self.store, "fasttext", "restrict", words_of="f", name="f-fasttext").space
        fused = {
            rule: distil.fuse(self.store, ["f", static], rule).space for rule in ("borda", "rrf", "combsum")
        }
        self._compare({"PARAGRAM": "f", "fastText": static} | fused)

    def layers(self) -> None:
        grid = distil.run_recipe(self.store, "ferret-layers", name="f", **self.options).spaces
        alone: dict[str, Any] = {"encoding": "iso:0", "name": "f-iso"}
        isolated = distil.run_recipe(self.store, "ferret-layers", **alone, **self.options).space
        layers = {
            space.removeprefix("f-"): space for space in sorted(grid, key=lambda name: name != "f-layer5")
        }
        self._compare(layers | {"the word alone, layer 0": isolated})

    def tokens(self) -> None:
        spaces = {"random": "f"}
        for strategy in ("closest", "farthest", "uniform"):
            report = distil.run_recipe(
                self.store, "ferret", name=f"f-{strategy}", strategy=strategy, **self.options
            )
            spaces[strategy] = report.space
        whole: dict[str, Any] = {"encoding": "layer:5", "n": POOL, "name": "f-pool"}
        spaces["the whole pool's mean"] = distil.run_recipe(
            self.store, "ferret-layers", **whole, **self.options
        ).space
        self._compare(spaces)

    def _compare(self, spaces: Mapping[str, str]) -> None:
        found = query.evaluate(self.store, "thesaurus", list(spaces.values()), data=WORDNET)
        rows = {(row["space"], row["metric"]): row for row in found if row["group"] == "synonym"}
        print(f"\n{next(iter(rows.values()))['items']:,} nouns have a synonym.\n")
        print_table(
            ["", *METRICS, "p of MAP, against the first row"],
            [
                [
                    title,
                    *(f"{rows[space, metric]['value']:.1f}" for metric in METRICS),
                    _p(rows[space, "map"]["p"]),
                ]
                for title, space in spaces.items()
            ],
        )


def _nouns(store: db.Store) -> list[str]:
    """Random nouns with their synonyms. A plain sample this small would leave few words any."""
    known, synonyms = (
        set(words_in(store.connection, "ferret")),
        read_relations(WORDNET, ["noun"])[Relation.SYNONYM],
    )
    chosen = (noun for word in by_hash(known) for noun in [word, *sorted(synonyms[word] & known)])
    return list(dict.fromkeys(chosen))[:NOUNS]


def _p(value: float | None) -> str:
    return "" if value is None else f"{value:.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("tables", nargs="*", default=["pooling", "fusion", "layers", "tokens"])
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    with db.open_store(given.store, jobs=given.jobs, create=False) as store:
        ferret = Ferret(store)
        for table in given.tables:
            getattr(ferret, table)()


if __name__ == "__main__":
    main()
