"""Train a classifier for each property of words, and score it on the test words (Wang 2023)."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from wordstill.db.connection import Row
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix
from wordstill.query.evaluation.classifier import Features, Property, Schedule, fit
from wordstill.query.evaluation.contenders import contenders
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import SharedWords
from wordstill.query.evaluation.statistics import Group, Scores

Bands = Mapping[str, NDArray[np.bool_]]

METRICS = ("f1", "precision", "recall", "map")


class PropertyTest:
    """Trains and tests classifiers on the words of one dataset that every contender has."""

    def __init__(self, store: Store, spaces: Sequence[Space], settings: Settings, words: set[str]) -> None:
        self._settings, self._contenders = settings, contenders(store.connection, spaces, settings)
        used = {space.id: space for contender in self._contenders for space in contender.spaces}
        self.shared = SharedWords(list(used.values()), words)
        self._coverage = len(self.shared.rows) / len(words)

    def score(self, dataset: str, properties: Sequence[Property], listed: int, bands: Bands) -> list[Row]:
        """Train and test each contender's classifiers, and return the mean results over the properties.

        `listed` is the number of properties in the dataset, including any that were left out. Each of
        `bands` is a mask over the words, and the words that it selects are also scored separately.
        """
        usable = [one for one in properties if all(0 < part.labels.sum() < len(part.labels) for part in one)]
        settings, coverage = self._settings, self._coverage
        names = [contender.name for contender in self._contenders]
        note = f"{listed - len(usable)} of {listed} classes have too few words, and are left out"
        notes = dict.fromkeys(names, note) if len(usable) < listed else {}
        if not usable:
            return Group(dataset, "all", names, 0, coverage, notes).means(METRICS, np.empty(0), settings.seed)
        schedule = Schedule() if settings.grid else Schedule(Schedule.batches[:1], Schedule.rates[:1])
        tests = [one.test for one in usable]
        outcomes, weights = [], []
        for contender in self._contenders:
            features = Features(contender.features(self.shared))
            fitted = fit(features, usable, schedule, settings.seed, f"Training on {contender.name}")
            outcomes.append((fitted.logits(features, tests), fitted.thresholds.tolist()))
            if features.sources > 1:
                group = Group(dataset, "weights", [contender.name], len(usable), coverage)
                shares = fitted.units[None, :, -features.sources :].softmax(-1).numpy().astype(float)
                parts = [f"topic {one}" for one in contender.topics] or [one.name for one in contender.spaces]
                weights += group.means(parts, shares, settings.seed)
        rows = []
        for name, in_band in {"all": np.ones(self.shared.count, dtype=bool), **bands}.items():
            scores = np.array(
                [
                    [
                        measure(logits[chosen], threshold, test.labels[chosen])
                        for test, logits, threshold in zip(tests, *outcome, strict=True)
                        if test.labels[chosen := in_band[test.rows]].any()
                    ]
                    for outcome in outcomes
                ]
            )
            if scores.size:
                group = Group(dataset, name, names, scores.shape[1], coverage, notes)
                rows += group.means(METRICS, scores, settings.seed)
        return rows + weights


def measure(logits: Matrix, threshold: float, labels: NDArray[np.bool_]) -> Scores:
    """Return the F1, precision, recall and average precision of one property's positive class."""
    predicted, positives = logits > threshold, np.sort(logits[labels])
    hits, guesses = int((predicted & labels).sum()), int(predicted.sum())
    at_or_above = len(logits) - np.sort(logits).searchsorted(positives)
    average_precision = ((len(positives) - positives.searchsorted(positives)) / at_or_above).mean()
    f1 = 2 * hits / (guesses + len(positives))
    return np.array([f1, hits / max(guesses, 1), hits / len(positives), average_precision])
