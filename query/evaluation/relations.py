"""Evaluate the judging of pairs, by files of two words and the relation between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from wordstill.db.connection import Row
from wordstill.db.errors import InputError
from wordstill.db.relations import Relation
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix
from wordstill.distil.options import Judging
from wordstill.distil.relations.candidates import broader_leads
from wordstill.distil.relations.classifier import CLASSES
from wordstill.distil.relations.context import current_inputs, judging_context
from wordstill.distil.relations.evidence import Evidence
from wordstill.distil.relations.judgements import decide
from wordstill.distil.relations.pairs import Flags, Pairs
from wordstill.distil.steps.run import Run
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import plain_word, read_columns
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.statistics import Group

_HEADINGS = (
    ("word1", "word 1", "word", "term"),
    ("word2", "word 2", "neighbour"),
    ("relation", "label"),
)
# The labels of AntSynNET and CogALex. We have no relation for parts, so those count as merely related.
_LABELS: dict[str, str] = {one: one for one in CLASSES} | {
    **dict.fromkeys(["syn", "0"], Relation.SYNONYM),
    **dict.fromkeys(["ant", "antonym", "1"], Relation.CONTRAST),
    **dict.fromkeys(["random", "part_of"], Relation.RELATED),
    **dict.fromkeys(["hyper", "hypernym"], Relation.BROADER),
    "hyponym": Relation.NARROWER,
    "hyp": "broader or narrower",
}


def _labelled(dataset: Dataset) -> list[tuple[str, str, str]]:
    path = dataset.path / "test.tsv" if dataset.path.is_dir() else dataset.path
    pairs = []
    for number, (first, second, label) in read_columns(path, _HEADINGS, required=3):
        if label.lower() not in _LABELS:
            raise InputError(
                f"Line {number:,} of {path} has the relation {label!r}. Use one of: {', '.join(CLASSES)}."
            )
        pairs.append((plain_word(first), plain_word(second), _LABELS[label.lower()]))
    return pairs


def words(dataset: Dataset) -> set[str]:
    """Return the words of every pair."""
    return {word for first, second, _ in _labelled(dataset) for word in (first, second)}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Give each pair the best of the relations that its file uses. Return the accuracy, and each one's F1."""
    names = [space.name for space in spaces]
    for dataset in datasets:
        pairs = _labelled(dataset)
        labels = sorted({label for _, _, label in pairs})
        gold = np.array([labels.index(label) for _, _, label in pairs])
        judged = [_judge_pairs(store, space, [pair[:2] for pair in pairs]) for space in spaces]
        stands_for = np.array([[one in label.split(" or ") for label in labels] for one in CLASSES])
        chosen = np.array([(scores @ stands_for).argmax(axis=1) for scores, _ in judged])
        coverage = float(np.all([is_known for _, is_known in judged], axis=0).mean())
        group = Group(dataset.name, "all", names, len(pairs), coverage)
        yield from group.means(["accuracy"], (chosen == gold).astype(float)[:, :, None], settings.seed)
        for number, label in enumerate(labels):
            group = Group(dataset.name, str(label), names, int((gold == number).sum()), coverage)
            for name, given in zip(names, chosen == number, strict=True):
                yield group.row(name, "f1", 2 * given[gold == number].sum() / (given.sum() + group.items))


def _judge_pairs(store: Store, space: Space, listed: Sequence[tuple[str, str]]) -> tuple[Matrix, Flags]:
    """Return each pair's score for each of `CLASSES`, and whether the space has both its words.

    The entailment model is asked about every pair, unless the space was judged without it.
    """
    judging = Judging(**space.judging or {})
    with judging_context(Run(store), space, current_inputs(space), judging) as context:
        words = list(dict.fromkeys(word for pair in listed for word in pair))
        indices, known = context.indices(words), len(context.entries.words)
        absent = [word for word, index in zip(words, indices, strict=True) if index < 0]
        indices[indices < 0] = known + np.arange(len(absent))
        index_of = dict(zip(words, indices, strict=True))
        given = Pairs(*(np.array([index_of[pair[side]] for pair in listed]) for side in (0, 1)))
        pairs, inverse = given.distinct()
        widened = replace(context, entries=context.entries.with_words(absent))
        judgements = decide(
            Evidence(widened, pairs, broader_leads(widened)), len(pairs) if judging.pairs else 0
        )
    judged = judgements.take(inverse, given.first != pairs.first[inverse])
    # The relation that an entry would give outweighs any other.
    scores = judged.probabilities + (judged.relations[:, None] == np.array(CLASSES, object))
    return scores, np.maximum(given.first, given.second) < known
