"""List the evaluation tasks. Each is a module of its name in this folder, as CONTRIBUTING.md describes."""

from collections.abc import Sequence
from typing import NamedTuple

# Groups whose rows name single items. They are printed apart, and not stored.
LISTS = ("queries that gained", "queries that lost", "rules that gained", "rules that lost")

_TRAINING = ("grid", "mix", "topic_weights")


class Task(NamedTuple):
    """Says which options a task takes, and how its data is laid out."""

    options: Sequence[str] = ()  # The fields of `Settings` that it reads, besides the seed.
    file_per_dataset: bool = False  # Whether each file in a --data folder is a dataset of its own.


TASKS = {
    "thesaurus": Task(["half", "queries", "entries"], file_per_dataset=True),
    "terms": Task(file_per_dataset=True),
    "relations": Task(file_per_dataset=True),
    "skos": Task(file_per_dataset=True),
    "similarity": Task(["half"], file_per_dataset=True),
    "categorisation": Task(_TRAINING, file_per_dataset=True),
    "classification": Task([*_TRAINING, "leak"]),
    "substitution": Task(["limit"]),
    "ontology": Task(),
    "retrieval": Task(),
}
