"""Declare the options of `distil run`. They are also keys of a recipe file, and fields of `Recipe`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Annotated, Literal

from wordstill.db.errors import InputError
from wordstill.db.settings import Setting, Settings, settings_of
from wordstill.ingest.terms.parts_of_speech import PartOfSpeech

DEFAULT_LAYER = 5
LONGEST_DOMAIN = 100
SENSE_WORDS = 100  # How many words `distil senses` takes if none is named.
MOST_MENTIONS = 100_000
LONGEST_SENTENCE = 32_767  # In words.

Batch = Annotated[int, Setting("Pairs or words in one step of training.", 2, 20_000)]
Epochs = Annotated[int, Setting("Passes over the training data.", 1, 100_000)]
Rate = Annotated[float, Setting("The learning rate.", 1e-9, 100)]
Seed = Annotated[int, Setting("The same input and seed give the same result.", 0, 2**63 - 1)]
Words = Annotated[Sequence[str], Setting("The words and phrases, one to a line.", metavar="FILE")]


PAIRS = Setting(
    "The most pairs to ask the entailment model about. Default: at most one for each word, up to 20,000.",
    0,
    10**8,
    "N",
    "auto",
)


class Judging(Settings):
    """The options of `distil judge`. They are stored with the space, and its updates keep them."""

    pairs: Annotated[int | Literal["auto"], PAIRS] = "auto"
    corpus: Annotated[str | None, Setting("Read this corpus for evidence. Default: the space's own.")] = None
    language: Annotated[str | None, Setting("Of imported vectors with no corpus. Default: en.")] = None


class WordOptions(Settings):
    """The options that choose a corpus, and the words of it that get vectors."""

    corpus: Annotated[str | None, Setting("Default: the last corpus ingested.")] = None
    words: Words | None = None
    top: Annotated[int | None, Setting("Take only the N most frequent content words.", 1, 10**9)] = None
    min_count: Annotated[
        int | Literal["auto"] | None,
        Setting("Take every term with N uses. The default recipe and fast take 5.", 1, 10**9, "N", "auto"),
    ] = None
    include: Annotated[Sequence[str], Setting("One more word. Repeatable.", metavar="WORD")] = ()
    multiword: Annotated[
        bool | None, Setting("Add the corpus's multi-word terms, as the default recipe and fast do.")
    ] = None
    phrases: Annotated[bool, Setting("Add the most frequent two-word collocations.")] = False
    pos: Annotated[PartOfSpeech | None, Setting("Keep only this part of speech. Needs spaCy.")] = None
    lemmas: Annotated[bool | None, Setting("Count built as build, as the default recipe and fast do.")] = None
    forms: Annotated[
        str | os.PathLike[str] | None,
        Setting("Two columns, form and lemma, to count inflections as one word.", metavar="FILE"),
    ] = None
    plurals: Annotated[bool, Setting("Count English plurals as the singular.")] = True
    support: Annotated[
        int | None, Setting("Add frequent words up to this number, for `ground` to learn from.", 0, 10**9)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for flag, value in (("--top", self.top), ("--min-count", self.floor)):
            if self.words is not None and value is not None:
                raise InputError(f"--words and {flag} both choose the vocabulary. Give one of them.")

    @property
    def floor(self) -> int | str | None:
        """The fewest uses that a term of the vocabulary may have, if that is set."""
        return self.min_count


def word_options_of(method: type[Settings]) -> set[str]:
    """Return the word options that a method has, except any to which it gives a meaning of its own."""
    own = settings_of(method) if issubclass(method, WordOptions) else {}
    return {name for name, one in settings_of(WordOptions).items() if own.get(name) == one}


class MentionOptions(Settings):
    """The options that choose each word's mentions."""

    strategy: Annotated[str, Setting("A name from `distil strategies`, a .sql file, or a+b.")] = "pmi"
    params: Annotated[
        Mapping[str, str | int | float], Setting("For the strategy. Repeatable.", metavar="NAME=VALUE")
    ] = field(default_factory=dict)
    n: Annotated[int, Setting("Mentions for each word.", 1, MOST_MENTIONS)] = 10
    seed: Seed = 0
    min_words: Annotated[int, Setting("Shortest sentence to choose, in words.", 0, LONGEST_SENTENCE)] = 7
    max_words: Annotated[int, Setting("Longest sentence to choose, in words.", 1, LONGEST_SENTENCE)] = 60
    pmi_floor: Annotated[int, Setting("Fewest sentences that a PMI partner must share.", 1, 10**9)] = 5
    pmi_cap: Annotated[int, Setting("Past this many mentions, PMI is sampled. 0: never.", 0, 10**9)] = 2000
    pad: Annotated[bool, Setting("Make up a shortfall with random mentions.")] = True
    varied: Annotated[bool | None, Setting("Avoid sentences that differ only in names and numbers.")] = None
    focus: Annotated[
        bool | None,
        Setting("Of a whole vocabulary, read mentions only of frequent words, and prompts of key terms."),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_words > self.max_words:
            raise InputError(f"--min-words ({self.min_words}) is above --max-words ({self.max_words}).")


class Recipe(MentionOptions, WordOptions):
    """A recipe given as the options of `distil run`. None leaves a choice to the corpus or to the default."""

    ordinary_case: Annotated[bool, Setting("Prefer apple to Apple Inc.")] = True
    model: Annotated[str | None, Setting("A Hugging Face name, or a folder. Default: by the language.")] = (
        None
    )
    encoding: Annotated[
        str | None,
        Setting("layer:N, last, mask, avg, all, input, sentence, iso:N, prompt:TEXT and more. Repeatable."),
    ] = None
    domain: Annotated[
        str | None,
        Setting("The field's name, such as PostgreSQL, to put before each prompt.", metavar="TEXT"),
    ] = None
    pooling: Annotated[
        Literal["mean", "normsum", "pc1"] | None, Setting("Default: mean; for topics, normsum.")
    ] = None
    allow_int8: Annotated[bool | None, Setting("Let --precision auto take int8 where that is faster.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.domain is not None and not (
            0 < len(self.domain.strip()) <= LONGEST_DOMAIN and "{}" not in self.domain
        ):
            raise InputError(
                f"--domain takes a name of up to {LONGEST_DOMAIN} characters, such as cardiology."
            )

    @property
    def is_one_step(self) -> bool:
        """Whether it asks for plain pooled vectors, in place of the steps of the default recipe."""
        return (self.model, self.encoding, self.pooling) != (None, None, None)
