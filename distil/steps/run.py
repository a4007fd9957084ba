"""Hold what the steps of one command share."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.distil.vocabulary.words import CorpusReader

Result = TypeVar("Result")


@dataclass
class Run:
    """One command's store, its options that no recipe records, and the work that its steps share."""

    store: Store
    replace: bool = False  # A space that has another recipe may be rebuilt.
    device: str = "auto"
    precision: str = "auto"
    reuse: bool = False  # Keep earlier work on the words that the corpus has hardly changed.
    earlier_phrases: frozenset[str] = frozenset()  # The headwords that an update may keep.
    fresh: bool = False  # Rebuild even a space that has its recipe.
    waiting: list[Any] = field(default_factory=list)  # The steps that have yet to start.
    selections: dict[Hashable, Any] = field(default_factory=dict)  # Of earlier steps. See `Encode.select`.
    revisions: dict[str, str] = field(default_factory=dict)  # The pinned revision of each model, by name.
    counts: Counter[str] = field(default_factory=Counter)  # mentions, padding and encoded
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))  # By stage.
    cosine_to_earlier: float | None = None  # Of the vectors of the last result that replaced a space.
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", self.device):
            raise InputError(f"There is no device {self.device!r}. Choose auto, cpu, cuda, cuda:N or mps.")

    @property
    def connection(self) -> Connection:
        """The store's main connection."""
        return self.store.connection

    def once(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Return `function(*arguments)`, calling it only the first time that a step asks."""
        if (function, arguments) not in self._results:
            self._results[function, arguments] = function(*arguments)
        result: Result = self._results[function, arguments]
        return result

    def reader(self, corpus: Corpus) -> CorpusReader:
        """Return the corpus's reader, through which all steps together read it from the store only once."""
        return self.once(CorpusReader, self.connection, corpus)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Add the time of a block to that of the stage `name`, less that of any stage inside it."""
        began, counted = time.perf_counter(), sum(self.seconds.values())
        yield
        inner = sum(self.seconds.values()) - counted
        self.seconds[name] += time.perf_counter() - began - inner
