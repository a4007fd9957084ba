"""Find the lemma of each inflected word of a corpus.

A dictionary proposes a lemma, but knows no context. So the corpus may refuse it, where it uses the form as a
word of its own: as a name (Windows), as a noun (meeting), or almost alone (troops).
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from statistics import fmean

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.terms.dictionary import Dictionary, has_dictionary
from wordstill.ingest.text.blocks import Block, token_mask
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.data import table_in
from wordstill.ingest.text.tokens import MARK, tokeniser

MOST_WORDS = 200_000
LARGE_CORPUS = 20_000_000  # Here words with one or two uses are much of the work, and add little.

NOUN_SHARE = 0.15  # A form is a noun if this share of its uses show it. Most uses of any noun do not.
FEMININE_SHARE = 0.6  # To tell a noun from an adjective takes more, since both may follow an article.
PRIOR_USES = 2  # What words with the same ending show counts as so many uses of each.
LONE_USES = 20  # A form stands alone if it has so many uses, and as many more for each use of another form.
LONE_VERB_USES = 5  # Fewer do for the only form of a verb, which is an adjective: sophisticated.

_OLD_SHARP_S = re.compile("(?<![aeiouäöü]{2})ß(?!en?$)")  # Not that of heiß, nor of Maße beside Masse.


@dataclass(eq=False, slots=True)
class Word:
    """A row of `wordstill.word`, with its tokens."""

    text: str
    frequency: int
    token_ids: list[int]
    plurals: int  # The uses of its English plural, which `frequency` includes.
    spelling: str  # As it is usually written inside a sentence.


Proposals = dict[Word, list[str]]  # An inflected word's lemma, and any lemma of that.


def read_words(connection: Connection, corpus: Corpus) -> list[Word]:
    """Return the most frequent of the corpus's words."""
    values = {"corpus": corpus.id, "most": MOST_WORDS, "fewest": 3 if corpus.words > LARGE_CORPUS else 1}
    return [Word(**row) for row in sqlfile.load(__file__, "read_words").run(connection, values, binary=True)]


def _noun_shares(
    connection: Connection, corpus: Corpus, words: Sequence[Word], blocks: Iterable[Block]
) -> dict[str, float]:
    """Return the share of each word's uses that show it to be a noun. It is 0 without a grammar's lists.

    A use counts in full between a determiner and a function word or mark: "the meeting was". Where adjectives
    follow their noun, the determiner alone counts half, as does what follows an English gerund.
    """
    grammar = table_in("grammar").get(corpus.language)
    if not grammar or not words:
        return {word.text: 0 for word in words}
    after_gerunds = grammar.get("after_gerunds", "").split()
    is_determiner = token_mask(connection, corpus, grammar["determiners"].split())
    is_function = is_determiner | token_mask(connection, corpus, function_words(corpus.language), MARK)
    is_stop = token_mask(connection, corpus, after_gerunds)
    owner = np.full(len(is_stop), -1, np.int32)
    token_ids = [id_ for word in words for id_ in word.token_ids]
    owner[token_ids] = np.repeat(np.arange(len(words)), [len(word.token_ids) for word in words])
    is_gerund = np.array([word.text.endswith("ing") for word in words])
    uses, as_noun = np.zeros((2, len(words)))
    for block in blocks:
        places = np.flatnonzero(owner[block.tokens] >= 0)
        owners, following = owner[block.tokens[places]], block.tokens.take(places + 1, mode="clip")
        opens = block.opens
        is_determined = is_determiner[block.tokens[places - 1]] & ~opens[places]
        in_full = is_determined & (is_function[following] | opens[places + 1])
        in_half = is_gerund[owners] & is_stop[following] if after_gerunds else is_determined
        uses += np.bincount(owners, minlength=len(words))
        as_noun += np.bincount(owners, np.maximum(in_full, in_half / 2), len(words))
    return dict(zip([word.text for word in words], (as_noun / np.maximum(uses, 1)).tolist(), strict=True))


def find_lemmas(connection: Connection, corpus: Corpus, blocks: Iterable[Block]) -> dict[str, str]:
    """Map each inflected word to its lemma, both folded. No lemma is itself a key.

    A lemma need not occur in the corpus. The map is empty for a language that has no dictionary.
    """
    if not has_dictionary(corpus.language):
        return {}
    words = read_words(connection, corpus)
    proposals = propose_lemmas(corpus, words)
    shares = _noun_shares(connection, corpus, list(proposals), blocks)
    lemmas = _LemmaFilter(corpus.language, words, proposals, shares).lemmas()
    return _with_reformed_spellings(lemmas, words) if corpus.language == "de" else lemmas


def _with_reformed_spellings(lemmas: dict[str, str], words: Sequence[Word]) -> dict[str, str]:
    """Pool a German word's old spelling with today's, if both are in use: Abschluß, Abschluss."""
    uses: Counter[str] = Counter()
    for word in words:
        uses[lemmas.get(word.text, word.text)] += word.frequency
    for old in uses:
        new = lemmas.get(spelling := _OLD_SHARP_S.sub("ss", old), spelling)
        if new != old and LONE_USES * uses[new] >= uses[old]:
            lemmas[old] = new
    return {form: lemmas.get(lemma, lemma) for form, lemma in lemmas.items()}


