"""Categorisation: a classifier for each category, against the dataset's other words (Wang 2023)."""

from collections.abc import Sequence

import numpy as np

from wordstill.db.connection import Row
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.query.evaluation.classifier import Examples
from wordstill.query.evaluation.contenders import contenders
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import read_categories
from wordstill.query.evaluation.properties import Property, score_properties, share_words
from wordstill.query.evaluation.settings import Settings

FEWEST_MEMBERS = 11


def words(dataset: Dataset) -> set[str]:
    return set().union(*read_categories(dataset.path).values())


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> list[Row]:
    connection = store.connection
    entered, rows = contenders(connection, spaces, settings), []
    for dataset in datasets:
        categories = read_categories(dataset.path)
        shared = share_words(connection, entered, listed := set().union(*categories.values()))
        chance = np.random.default_rng(settings.seed)
        members = [
            {shared.rows[word] for word in categories[name] if word in shared.rows}
            for name in sorted(categories)
        ]
        rows += score_properties(
            connection,
            entered,
            shared,
            [split(own, shared.count, chance) for own in members if len(own) >= FEWEST_MEMBERS],
            settings,
            dataset=dataset.name,
            listed=len(categories),
            coverage=len(shared.rows) / len(listed),
            bands={},
        )
    return rows


def split(members: set[int], count: int, chance: np.random.Generator) -> Property:
    """60/20/20, of the members and of the others alike."""
    order = chance.permutation(count)
    labels = np.isin(np.arange(count), list(members))
    sides = order[labels[order]], order[~labels[order]]
    cut = [np.split(side, [round(0.6 * len(side)), round(0.8 * len(side))]) for side in sides]
    parts = [np.concatenate(both) for both in zip(*cut, strict=True)]
    return Property(*(Examples(rows, labels[rows]) for rows in parts))
