"""Evaluate a thesaurus by how high each word's related words rank among its neighbours (Ferret 2022)."""

from collections.abc import Iterator, Sequence

import numpy as np

from wordstill.db.connection import Row
from wordstill.db.spaces import Space, spellings_in, words_in
from wordstill.db.store import Store
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import plain_word, read_synonyms
from wordstill.query.evaluation.ranking import METRICS, Gold, measure_space
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import frequencies_of
from wordstill.query.evaluation.statistics import Group
from wordstill.query.evaluation.wordnet import Relation, read_relations

Reference = dict[str, set[str]]


def _references(dataset: Dataset) -> dict[Relation, Reference]:
    if not dataset.is_known:
        return {"synonym": read_synonyms(dataset.path)}
    return read_relations(dataset.path)


def words(dataset: Dataset) -> set[str]:
    """Return every word of the gold synonym lists."""
    synonyms = _references(dataset)["synonym"]
    return set(synonyms).union(*synonyms.values())


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Rank the shared vocabulary for each word, and return the ranking metrics for each relation.

    If there are corpus frequencies, synonyms are also scored separately for frequent and rare words.
    """
    vocabulary, spellings = _shared_vocabulary(spaces)
    frequencies = frequencies_of(store.connection, spellings)
    asked = None if settings.queries is None else set(map(plain_word, settings.queries))
    names = [space.name for space in spaces]
    notes = {
        space.name: f"ranked by its stored lists of {space.thesaurus_depth}, so map is a lower bound"
        for space in spaces
        if space.dimensions is None
    }
    for dataset in datasets:
        references = _references(dataset)
        row_of = {word: row for row, word in enumerate(vocabulary)}
        if not dataset.is_known:  # In WordNet `arms` is not `arm`, but a user's list may hold any form.
            row_of = _other_forms(spaces[0], references["synonym"], row_of) | row_of
        golds, totals = [], []
        for reference in references.values():
            wanted = {
                word: related
                for word, related in reference.items()
                if related and (asked is None or word in asked) and settings.keeps(word)
            }
            golds.append(_as_rows(wanted, row_of))
            totals.append(max(len({row_of.get(word, word) for word in wanted}), 1))
        found = [measure_space(space, spellings[space.id], golds, settings.entries) for space in spaces]
        for number, (relation, gold) in enumerate(zip(references, golds, strict=True)):
            scores = np.array([of_space[number] for of_space in found])
            parts = {str(relation): np.ones(len(gold), dtype=bool)}
            if relation == "synonym" and frequencies and gold:
                counts = np.array(frequencies)[list(gold)]
                is_frequent = counts > np.median(counts)
                parts |= {f"{relation}, frequent": is_frequent, f"{relation}, rare": ~is_frequent}
            for name, chosen in parts.items():
                group = Group(dataset.name, name, names, int(chosen.sum()), len(gold) / totals[number], notes)
                yield from group.means(METRICS, scores[:, chosen], settings.seed)


def _shared_vocabulary(spaces: Sequence[Space]) -> tuple[list[str], dict[int, list[str]]]:
    """Return the normalised words that every space has, and each space's spellings of them.

    If a space has both `apple` and `Apple`, the first is used.
    """
    folded: dict[int, dict[str, str]] = {space.id: {} for space in spaces}
    for space in spaces:
        for word in words_in(space.connection, space.name):
            if (key := plain_word(word)) not in folded[space.id] or key == word.replace("_", " "):
                folded[space.id][key] = word
    shared = sorted(set(folded[spaces[0].id]).intersection(*folded.values()))
    return shared, {id_: [own[word] for word in shared] for id_, own in folded.items()}


def _other_forms(space: Space, reference: Reference, row_of: dict[str, int]) -> dict[str, int]:
    """Map inflected forms and other spellings in the reference to the rows of their words."""
    absent = sorted(set(reference).union(*reference.values()) - set(row_of))
    found = zip(absent, spellings_in(space.connection, space, absent), strict=True)
    return {word: row_of[key] for word, spelt in found if spelt and (key := plain_word(spelt)) in row_of}


def _as_rows(reference: Reference, row_of: dict[str, int]) -> Gold:
    """Convert the reference from words to rows, and drop the words that have no row."""
    gold: dict[int, set[int]] = {}
    for word, related in reference.items():
        if (row := row_of.get(word)) is not None:
            related_rows = {row_of[other] for other in related if other in row_of}
            gold.setdefault(row, set()).update(related_rows - {row})
    return {row: np.array(list(gold[row]), dtype=np.intp) for row in sorted(gold) if gold[row]}
