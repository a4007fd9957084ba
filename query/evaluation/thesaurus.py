"""Thesaurus quality: how high each word's neighbours rank its related words (Ferret 2022)."""

from collections.abc import Sequence

import numpy as np

from wordstill.db.connection import Connection, Row
from wordstill.db.console.progress import progress
from wordstill.db.spaces import Space, spellings_in, words_in
from wordstill.db.store import Store
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import plain_word, read_synonyms
from wordstill.query.evaluation.ranking import METRICS, Gold, closeness, measure
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import frequencies_of
from wordstill.query.evaluation.statistics import Group, Scores
from wordstill.query.evaluation.wordnet import Relation, read_relations

Reference = dict[str, set[str]]


def _references(dataset: Dataset) -> dict[Relation, Reference]:
    if not dataset.is_known:
        return {Relation.SYNONYM: read_synonyms(dataset.path)}
    relations = read_relations(dataset.path, ["noun"])
    del relations[Relation.ANTONYM]
    return relations


def words(dataset: Dataset) -> set[str]:
    synonyms = _references(dataset)[Relation.SYNONYM]
    return set(synonyms).union(*synonyms.values())


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> list[Row]:
    connection = store.connection
    vocabulary, spellings = _shared_vocabulary(connection, spaces)
    frequencies = frequencies_of(connection, spellings)
    asked = None if settings.queries is None else set(map(plain_word, settings.queries))
    names = [space.name for space in spaces]
    notes = {
        space.name: f"ranked by its stored lists of {space.thesaurus_depth}, so map is a lower bound"
        for space in spaces
        if space.dimensions is None
    }
    rows = []
    for dataset in datasets:
        references = _references(dataset)
        place = {word: row for row, word in enumerate(vocabulary)}
        if not dataset.is_known:  # In WordNet `arms` is not `arm`, but a user's list may hold any form.
            place = _other_forms(connection, spaces[0], references[Relation.SYNONYM], place) | place
        golds, totals = [], []
        for reference in references.values():
            wanted = {
                word: related
                for word, related in reference.items()
                if related and (asked is None or word in asked) and settings.keeps(word)
            }
            golds.append(_within(wanted, place))
            totals.append(max(len({place.get(word, word) for word in wanted}), 1))
        found = [_measure(connection, space, spellings[space.id], golds) for space in spaces]
        for number, (relation, gold) in enumerate(zip(references, golds, strict=True)):
            scores = np.array([of_space[number] for of_space in found])
            parts = {str(relation): np.ones(len(gold), dtype=bool)}
            if relation is Relation.SYNONYM and frequencies and gold:
                counts = np.array(frequencies)[list(gold)]
                is_frequent = counts > np.median(counts)
                parts |= {f"{relation}, frequent": is_frequent, f"{relation}, rare": ~is_frequent}
            for name, chosen in parts.items():
                group = Group(dataset.name, name, names, int(chosen.sum()), len(gold) / totals[number], notes)
                rows += group.means(METRICS, scores[:, chosen], settings.seed)
    return rows


def _shared_vocabulary(
    connection: Connection, spaces: Sequence[Space]
) -> tuple[list[str], dict[int, list[str]]]:
    """The folded words that all have, and each space's spellings. `apple` is preferred to `Apple`."""
    folded = []
    for space in spaces:
        known: dict[str, str] = {}
        for word in words_in(connection, space.name):
            if (key := plain_word(word)) not in known or key == word.replace("_", " "):
                known[key] = word
        folded.append(known)
    shared = sorted(set(folded[0]).intersection(*folded[1:]))
    return shared, {
        space.id: [own[word] for word in shared] for space, own in zip(spaces, folded, strict=True)
    }


def _other_forms(
    connection: Connection, space: Space, reference: Reference, place: dict[str, int]
) -> dict[str, int]:
    absent = sorted(set(reference).union(*reference.values()) - set(place))
    found = zip(absent, spellings_in(connection, space, absent), strict=True)
    return {word: place[key] for word, spelt in found if spelt and (key := plain_word(spelt)) in place}


def _within(reference: Reference, place: dict[str, int]) -> Gold:
    gold: dict[int, set[int]] = {}
    for word, related in reference.items():
        if (row := place.get(word)) is not None:
            gold.setdefault(row, set()).update({place[other] for other in related if other in place} - {row})
    return {row: np.array(list(gold[row]), dtype=np.intp) for row in sorted(gold) if gold[row]}


def _measure(connection: Connection, space: Space, spellings: list[str], golds: list[Gold]) -> list[Scores]:
    """For each gold, (its words, METRICS)."""
    queries = sorted(set().union(*golds))
    found: list[list[Scores]] = [[] for _ in golds]
    with progress(f"Ranking in {space.name}", len(queries), "words") as advance:
        for query, scores in zip(queries, closeness(connection, space, spellings, queries), strict=False):
            ascending = np.sort(scores)
            for gold, measured in zip(golds, found, strict=True):
                if query in gold:
                    measured.append(measure(scores, ascending, gold[query]))
            advance(1)
    return [np.array(measured).reshape(-1, len(METRICS)) for measured in found]
