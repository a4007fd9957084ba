"""Evaluate stored entries by a list of terms, each with the terms that its entry should start with."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordstill.db.connection import Row
from wordstill.db.errors import InputError
from wordstill.db.relations import SAME_MEANING, Relation
from wordstill.db.spaces import Space, spellings_in
from wordstill.db.store import Store
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import read_columns
from wordstill.query.evaluation.ranking import stored_entries
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.statistics import Group

METRICS = ["hit@5", "hit@1", "mrr", "labelled synonym"]
METRICS_OF_FORBIDDEN = ["labelled synonym", "hit@5"]

_HEADINGS = (
    ("term", "word", "headword"),
    ("expected", "expected terms", "terms", "synonyms", "never"),
    ("kind", "type", "group"),
)


class Item(NamedTuple):
    """A term, the terms to look for in its entry, and the group that it is scored in."""

    term: str
    others: list[str]
    kind: str


def _items(dataset: Dataset) -> list[Item]:
    items = []
    for number, (term, listed, kind) in read_columns(dataset.path, _HEADINGS, required=2):
        if not (others := [one.strip() for one in re.split("[,;|]", listed) if one.strip()]):
            raise InputError(
                f"Line {number:,} of {dataset.path} lists no term for {term!r}. Mend or remove it."
            )
        items.append(Item(term, others, kind.lower()))
    return items


def words(dataset: Dataset) -> set[str]:
    """Return every term of the list."""
    return {word for item in _items(dataset) for word in (item.term, *item.others)}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Score all the rows, then those that every space covers, and then those by kind.

    A file whose name ends in "never" lists pairs that must not be synonyms, and is read both ways.
    """
    names = [space.name for space in spaces]
    for dataset in datasets:
        items, is_forbidden = _items(dataset), dataset.name.lower().endswith("never")
        found = np.array([_measure(space, items) for space in spaces])
        is_covered = found[:, :, 0].all(axis=0)
        scores, metrics = found[:, :, 1:], METRICS
        if is_forbidden:
            backwards = [Item(other, [item.term], "") for item in items for other in item.others[:1]]
            scores = np.maximum(scores, [_measure(one, backwards)[:, 1:] for one in spaces])
            metrics = METRICS_OF_FORBIDDEN
            scores = scores[:, :, [METRICS.index(one) for one in metrics]]
        kinds = np.array([item.kind for item in items])
        groups = {"all": np.ones(len(items), bool), "covered": is_covered}
        groups |= {f"covered, {kind}": is_covered & (kinds == kind) for kind in dict.fromkeys(kinds) if kind}
        for name, chosen in groups.items():
            group = Group(dataset.name, name, names, int(chosen.sum()), float(is_covered.mean()))
            yield from group.means(metrics, scores[:, chosen], settings.seed)


def _measure(space: Space, items: Sequence[Item]) -> np.ndarray:
    """Return a row for each item: whether the space has its term and one of the others, then `METRICS`.

    Two terms that share a headword count as synonyms at the first rank.
    """
    listed = sorted({word for item in items for word in (item.term, *item.others)})
    own = dict(zip(listed, spellings_in(space.connection, space, listed), strict=True))
    entries = stored_entries(space, [headword for item in items if (headword := own[item.term])])
    rows = []
    for item in items:
        headword, wanted = own[item.term], {own[other] for other in item.others} - {None}
        entry = [(headword, Relation.VARIANT)] if headword in wanted else entries.get(headword or "", [])
        found = [
            (rank, relation) for rank, (neighbour, relation) in enumerate(entry, 1) if neighbour in wanted
        ]
        best = found[0][0] if found else np.inf
        is_equal = any(relation in SAME_MEANING for _, relation in found)
        rows.append([bool(headword and wanted), best <= 5, best == 1, 1 / best, is_equal])
    return np.array(rows, float)
