"""Evaluate lexical classification on published training, validation and test splits (Wang 2023)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from wordstill.db.connection import Row
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.query.evaluation.classifier import Examples, Property
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import SPLITS, Labelled, read_splits
from wordstill.query.evaluation.properties import Bands, PropertyTest
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import SharedWords, frequencies_of

BAND_STARTS = (0, 21, 51, 101, 301, 501)


def words(dataset: Dataset) -> set[str]:
    """Return the words of every split."""
    return _words(read_splits(dataset.path))


def _words(splits: dict[str, dict[str, Labelled]]) -> set[str]:
    return {word for parts in splits.values() for part in parts.values() for word, _ in part}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Train and test a classifier for each property on each space, with results by frequency band too."""
    for dataset in datasets:
        splits = read_splits(dataset.path)
        test = PropertyTest(store, spaces, settings, _words(splits))
        published = [
            Property(*(_examples(parts[name], test.shared) for name in SPLITS)) for parts in splits.values()
        ]
        properties = published if settings.leak else list(map(without_leak, published))
        bands = _bands(frequencies_of(store.connection, test.shared.spellings))
        yield from test.score(dataset.name, properties, len(splits), bands)


def _examples(labelled: Labelled, shared: SharedWords) -> Examples:
    kept = [(shared.rows[word], label) for word, label in labelled if word in shared.rows]
    table = np.array(kept, dtype=np.int64).reshape(-1, 2)
    return Examples(table[:, 0].copy(), table[:, 1].astype(bool))


def without_leak(original: Property) -> Property:
    """Take the words of each later split out of the earlier ones. The test set stays as published."""

    def less(examples: Examples, *later: Examples) -> Examples:
        kept = ~np.isin(examples.rows, np.concatenate([other.rows for other in later]))
        return Examples(examples.rows[kept], examples.labels[kept])

    train, valid, test = original
    return Property(less(train, valid, test), less(valid, test), test)


def _bands(frequencies: list[int]) -> Bands:
    """Return a mask over the words for each band of corpus frequency, if there are frequencies."""
    names = [*(f"{low}-{end - 1}" for low, end in pairwise(BAND_STARTS)), f"{BAND_STARTS[-1]}+"]
    bands = np.digitize(frequencies, BAND_STARTS[1:])
    return {f"frequency {name}": bands == band for band, name in enumerate(names) if frequencies}
