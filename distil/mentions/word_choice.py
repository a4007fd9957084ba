"""Turn the options that choose words into the terms of a space."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wordstill.db.connection import Connection
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import Corpus
from wordstill.db.errors import InputError
from wordstill.distil.mentions.vocabulary import collocations, most_frequent_words, resolve_vocabulary
from wordstill.ingest import limits
from wordstill.ingest.words.terms import Matching, Term
from wordstill.ingest.words.tokens import Tokeniser, tokeniser

WORDS_PER_PHRASE = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WordChoice:
    """The options that choose words, with their defaults filled in.

    Steps with equal ones share their terms.
    """

    words: tuple[str, ...] | None
    top: int | None
    include: tuple[str, ...]
    phrases: bool
    support: int
    matching: Matching = field(hash=False)


@dataclass(frozen=True, eq=False)
class ChosenTerms:
    """The terms that a choice of words gives in a corpus."""

    corpus: Corpus
    terms: list[Term]  # Any support words come last.
    absent: list[str]  # Asked for, but never mentioned.

    def with_absent(self) -> list[Term]:
        """Return the terms and, as terms with no forms, the absent words. A prompt needs no mention."""
        own = tokeniser(self.corpus.language, self.corpus.rules)
        return self.terms + [Term(word[: limits.TITLE_CHARACTERS], (), tokeniser=own) for word in self.absent]

    def mentioned(self) -> list[Term]:
        """Return the terms that the corpus mentions, and report the absent words."""
        if all(term.is_support for term in self.terms):
            what = (
                f"none of the listed words ({some_of(self.absent, 5)})" if self.absent else "no content word"
            )
            raise InputError(f"The corpus {self.corpus.name} mentions {what}. Check --words and --corpus.")
        report_absent(self.absent)
        return self.terms


def choose_terms(connection: Connection, corpus: Corpus, choice: WordChoice) -> ChosenTerms:
    """Find the listed or the most frequent words in the corpus, with any phrases and support words."""
    words: Sequence[str] = choice.words or ()
    if choice.top:
        words = most_frequent_words(connection, corpus, choice.top, choice.matching.forms)
    asked = {*(choice.words or ()), *choice.include}
    phrases = []
    if choice.phrases:
        phrases = collocations(connection, corpus, max(len(words) // WORDS_PER_PHRASE, 20))
        log.info("Found %s%s.", counted(len(phrases), "phrase"), ": " + some_of(phrases) if phrases else "")
    found = resolve_vocabulary(connection, corpus, [*words, *sorted(asked), *phrases], choice.matching)
    if merged := [f"{form} as {word}" for form, word in found.merged.items() if form in asked]:
        log.info("Counted as another word: %s.", some_of(merged))
    return ChosenTerms(corpus, found.terms + _support(connection, corpus, found.terms, choice), found.absent)


def _support(
    connection: Connection, corpus: Corpus, chosen: Sequence[Term], choice: WordChoice
) -> list[Term]:
    """Return the support words: the most frequent others, to make the vocabulary up to `choice.support`."""
    if len(chosen) >= choice.support:
        return []
    frequent = most_frequent_words(connection, corpus, choice.support, choice.matching.forms)
    taken = {term.text for term in chosen} | {term.token_ids for term in chosen}
    others = [
        replace(term, is_support=True)
        for term in resolve_vocabulary(connection, corpus, frequent, choice.matching).terms
        if taken.isdisjoint([term.text, term.token_ids])
    ]
    return others[: choice.support - len(chosen)]


def report_absent(words: list[str]) -> None:
    """Warn of words that were asked for, but that the corpus never mentions."""
    if words:
        log.warning("No mention in the corpus, for %s: %s.", counted(len(words), "word"), some_of(words, 50))


def spellings(words: Sequence[str], tokeniser: Tokeniser) -> tuple[str, ...]:
    """Return the words as a corpus spells them, sorted and each once."""
    return tuple(sorted({tokeniser.spelling(word) for word in words} - {""}))
