"""Evaluate the relations of judged entries by a thesaurus in SKOS."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np

from wordstill.db.concepts.linking import Hierarchy
from wordstill.db.connection import Row
from wordstill.db.relations import SAME_MEANING, Relation
from wordstill.db.spaces import Space, spellings_in
from wordstill.db.store import Store
from wordstill.ingest.thesauri.records import Concept
from wordstill.ingest.thesauri.skos import read_skos
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.ranking import stored_entries
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.statistics import Group


class Reference:
    """Says how a thesaurus relates the headwords of a space."""

    def __init__(self, space: Space, concepts: Sequence[Concept]) -> None:
        labels = [(label, one.id) for one in concepts for label in (one.label, *one.alternatives)]
        headwords = spellings_in(space.connection, space, [label for label, _ in labels])
        self.concepts_of: dict[str, set[str]] = {}
        self._words_of: dict[str, set[str]] = defaultdict(set)
        for word, (_, id_) in zip(headwords, labels, strict=True):
            if word:
                self.concepts_of.setdefault(word, set()).add(id_)
                self._words_of[id_].add(word)
        self._hierarchy = Hierarchy((one.id, parent) for one in concepts for parent in one.broader)

    def related(self, word: str, relation: Relation, *, directly: bool = False) -> set[str]:
        """Return a word's synonyms, or its broader terms: those of any ancestor, or only of a parent."""
        found = self.concepts_of[word]
        if relation is Relation.BROADER:
            parents = {parent for one in found for parent in self._hierarchy.parents[one]}
            found = parents if directly else self._hierarchy.ancestors(*found)
        return set(chain(*(self._words_of[one] for one in found))) - {word}


def words(dataset: Dataset) -> set[str]:
    """Return every English label."""
    concepts = read_skos(dataset.path, "en").concepts
    return {label for one in concepts for label in (one.label, *one.alternatives)}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Return the precision and recall of synonyms and of broader terms, each space on its own vocabulary.

    Precision counts only the pairs of which the thesaurus has both terms. Recall is the share of its terms,
    among those with a synonym or a direct parent in the vocabulary, that get a right one.
    """
    read = cache(read_skos)
    for dataset, space in ((dataset, space) for dataset in datasets for space in spaces):
        concepts = read(dataset.path, space.language).concepts
        reference = Reference(space, concepts)
        entries = stored_entries(space, list(reference.concepts_of))
        coverage = len(set(chain(*reference.concepts_of.values()))) / max(len(concepts), 1)
        for relation, ours in {Relation.SYNONYM: SAME_MEANING, Relation.BROADER: [Relation.BROADER]}.items():
            outcomes: dict[str, list[bool]] = {"precision": [], "recall": []}
            for word, entry in entries.items():
                right = reference.related(word, relation)
                given = [other for other, own in entry if own in ours and other in entries]
                if relation is Relation.SYNONYM:  # Such a pair is in two entries, and counts once.
                    outcomes["precision"] += [other in right for other in given if other > word]
                else:
                    outcomes["precision"] += [other in right for other in given]
                if reference.related(word, relation, directly=True):
                    outcomes["recall"].append(not right.isdisjoint(given))
            for metric, own in outcomes.items():
                group = Group(dataset.name, str(relation), [space.name], len(own), coverage)
                yield from group.means([metric], np.array(own, float).reshape(1, -1, 1), settings.seed)