def propose_lemmas(corpus: Corpus, words: Sequence[Word]) -> Proposals:
    """Return the dictionary's lemmas for the words that are inflected and are not names."""
    dictionary, fold = Dictionary(corpus), tokeniser(corpus.language, corpus.rules).fold
    uses = {word.text: word.frequency for word in words}
    proposals = {}
    for word in words:
        has_capital = word.spelling[0].isupper()
        if corpus.language == "en":  # Its names do not inflect, but a single capital may be a title's.
            is_name = has_capital and (word.frequency > 1 or word.spelling.isupper())
            lemmas = [] if is_name else dictionary.lemmas(word.spelling, uses)
        elif (lemmas := dictionary.lemmas(word.spelling, uses)) and has_capital and lemmas[0].islower():
            continue  # Häuser and Москвы have lemmas with a capital too.
        if lemmas:
            proposals[word] = [fold(lemma) for lemma in lemmas]
    return proposals


class _LemmaFilter:
    """Decides which of the proposed lemmas a corpus accepts."""

    def __init__(
        self, language: str, words: Sequence[Word], proposals: Proposals, shares: Mapping[str, float]
    ) -> None:
        self._language, self._proposals, self._shares = language, proposals, shares
        grammar = table_in("grammar").get(language, {})
        self._infinitives, self._participles, self._feminines = (
            tuple(grammar.get(key, "").split()) for key in ("infinitives", "participles", "feminines")
        )
        self._uses = {word.text: word.frequency for word in words}
        self._forms: dict[str, list[Word]] = defaultdict(list)
        alike = defaultdict(list)
        for word, lemmas in proposals.items():
            for lemma in lemmas:
                self._forms[lemma].append(word)
                alike[_endings(word.text, lemma)].append(shares[word.text])
        self._usual_share = {endings: fmean(listed) for endings, listed in alike.items()}

    def lemmas(self) -> dict[str, str]:
        """Map each form to the furthest lemma that it may have."""
        chosen: dict[str, str] = {}
        for word, (first, *further) in sorted(self._proposals.items(), key=lambda item: len(item[1])):
            if not further or (first in self._uses and first not in chosen):
                lemma = first  # A word of its own ends the chain: partiti is partito, and not partire.
            elif self._is_verb(word, further[0]):
                lemma = further[0] if first in chosen or first.endswith(self._participles) else first
            else:
                lemma = further[0] if first in chosen or further[0] in self._uses else first
            if self._accepts(word, lemma):
                chosen[word.text] = lemma
        # A word may be both a form and a lemma (found, with founded). It takes the part that has more uses.
        as_lemma: Counter[str] = Counter()
        for form, lemma in chosen.items():
            as_lemma[lemma] += self._uses[form]
        chosen = {form: lemma for form, lemma in chosen.items() if self._uses[form] >= as_lemma[form]}
        return {form: lemma for form, lemma in sorted(chosen.items()) if lemma not in chosen}

    def _accepts(self, word: Word, lemma: str) -> bool:
        own = [word, *(form for form in self._forms.get(word.text, ()) if lemma in self._proposals[form])]
        uses = sum(form.frequency for form in own)
        others = self._uses.get(lemma, 0) + sum(form.frequency for form in self._forms[lemma]) - uses
        is_verb = self._is_verb(word, lemma)
        if uses >= LONE_USES * (others + 1) or (is_verb and uses >= LONE_VERB_USES and not others):
            return False
        # A noun does not change its gender: partita is no form of partito.
        endings = _endings(word.text, lemma)
        if ":".join(endings) in self._feminines and self._shares[word.text] > FEMININE_SHARE:
            return False
        # A noun may be a form of another noun (anni), unless it has forms of its own (porta is not porto).
        if len(own) == 1 and not word.plurals and not is_verb:
            return True
        as_noun = word.plurals + sum(form.frequency * self._shares[form.text] for form in own)
        return as_noun + PRIOR_USES * self._usual_share[endings] < NOUN_SHARE * (uses + PRIOR_USES)

    def _is_verb(self, word: Word, lemma: str) -> bool:
        if self._language == "en":  # Its lemmas have no ending, so only plurals and superlatives are not.
            return not word.text.endswith(("s", "st"))
        # A form that keeps the whole ending is of a noun or adjective that ends like a verb: quartieri.
        return lemma.endswith(self._infinitives) and not word.text.startswith(lemma[:-1])


def _endings(form: str, lemma: str) -> tuple[str, str]:
    """Return what differs between a form and its lemma: ("ing", "e") for making and make."""
    shared = len(commonprefix([form, lemma]))  # noqa: RUF071 (these are words, and not paths)
    return form[shared:], lemma[shared:]
