"""Fit the coefficients of distil/search/expansions.py, and RM3's settings, on some test collections.

Run: python training/fit_expansions.py STORE COLLECTION...
STORE is that of retrieval.py. The coefficients maximise a smooth form of MAP. Give only Cranfield, MED and
CISI: the other collections are for reporting. Their queries are long and have many answers, so each also
gives a collection of the other kind, in which a title must find its own abstract.
"""

import argparse
import json
import lzma
import random
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch

from wordstill import db, distil, ingest
from wordstill.db.spaces import find_space, space_or_none
from wordstill.distil.options import Judging
from wordstill.distil.relations.context import current_inputs, judging_context
from wordstill.distil.relations.pairs import Pairs
from wordstill.distil.search import expansions
from wordstill.distil.steps.run import Run
from wordstill.ingest.text.engine_tokens import engine_tokens
from wordstill.query.evaluation.judged_queries import read_collection
from wordstill.query.evaluation.retrieval import Searcher

STEPS, SHARPNESS, TITLES = 60, 4, 300
JUDGED = """
    SELECT word, neighbour, relation, confidence FROM wordstill.thesaurus
    WHERE space = %s AND relation IS NOT NULL
"""


def by_titles(store: db.Store, source: Path, folder: Path) -> Path:
    """Write the collection whose queries are titles, and build its space. No text keeps its title."""
    (folder := folder / f"{source.name}-titles").mkdir(exist_ok=True)
    titles, texts = {}, {}
    for record in map(json.loads, lzma.decompress((source / "docs.jsonl.xz").read_bytes()).splitlines()):
        title = record["title"] or record["text"].partition(". ")[0]
        titles[record["id"]], texts[record["id"]] = title, record["text"].removeprefix(title)
    asked = random.Random(0).sample([id_ for id_, text in texts.items() if len(text) > 200], TITLES)
    for name, own in {"docs": texts, "queries": {id_: titles[id_] for id_ in asked}}.items():
        lines = (json.dumps({"id": id_, "text": text}) + "\n" for id_, text in own.items())
        (folder / f"{name}.jsonl").write_text("".join(lines))
    (folder / "qrels.tsv").write_text("".join(f"{id_}\t{id_}\t1\n" for id_ in asked))
    if not space_or_none(store.connection, folder.name):
        ingest.ingest_text(store, folder / "docs.jsonl", corpus=folder.name)
        distil.run(store, distil.Recipe(corpus=folder.name), name=folder.name)
    return folder


