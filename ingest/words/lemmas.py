"""Find the lemma of each inflected word of a corpus.

A dictionary proposes a lemma, but knows no context. So the corpus may refuse it, where it uses the form as a
word of its own: as a name (Windows), as a noun (meeting), or almost alone (troops).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from os.path import commonprefix
from statistics import fmean

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.words.blocks import Block
from wordstill.ingest.words.data import table_in
from wordstill.ingest.words.dictionary import Dictionary, has_dictionary
from wordstill.ingest.words.tokens import tokeniser
from wordstill.ingest.words.usage import Word, noun_shares, read_words, sample_sentences

NOUN_SHARE = 0.2  # A form is a noun if this share of its uses show it. Most uses of any noun do not.
PRIOR_USES = 2  # What words with the same ending show counts as so many uses of each.
LONE_USES = 20  # A form stands alone if it has so many uses, and as many more for each use of another form.

Proposals = dict[Word, list[str]]  # An inflected word's lemma, and any lemma of that.


def find_lemmas(connection: Connection, corpus: Corpus, blocks: Iterable[Block]) -> dict[str, str]:
    """Map each inflected word to its lemma, both folded. No lemma is itself a key.

    A lemma need not occur in the corpus. The map is empty for a language that has no dictionary.
    """
    if not has_dictionary(corpus.language):
        return {}
    words = read_words(connection, corpus)
    proposals = _propose(corpus, words)
    shares = noun_shares(connection, corpus, list(proposals), blocks)
    return _Consent(corpus.language, words, proposals, shares).lemmas()


def find_family(connection: Connection, corpus: Corpus, word: str) -> dict[str, str]:
    """Return the part of the map of `find_lemmas` that concerns one word, without reading the whole corpus.

    It judges by a sample of the sentences of that word's relatives, so a borderline form may differ.
    """
    dictionary = Dictionary(corpus)
    words = read_words(connection, corpus, [_stem(word)])
    lemmas = {word, *(lemma for form, listed in _propose(corpus, words).items() if form.text == word for lemma in listed)}
    lemmas |= {lemma.lower() for known in lemmas for lemma in dictionary.lemmas(known, ())}
    words = read_words(connection, corpus, {_stem(form) for form in lemmas | dictionary.forms(lemmas)})
    proposals = {
        form: listed for form, listed in _propose(corpus, words).items() if lemmas & {form.text, *listed}
    }
    forms = list(proposals)
    shares = noun_shares(connection, corpus, forms, sample_sentences(connection, corpus, forms))
    return _Consent(corpus.language, words, proposals, shares).lemmas()


def _stem(word: str) -> str:
    return word[: max(len(word) - 3, 3)]


def _propose(corpus: Corpus, words: Sequence[Word]) -> Proposals:
    """Return the dictionary's lemmas for the words that are inflected and are not names."""
    dictionary, fold = Dictionary(corpus), tokeniser(corpus.language, corpus.rules).fold
    used = {word.text for word in words}
    proposals = {}
    for word in words:
        lemmas = dictionary.lemmas(word.spelling, used)
        # A capital that the lemma lacks marks a name or a German noun. A single one may be a title's.
        if lemmas and not (word.spelling[0].isupper() and lemmas[0].islower() and word.frequency > 1):
            proposals[word] = [fold(lemma) for lemma in lemmas]
    return proposals


class _Consent:
    """Decides which of the proposed lemmas a corpus accepts."""

    def __init__(
        self, language: str, words: Sequence[Word], proposals: Proposals, shares: Mapping[str, float]
    ) -> None:
        self._language, self._proposals, self._shares = language, proposals, shares
        self._infinitives = tuple(table_in("grammar").get(language, {}).get("infinitives", "").split())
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
            if first in self._uses:
                further = further if first in chosen else []  # A word of its own ends the chain.
            else:
                further = [lemma for lemma in further if lemma in self._uses or self._is_verb(word, lemma)]
            if accepted := [lemma for lemma in (*further, first) if self._accepts(word, lemma)]:
                chosen[word.text] = accepted[0]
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
        if uses >= LONE_USES * (others + 1):
            return False
        # A noun may be a form of another noun (anni), unless it has forms of its own (porta is not porto).
        if len(own) == 1 and not word.plurals and not self._is_verb(word, lemma):
            return True
        as_noun = word.plurals + sum(form.frequency * self._shares[form.text] for form in own)
        usual = self._usual_share[_endings(word.text, lemma)]
        return as_noun + PRIOR_USES * usual < NOUN_SHARE * (uses + PRIOR_USES)

    def _is_verb(self, word: Word, lemma: str) -> bool:
        if self._language == "en":  # A lemma does not show it, so only plurals and superlatives are ruled out.
            return not word.text.endswith(("s", "st"))
        return lemma.endswith(self._infinitives)


def _endings(form: str, lemma: str) -> tuple[str, str]:
    """Return what differs between a form and its lemma: ("ing", "e") for making and make."""
    shared = len(commonprefix([form, lemma]))
    return form[shared:], lemma[shared:]
