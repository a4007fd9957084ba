"""Describe a term: a word or phrase, with all the token sequences that count as a mention of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from psycopg.types.json import Jsonb

from wordstill.ingest.text.tokens import Tokeniser, tokeniser

Fit = Literal["ordinary", "opening", "other"]


@dataclass(frozen=True)
class Form:
    """Describes one spelling of a term in a corpus.

    `fit` says whether it has the term's ordinary case: always ("ordinary"), only when it opens a sentence
    ("opening"), or never ("other"). `anchor` is its rarest token, whose postings are used to find it.
    """

    tokens: tuple[str, ...]
    ids: tuple[int, ...]
    anchor: int
    occurrences: int
    fit: Fit
    opens_as_plural: bool


@dataclass(frozen=True)
class Term:
    """Describes a word or phrase, and the forms in which it occurs in a corpus."""

    text: str
    forms: tuple[Form, ...]
    aliases: tuple[str, ...] = ()  # Other folded spellings that name it.
    unseen: tuple[str, ...] = ()  # Its singular or plural, if the corpus lacks that. A query may have it.
    is_support: bool = False  # True if it was not asked for, but added so that a step has enough data.
    tokeniser: Tokeniser = field(default=tokeniser("en"), compare=False, repr=False)  # Its corpus's.

    @property
    def frequency(self) -> int:
        """Return the number of occurrences of all forms together."""
        return sum(form.occurrences for form in self.forms)

    @property
    def token_ids(self) -> tuple[tuple[int, ...], ...]:
        """Return the token ids of each form."""
        return tuple(form.ids for form in self.forms)

    @property
    def forms_json(self) -> Jsonb:
        """Return the forms as a JSON value for the store."""
        return Jsonb([vars(form) for form in self.forms])

    @property
    def usual_spelling(self) -> str:
        """Return a one-token term in its ordinary case, such as Paris, and any other term as `text`."""
        usual = [form for form in self.forms if form.fit == "ordinary" and len(form.tokens) == 1]
        fold = self.tokeniser.fold
        return next((form.tokens[0] for form in usual if fold(form.tokens[0]) == self.text), self.text)

    def find_in(self, sentence: str, first_token: int | None = None) -> tuple[int, int] | None:
        """Return the character span of a mention in a sentence, or None if there is none.

        With `first_token` (counting from 1), the mention must start at that token. Otherwise it is the first
        in the term's ordinary case or, failing that, the first in any case.
        """
        spans, fold = self.tokeniser.spans(sentence), self.tokeniser.fold
        tokens = tuple(sentence[start:end] for start, end in spans)
        fallback = None
        for first in range(len(tokens)) if first_token is None else [first_token - 1]:
            for last in (first + length - 1 for length in self._lengths if first + length <= len(tokens)):
                if tuple(map(fold, found := tokens[first : last + 1])) in self._folded:
                    span = spans[first][0], spans[last][1]
                    fit = next((form.fit for form in self.forms if form.tokens == found), None)
                    if fit == "ordinary" or (fit == "opening" and first == 0):
                        return span
                    fallback = fallback or span
        return fallback

    @cached_property
    def _folded(self) -> set[tuple[str, ...]]:
        sequences = [*(form.tokens for form in self.forms), *map(self.tokeniser.tokens, self.unseen)]
        return {tuple(map(self.tokeniser.fold, tokens)) for tokens in sequences}

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted(set(map(len, self._folded)), reverse=True)
