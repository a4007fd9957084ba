"""List the evaluation tasks.

To add a task, add a line to `Task` and write a module of the same name in this folder, with two functions:

    words(dataset) -> the set of words that a space needs to cover the dataset
    score(store, spaces, datasets, settings) -> result rows, as `statistics.Group` makes them
"""

from collections.abc import Sequence
from enum import StrEnum
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple, Self

# Groups whose rows name single items. They are printed apart, and not stored.
LISTS = ("queries that gained", "queries that lost", "rules that gained", "rules that lost")

_TRAINING = ("grid", "mix", "topic_weights")


class Spec(NamedTuple):
    """Says which options a task takes, and how its data is laid out."""

    options: Sequence[str] = ()  # The fields of `Settings` that it reads, besides the seed.
    file_per_dataset: bool = False  # Whether each file in a --data folder is a dataset of its own.


class Task(StrEnum):
    """The tasks that `evaluate` can run."""

    THESAURUS = "thesaurus", Spec(["half", "queries", "entries"], file_per_dataset=True)
    TERMS = "terms", Spec(file_per_dataset=True)
    RELATIONS = "relations", Spec(file_per_dataset=True)
    SIMILARITY = "similarity", Spec(["half"], file_per_dataset=True)
    CATEGORISATION = "categorisation", Spec(_TRAINING, file_per_dataset=True)
    CLASSIFICATION = "classification", Spec([*_TRAINING, "leak"])
    SUBSTITUTION = "substitution", Spec(["limit"])
    ONTOLOGY = "ontology", Spec()
    RETRIEVAL = "retrieval", Spec()

    spec: Spec

    def __new__(cls, value: str, spec: Any = None) -> Self:
        """Make a member from a line above. The default lets `Task("ontology")` pass a type check."""
        member = str.__new__(cls, value)
        member._value_ = value
        member.spec = spec
        return member

    def load(self) -> ModuleType:
        """Import the task's module. This is done on demand, because only some tasks need torch."""
        return import_module(f"{__package__}.{self}")
