"""Evaluate ontology completion: predict which concepts fill a rule template (Li et al. 2019; Wang 2023)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from wordstill.db.connection import Row
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, progress, some_of
from wordstill.db.spaces import Space, require_vectors, words_in
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, read_vectors
from wordstill.distil.methods.linear import LinearMap, projection
from wordstill.query.evaluation import rgcn
from wordstill.query.evaluation.classifier import best_thresholds
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.rules import Fold, Label, name_of, read_folds
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import SharedWords
from wordstill.query.evaluation.statistics import Group

METRICS = ("f1", "precision", "recall")
DIMENSIONS, MOST_WORDS_FOR_SVD = 300, 50_000
ONE_HELD_OUT_IN = 9


def words(dataset: Dataset) -> set[str]:
    """Return the names of the ontology's concepts, and the single words in those names."""
    return _words(_names(read_folds(dataset.path)))


def _names(folds: list[Fold]) -> dict[str, str]:
    """Map each concept that has an edge to its name. Other concepts take no part in the task."""
    concepts = {end for fold in folds for source, _, target in fold.edges for end in (source, target)}
    return {concept: name_of(concept) for concept in sorted(concepts)}


def _words(names: dict[str, str]) -> set[str]:
    return {part for name in names.values() for part in (name, *name.split())}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Train and test a graph network on each fold, with each space's vectors as the node features."""
    reductions = [_reduction(require_vectors(space)) for space in spaces]
    for dataset in datasets:
        names = _names(folds := read_folds(dataset.path))
        shared = SharedWords(spaces, _words(names))
        parts = {concept: found for concept, name in names.items() if (found := rows_of(name, shared.rows))}
        if absent := [name for concept, name in names.items() if concept not in parts]:
            sizes = counted(len(absent), "concept"), dataset.name, some_of(absent, 50)
            log.info("Left out %s of %s with no known word: %s.", *sizes)
        tasks = [task for fold in folds if (task := Completion(fold, set(parts))).is_usable]
        scores = np.empty((len(spaces), len(tasks), len(METRICS)))
        with progress(f"Completing {dataset.name}", len(spaces) * len(tasks), "folds") as advance:
            for index, (space, reduce) in enumerate(zip(spaces, reductions, strict=True)):
                vectors = reduce([shared.vectors(space)])
                for number, task in enumerate(tasks):
                    features = np.array([vectors[parts[concept]].mean(0) for concept in task.nodes])
                    scores[index, number] = task.measure(task.predict(features, settings.seed))
                    advance(1)
        coverage = len(parts) / len(names)
        group = Group(dataset.name, "all", [space.name for space in spaces], len(tasks), coverage)
        yield from group.means(METRICS, scores, settings.seed)


def rows_of(name: str, rows: dict[str, int]) -> list[int]:
    """Return the row of the whole name if it is known, or else the rows of its known words."""
    return [rows[name]] if name in rows else [rows[word] for word in name.split() if word in rows]


def _reduction(space: Space) -> LinearMap:
    """Return a map that reduces a space to `DIMENSIONS` by SVD, or the identity if it is no wider."""
    if (space.dimensions or 0) <= DIMENSIONS:
        return LinearMap()
    commonest = words_in(space.connection, space.name, MOST_WORDS_FOR_SVD)
    sample = read_vectors(space.connection, space, commonest).values
    return projection(LinearMap(), [sample], DIMENSIONS, centre=False, whitening=0)


class Completion:
    """One fold of the task, restricted to the concepts that have a vector and an edge."""

    def __init__(self, fold: Fold, covered: set[str]) -> None:
        self._edges = sorted(edge for edge in fold.edges if edge[0] in covered and edge[2] in covered)
        self.nodes = _numbered({end for source, _, target in self._edges for end in (source, target)})
        self._train = {label for label in fold.train if label[0] in self.nodes}
        self._templates = _numbered({template for _, template in self._train})
        self._test = {(c, t) for c, t in fold.test if c in self.nodes and t in self._templates}
        self._gold = self._test - self._train
        self.is_usable = bool(self._gold) and len(self.nodes) >= ONE_HELD_OUT_IN

    def predict(self, features: Matrix, seed: int) -> set[Label]:
        """Train the network, and return the new labels that it predicts.

        Only the concepts and templates of the test set are considered. The threshold is chosen on nodes that
        are held out of training.
        """
        kinds = _numbered({kind for _, kind, _ in self._edges})
        edges = [(self.nodes[a], kinds[k], self.nodes[b]) for a, k, b in self._edges]
        graph = rgcn.Graph(len(self.nodes), edges)
        labels = np.zeros((len(self.nodes), len(self._templates)), dtype=np.float32)
        for concept, template in self._train:
            labels[self.nodes[concept], self._templates[template]] = 1
        order = np.random.default_rng(seed).permutation(len(self.nodes)).tolist()
        held, known = order[: len(order) // ONE_HELD_OUT_IN], order[len(order) // ONE_HELD_OUT_IN :]
        logits = rgcn.train(graph, torch.from_numpy(features), torch.from_numpy(labels), known, seed)
        truth = torch.from_numpy(labels[held] > 0).view(1, -1)
        _, threshold = best_thresholds(logits[held].view(1, 1, -1), truth, torch.ones_like(truth))
        passes = (logits > threshold).numpy()
        concepts, templates = {concept for concept, _ in self._test}, {template for _, template in self._test}
        columns = [(template, self._templates[template]) for template in templates]
        predicted = {(c, t) for c in concepts for t, column in columns if passes[self.nodes[c], column]}
        return predicted - self._train

    def measure(self, predicted: set[Label]) -> tuple[float, float, float]:
        """Return the F1, precision and recall of the predicted labels.

        They are counted over rules, because two labels can state the same rule.
        """
        found, gold = ({template.filled(c) for c, template in labels} for labels in (predicted, self._gold))
        hits = len(found & gold)
        return 2 * hits / (len(found) + len(gold)), hits / max(len(found), 1), hits / len(gold)


def _numbered(keys: set[Any]) -> dict[Any, int]:
    return {key: number for number, key in enumerate(sorted(keys))}
