"""Propose lemmas for words, from simplemma's dictionaries and rules. These know nothing of context."""

import re
from collections.abc import Mapping
from functools import partial

from simplemma.strategies import DefaultStrategy
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from wordstill.db.corpora import Corpus
from wordstill.ingest.text import english
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.tokens import WORD, kind_of, tokeniser

LISTED_WEIGHT = 30  # The corpus must use another spelling so many times as often to overrule the dictionary.

_GERMAN_ADJECTIVE = re.compile(r"(?:lich|ig|igt|isch|bar|los|iv|ell|al|\w{5}end|iert)$")
_GERMAN_NOUN = re.compile(r"[A-ZÄÖÜ].{5,}")  # No dictionary has every compound and loanword.
_NAMES = {"bs": "hbs", "hr": "hbs", "no": "nb", "sh": "hbs", "sr": "hbs"}


def has_dictionary(language: str) -> bool:
    """Return whether simplemma knows a language."""
    return _NAMES.get(language, language) in SUPPORTED_LANGUAGES


class Dictionary:
    """The dictionary of a corpus's language."""

    def __init__(self, corpus: Corpus) -> None:
        self._language = _NAMES.get(corpus.language, corpus.language)
        self._fold = tokeniser(corpus.language, corpus.rules).fold
        self._function_words = function_words(corpus.language)
        self._listed = partial(DefaultStrategy().get_lemma, lang=self._language)

    def lemmas(self, spelling: str, uses: Mapping[str, int]) -> list[str]:
        """Return a word's lemma and any lemma of that, in the dictionary's case: gebaute, gebaut, bauen.

        `uses` counts the corpus's words, which settles what the dictionary leaves open.
        """
        if kind_of(spelling) != WORD or (self._language == "en" and spelling in english.FALSE_PLURALS):
            return []
        is_function_word = (word := self._fold(spelling)) in self._function_words
        chain = {word: spelling}
        # English inflects a word only once: founded is a form of found, but not of find.
        for _ in range(1 if self._language == "en" else 2):
            lemma = self._lemma(spelling, uses)
            if not lemma or (word := self._fold(lemma)) in chain or len(word) < 2:
                break
            if (word in self._function_words) != is_function_word or ("-" in spelling and word not in uses):
                break
            chain[word] = spelling = lemma
        return list(chain.values())[1:]

    def adjective(self, spelling: str) -> str | None:
        """Return the stem of an inflected German adjective or participle, or None for any other word."""
        word, is_noun = spelling.lower(), spelling[0].isupper()
        if (stem := re.sub("e[mns]?$" if is_noun else "e[mnrs]?$", "", word)) == word:
            return None
        is_listed = (self._listed(stem + "em") or "").islower() and self._listed(word) != word
        return stem if is_listed or (not is_noun and _GERMAN_ADJECTIVE.search(stem)) else None

    def _lemma(self, spelling: str, uses: Mapping[str, int]) -> str | None:
        lemma = self._listed(spelling)
        if self._language == "en":
            return self._english_lemma(spelling, english.IRREGULAR_FORMS.get(spelling, lemma), uses)
        return self._german_lemma(spelling, lemma or spelling, uses) if self._language == "de" else lemma

    def _german_lemma(self, spelling: str, lemma: str, uses: Mapping[str, int]) -> str:
        if lemma.islower() and spelling.startswith(lemma + "d"):
            return lemma + "d"  # A present participle is only ever an adjective: dringend.
        if lemma == spelling and _GERMAN_NOUN.fullmatch(spelling):
            # A compound inflects as its last part does: Seitenumbrüche, Umbrüche, Umbruch.
            bases = [
                spelling[:start] + head.lower()
                for start in range(3, len(spelling) - 4)
                if (head := self._listed(spelling[start:].title()) or "").istitle()
            ]
            bases += (spelling.removesuffix(ending) for ending in ("es", "en", "s", "n", "e"))
            return next((base for base in bases if base != spelling and self._fold(base) in uses), lemma)
        # It lists some nouns under their old spelling.
        return lemma.replace("ß", "ss") if "ss" in spelling and lemma[0].isupper() else lemma

    def _english_lemma(self, spelling: str, lemma: str | None, uses: Mapping[str, int]) -> str | None:
        # It lists some participles only as nouns (writing), and some under an old spelling (fixed: fixe).
        verbs = [verb for verb in english.verbs_of(spelling) if verb in uses]
        if not verbs or (lemma == spelling and spelling.endswith("ed")):
            return lemma
        past = self._listed(spelling.removesuffix("ing") + "ed")
        listed = [verb for verb in (lemma, past) if verb and verb != spelling and verb in uses][:1]
        return max(listed + verbs, key=lambda verb: uses[verb] * (LISTED_WEIGHT if verb in listed else 1))
