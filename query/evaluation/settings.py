"""Hold and check the options of an evaluation."""

import hashlib
from collections.abc import Sequence
from typing import Annotated, Literal

from wordstill.db import settings
from wordstill.db.errors import InputError
from wordstill.db.settings import Setting, Values
from wordstill.query.evaluation.tasks import TASKS

Half = Literal["tune", "test"]  # Two fixed parts of a benchmark's items.


class Settings(settings.Settings):
    """The options of an evaluation. `TASKS` lists which of them each task takes."""

    half: Annotated[Half | None, Setting("Thesaurus, similarity: a fixed half of the items.")] = None
    entries: Annotated[bool, Setting("Thesaurus: rank by the stored entries, not by cosine.")] = False
    grid: Annotated[bool, Setting("Classifiers: tune the batch and rate on validation.")] = True
    leak: Annotated[bool, Setting("Classification: keep words that are in two splits.")] = True
    topic_weights: Annotated[bool, Setting("Classifiers: also learn a mix of topic vectors.")] = False
    limit: Annotated[int | None, Setting("Substitution: sample so many questions of each dataset.", 1)] = None
    seed: Annotated[int, Setting("Fixes splits, training and intervals.", 0)] = 0
    queries: Sequence[str] | None = None
    mix: Sequence[str] = ()

    def for_task(self, task: str) -> Values:
        """Return the settings that `task` uses, or raise InputError if any other is not at its default."""
        used = ("seed", *TASKS[task].options)
        for name, value in self.changes().items():
            if name not in used:
                option = "--" + "no-" * (value is False) + name.replace("_", "-")
                takers = " and ".join(other for other in TASKS if name in TASKS[other].options)
                raise InputError(f"{option} is for {takers}, not {task}. Leave it out.")
        return {name: getattr(self, name) for name in used}

    def keeps(self, *words: str) -> bool:
        """Return whether a word or a pair is in the chosen half.

        The half depends only on a hash of the words, so a test item is never used for tuning.
        """
        if self.half is None:
            return True
        key = "\t".join(sorted(word.lower() for word in words))
        return (hashlib.sha256(key.encode()).digest()[0] % 2 == 1) == (self.half == "test")
