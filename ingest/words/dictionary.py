"""Propose lemmas for words, from simplemma's dictionaries and rules. These know nothing of context."""

from collections.abc import Collection, Container

from simplemma.strategies import DefaultStrategy
from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from wordstill.db.corpora import Corpus
from wordstill.ingest.words import english
from wordstill.ingest.words.content import function_words
from wordstill.ingest.words.tokens import WORD, kind_of, tokeniser

_NAMES = {"bs": "hbs", "hr": "hbs", "no": "nb", "sh": "hbs", "sr": "hbs"}


def has_dictionary(language: str) -> bool:
    """Return whether simplemma knows a language."""
    return _NAMES.get(language, language) in SUPPORTED_LANGUAGES


class Dictionary:
    """The dictionary of a corpus's language."""

    def __init__(self, corpus: Corpus) -> None:
        self._language = _NAMES.get(corpus.language, corpus.language)
        self._fold = tokeniser(corpus.language, corpus.rules).fold
        self._function_words = function_words(corpus.language, corpus.rules)
        self._strategy = DefaultStrategy()

    def lemmas(self, spelling: str, used: Container[str]) -> list[str]:
        """Return a word's lemma and any lemma of that, in the dictionary's case: gebaute, gebaut, bauen.

        `used` holds the corpus's words, which settle what the dictionary leaves open.
        """
        if kind_of(spelling) != WORD:
            return []
        is_function_word = (word := self._fold(spelling)) in self._function_words
        chain = {word: spelling}
        # English inflects a word only once: founded is a form of found, but not of find.
        for _ in range(1 if self._language == "en" else 2):
            lemma = self._lemma(spelling, used)
            if not lemma or (word := self._fold(lemma)) in chain or len(word) < 2:
                break
            if (word in self._function_words) != is_function_word or ("-" in spelling and word not in used):
                break
            chain[word] = spelling = lemma
        return list(chain.values())[1:]

    def forms(self, lemmas: Collection[str]) -> set[str]:
        """Return the folded forms that are listed for any of these folded lemmas."""
        spellings = {*lemmas, *map(str.capitalize, lemmas)}
        tables = [DEFAULT_DICTIONARY_FACTORY.get_dictionary(self._language)]
        tables += [english.irregular_forms()] if self._language == "en" else []
        return {self._fold(form) for table in tables for form, lemma in table.items() if lemma in spellings}

    def _lemma(self, spelling: str, used: Container[str]) -> str | None:
        lemma = self._strategy.get_lemma(spelling, self._language)
        if self._language != "en":
            return lemma
        lemma = english.irregular_forms().get(spelling, lemma)
        if lemma and lemma != spelling and lemma in used:
            return lemma
        # It lists some participles only as nouns (writing), and some under an old spelling (fixed: fixe).
        for verb in english.verbs_of(spelling):
            if verb in used and (lemma != spelling or spelling.endswith("ing")):
                return verb
        return lemma
