"""Evaluate lexical substitution: rank a word's best substitute in a sentence among wrong ones (Wang 2023)."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from wordstill.db.connection import Row
from wordstill.db.spaces import Space, require_vectors
from wordstill.db.store import Store
from wordstill.db.vectors import unit
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.query_vectors import query_vectors
from wordstill.query.evaluation.questions import Question, read_questions
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import SharedWords
from wordstill.query.evaluation.statistics import Group

METRICS = ("mrr", "p@1")
MOST_WRONG = 19

_WithOptions = tuple[Question, list[int]]  # The rows are those that `options_for` returns.


def words(dataset: Dataset) -> set[str]:
    """Return each question's lemma, its best substitute and its wrong ones."""
    return {word for one in read_questions(dataset.path) for word in (one.lemma, one.gold[0], *one.wrong)}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Rank each question's options by their similarity to the target in context, and return MRR and P@1."""
    spaces = [require_vectors(space) for space in spaces]
    listed = [read_questions(dataset.path) for dataset in datasets]
    named = (word for questions in listed for one in questions for word in (one.lemma, *one.gold, *one.wrong))
    shared = SharedWords(spaces, named)
    covered = [
        [(one, options) for one in questions if (options := options_for(one, shared.rows, settings.seed))]
        for questions in listed
    ]
    sampled = [_sample(questions, settings) for questions in covered]
    asked = [(number, *question) for number, questions in enumerate(sampled) for question in questions]
    if not asked:
        return
    queries, notes = query_vectors(store, spaces, [question for _, question, _ in asked])
    ranks = np.empty((len(spaces), len(asked)))
    for index, space in enumerate(spaces):
        candidates = unit(shared.vectors(space))
        for item, (_, _, options) in enumerate(asked):
            similarities = (candidates[options] * queries[index][item]).sum(1)
            ranks[index, item] = (similarities >= similarities[0]).sum()  # The right answer loses ties.
    has_query = np.all([matrix.any(1) for matrix in queries], 0)
    names = [space.name for space in spaces]
    for number, (dataset, questions) in enumerate(zip(datasets, listed, strict=True)):
        own = ranks[:, has_query & np.array([of == number for of, _, _ in asked])]
        coverage = own.shape[1] / max(len(sampled[number]), 1) * len(covered[number]) / len(questions)
        group = Group(dataset.name, "all", names, own.shape[1], coverage, notes)
        yield from group.means(METRICS, np.stack([1 / own, own == 1], -1), settings.seed)


def _sample(questions: list[_WithOptions], settings: Settings) -> list[_WithOptions]:
    if settings.limit is None or settings.limit >= len(questions):
        return questions
    return random.Random(settings.seed).sample(questions, settings.limit)


def options_for(question: Question, rows: dict[str, int], seed: int) -> list[int]:
    """Return the row of the best substitute, followed by the rows of a sample of wrong ones.

    The list is empty if `rows` lacks the best substitute, or has no wrong one.
    """
    fitting = {rows.get(word) for word in (question.lemma, *question.gold)}
    wrong = list(
        dict.fromkeys(rows[word] for word in question.wrong if word in rows and rows[word] not in fitting)
    )
    if not wrong or question.gold[0] not in rows:
        return []
    rng = random.Random(f"{seed} {question.target.start} {question.target.sentence}")
    return [rows[question.gold[0]], *rng.sample(wrong, min(len(wrong), MOST_WRONG))]
