"""Evaluate word categorisation (Wang 2023).

A classifier for each category learns to tell its members from the dataset's other words.
"""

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
    """Return the words of every category."""
    return set().union(*read_categories(dataset.path).values())


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> list[Row]:
    """Split each large enough category at random, then train and test a classifier for it on each space."""
    connection = store.connection
    compared, rows = contenders(connection, spaces, settings), []
    for dataset in datasets:
        categories = read_categories(dataset.path)
        shared = share_words(connection, compared, listed := set().union(*categories.values()))
        rng = np.random.default_rng(settings.seed)
        members = [
            {shared.rows[word] for word in categories[name] if word in shared.rows}
            for name in sorted(categories)
        ]
        rows += score_properties(
            connection,
            compared,
            shared,
            [split(own, shared.count, rng) for own in members if len(own) >= FEWEST_MEMBERS],
            settings,
            dataset=dataset.name,
            listed=len(categories),
            coverage=len(shared.rows) / len(listed),
            bands={},
        )
    return rows


def split(members: set[int], count: int, rng: np.random.Generator) -> Property:
    """Split `count` words 60/20/20 into training, validation and test sets, stratified by membership."""
    order = rng.permutation(count)
    labels = np.isin(np.arange(count), list(members))
    sides = order[labels[order]], order[~labels[order]]
    cut = [np.split(side, [round(0.6 * len(side)), round(0.8 * len(side))]) for side in sides]
    parts = [np.concatenate(both) for both in zip(*cut, strict=True)]
    return Property(*(Examples(rows, labels[rows]) for rows in parts))
