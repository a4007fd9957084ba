"""A recipe: every choice that decides what a space holds."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from wordstill.db.errors import InputError

DEFAULT_LAYER = 5
MOST_MENTIONS = 100_000
MOST_WORDS_IN_A_SENTENCE = 32_767

POOLINGS = ("mean", "normsum", "pc1")

VOCABULARY_FIELDS = ("corpus", "words", "top", "include", "phrases", "forms", "plurals", "support")
SELECTION_FIELDS = (
    "strategy",
    "params",
    "n",
    "seed",
    "min_words",
    "max_words",
    "pmi_floor",
    "pmi_cap",
    "pad",
    "varied",
)
GRID_FIELDS = ("model", "strategy", "n", "pooling", "encoding")  # A recipe's file may list several of each.

_BOUNDS = {
    "top": (1, 10**9),
    "support": (0, 10**9),
    "n": (1, MOST_MENTIONS),
    "seed": (0, 2**63 - 1),
    "min_words": (0, MOST_WORDS_IN_A_SENTENCE),
    "max_words": (1, MOST_WORDS_IN_A_SENTENCE),
    "pmi_floor": (1, 10**9),
    "pmi_cap": (0, 10**9),
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The fields are the options of `distil run`. None leaves the choice to the corpus or the chain."""

    corpus: str | None = None
    words: Sequence[str] | None = None
    top: int | None = None
    include: Sequence[str] = ()
    phrases: bool = False
    forms: str | os.PathLike[str] | None = None
    plurals: bool = True
    ordinary_case: bool = True
    support: int | None = None
    strategy: str = "pmi"
    params: Mapping[str, str | int | float] = dataclasses.field(default_factory=dict)
    n: int = 10
    seed: int = 0
    min_words: int = 7
    max_words: int = 60
    pmi_floor: int = 5
    pmi_cap: int = 2000
    pad: bool = True
    varied: bool | None = None
    model: str | None = None
    encoding: str | None = None
    pooling: str | None = None

    def __post_init__(self) -> None:
        for field, (least, most) in _BOUNDS.items():
            if (value := getattr(self, field)) is not None and not least <= value <= most:
                raise InputError(f"{option_of(field)} must be between {least:,} and {most:,}, not {value:,}.")
        if self.words is not None and self.top is not None:
            raise InputError("--words and --top both choose the vocabulary. Give one of them.")
        if isinstance(self.words, str) or isinstance(self.include, str):
            raise InputError(
                "`words` and `include` are lists of words. To read a file, use read_words(path)."
            )
        if self.pooling not in (None, *POOLINGS):
            raise InputError(f"There is no pooling {self.pooling!r}. Choose from: {', '.join(POOLINGS)}.")
        if self.min_words > self.max_words:
            raise InputError(f"--min-words ({self.min_words}) is above --max-words ({self.max_words}).")


def command_line(resolved: Mapping[str, Any], name: str) -> list[str]:
    """The command that builds a space from its stored recipe."""
    command = ["distil", "run", "--name", name]
    for field in fields(Recipe):
        value = resolved.get(field.name, field.default)
        if value == field.default:
            continue
        if field.name == "words":
            command += ["--words-of", name]
        elif field.name == "params":
            command += [part for key, item in value.items() for part in ("--param", f"{key}={item}")]
        elif isinstance(value, bool):
            command.append(option_of(field.name if value else f"no_{field.name}"))
        else:
            for item in value if isinstance(value, list) else [value]:
                command += [option_of(field.name), str(item)]
    return command


def option_of(field: str) -> str:
    return "-n" if field == "n" else "--" + field.replace("_", "-")
