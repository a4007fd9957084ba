"""Evaluate word categorisation (Wang 2023).

A classifier for each category learns to tell its members from the dataset's other words.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from wordstill.db.connection import Row
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.query.evaluation.classifier import Examples, Property
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import read_categories
from wordstill.query.evaluation.properties import PropertyTest
from wordstill.query.evaluation.settings import Settings

FEWEST_MEMBERS = 11


def words(dataset: Dataset) -> set[str]:
    """Return the words of every category."""
    return set().union(*read_categories(dataset.path).values())


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Split each large enough category at random, then train and test a classifier for it on each space."""
    for dataset in datasets:
        categories, rng = read_categories(dataset.path), np.random.default_rng(settings.seed)
        test = PropertyTest(store, spaces, settings, set().union(*categories.values()))
        row_of = test.shared.rows
        members = [
            {row_of[word] for word in categories[name] if word in row_of} for name in sorted(categories)
        ]
        properties = [split(own, test.shared.count, rng) for own in members if len(own) >= FEWEST_MEMBERS]
        yield from test.score(dataset.name, properties, len(categories), bands={})


def split(members: set[int], count: int, rng: np.random.Generator) -> Property:
    """Split `count` words 60/20/20 into training, validation and test sets, stratified by membership."""
    order = rng.permutation(count)
    labels = np.isin(np.arange(count), list(members))
    sides = order[labels[order]], order[~labels[order]]
    cut = [np.split(side, [round(0.6 * len(side)), round(0.8 * len(side))]) for side in sides]
    parts = [np.concatenate(both) for both in zip(*cut, strict=True)]
    return Property(*(Examples(rows, labels[rows]) for rows in parts))
