"""Hold and check the options of an evaluation."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from wordstill.db.errors import InputError
from wordstill.query.evaluation.tasks import Task


class Half(StrEnum):
    """One of two fixed parts of a benchmark's items: one to tune on, and one to test on."""

    TUNE = "tune"
    TEST = "test"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of an evaluation. `Task` lists which of them each task takes."""

    seed: int = 0
    half: Half | None = None
    queries: Sequence[str] | None = None
    entries: bool = False
    grid: bool = True
    leak: bool = True
    mix: Sequence[str] = ()
    topic_weights: bool = False
    limit: int | None = None

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError(f"--seed must be 0 or more, not {self.seed}.")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"--limit must be 1 or more, not {self.limit}.")

    def for_task(self, task: Task) -> dict[str, Any]:
        """Return the settings that `task` uses, or raise InputError if any other is not at its default."""
        used = ("seed", *task.spec.options)
        for field in fields(self):
            if field.name not in used and getattr(self, field.name) != field.default:
                option = "--" + "no-" * (field.default is True) + field.name.replace("_", "-")
                takers = " and ".join(other for other in Task if field.name in other.spec.options)
                raise InputError(f"{option} is for {takers}, not {task}. Leave it out.")
        return {name: getattr(self, name) for name in used}

    def keeps(self, *words: str) -> bool:
        """Return whether a word or a pair is in the chosen half.

        The half depends only on a hash of the words, so a test item is never used for tuning.
        """
        if self.half is None:
            return True
        key = "\t".join(sorted(word.lower() for word in words))
        return (hashlib.sha256(key.encode()).digest()[0] % 2 == 1) == (self.half is Half.TEST)