class Problem:
    """A collection's search, as a differentiable function of the coefficients."""

    def __init__(self, store: db.Store, folder: Path) -> None:
        space = find_space(store.connection, folder.name)
        with judging_context(Run(store), space, current_inputs(space), Judging()) as context:
            judged = zip(*store.connection.execute(JUDGED, [space.name]), strict=True)
            words, neighbours, relations, confidences = judged
            pairs = Pairs(context.indices(words), context.indices(neighbours))
            expander = expansions.Expander(context, pairs, np.array(relations, object), np.array(confidences))
            pairs, features = expander.candidates
            self.searcher = searcher = Searcher(store.connection, read_collection(folder), "en")
            tokens = sorted(
                {token for query in searcher.queries.values() for token in query} & {*searcher.stems}
            )
            headwords = context.indices(tokens)
        # One candidate for each token and stem, which is the nearest.
        chosen: dict[tuple[int, str], tuple[int, str]] = {}
        for row, headword in enumerate(headwords):
            for place in np.flatnonzero(pairs.first == headword).tolist():
                (other,) = engine_tokens(context.entries.words[pairs.second[place]])
                if other in searcher.stems:
                    chosen.setdefault((row, searcher.stems[other]), (place, other))
        places, others = zip(*chosen.values(), strict=True)
        vocabulary = sorted({*tokens, *others})
        columns = [searcher.index.column[token] for token in vocabulary]
        self.counts = torch.tensor(searcher.index.by_stem[:, columns].T.toarray(order="C")).float()
        self.rarities = torch.tensor(searcher.index.rarities[columns]).float()
        self.own = torch.tensor(np.searchsorted(vocabulary, tokens))
        self.cells = (
            torch.tensor([row for row, _ in chosen]),
            torch.tensor(np.searchsorted(vocabulary, others)),
        )
        self.features = {
            name: torch.tensor(values[list(places)]).float() for name, values in features.items()
        }
        self.uses = torch.tensor(
            [[query.count(one) for one in tokens] for query in searcher.queries.values()]
        )
        grades = (searcher.collection.relevant[query] for query in searcher.queries)
        self.is_relevant = torch.tensor([[id_ in own for id_ in searcher.ids] for own in grades])

    def smooth_map(self, coefficients: dict[str, torch.Tensor]) -> torch.Tensor:
        weights = (
            torch.stack([coefficients[name] * self.features[name] for name in coefficients]).sum(0).sigmoid()
        )
        matrix = torch.zeros(len(self.own), len(self.counts)).index_put(self.cells, weights)
        counts = self.counts[self.own] + matrix @ self.counts
        least = torch.where(matrix > expansions.LEAST_WEIGHT, self.rarities, torch.inf).amin(dim=1)
        saturated = counts / (counts + torch.tensor(self.searcher.index.norms).float())
        scores = (self.uses * torch.minimum(least, self.rarities[self.own])) @ saturated
        scores = SHARPNESS * scores / (scores.var(dim=1, keepdim=True) + 1e-9).sqrt()
        queries, documents = self.is_relevant.nonzero(as_tuple=True)
        is_ahead = torch.sigmoid(scores[queries] - scores[queries, documents][:, None])
        precisions = ((is_ahead * self.is_relevant[queries]).sum(1) + 0.5) / (is_ahead.sum(1) + 0.5)
        return (precisions / self.is_relevant.sum(1)[queries]).sum() / len(scores)


def fit(problems: list[Problem], names: list[str]) -> dict[str, float]:
    scales = {name: 5.0 if name.startswith(("cosine", "share")) else 1.0 for name in names}
    start = {"cosine": 1.0, "intercept": -4.0}
    free = torch.tensor([start.get(name, 0.0) for name in names], requires_grad=True)
    optimiser = torch.optim.Adam([free], lr=0.12)
    for _ in range(STEPS):
        optimiser.zero_grad()
        coefficients = {name: scales[name] * value for name, value in zip(names, free, strict=True)}
        losses = [-one.smooth_map(coefficients).log() for one in problems]
        torch.stack(losses).sum().backward()
        optimiser.step()
    return {name: round(value.item(), 2) for name, value in coefficients.items()}


def best_feedback(searchers: list[Searcher]) -> tuple[int, int, float]:
    """Return the documents, terms and query's share that give the best mean gain in nDCG@10."""
    plain = [one.measure_rules({})[:, 0].mean() for one in searchers]

    def gain(setting: tuple[int, int, float]) -> float:
        options: dict[str, Any] = dict(zip(("documents", "terms", "query_share"), setting, strict=True))
        found = [one.measure_all(partial(one.index.score_with_feedback, **options)) for one in searchers]
        return float(np.mean([own[:, 0].mean() / base for own, base in zip(found, plain, strict=True)]))

    return max(product([3, 5, 10, 20], [10, 20, 50], [0.3, 0.5, 0.7, 0.85]), key=gain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("collections", type=Path, nargs="+")
    given = parser.parse_args()
    with db.open_store(given.store) as store:
        (made := Path(f"{given.store}-files")).mkdir(exist_ok=True)
        folders = [*given.collections, *(by_titles(store, folder, made) for folder in given.collections)]
        problems = [Problem(store, folder) for folder in folders]
    for coefficients in expansions.COEFFICIENTS:
        print(fit(problems, list(coefficients)), flush=True)
    print("RM3:", best_feedback([one.searcher for one in problems[: len(given.collections)]]))


if __name__ == "__main__":
    main()
