"""Find the lemma of each inflected word of a corpus.

simplemma's dictionary proposes a lemma, but knows no context. So the corpus may refuse it, where it uses the
form as a word of its own: as a name (Windows), as a noun (meeting), or almost alone (troops).
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np
from simplemma.strategies import DefaultStrategy
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.words.blocks import Block
from wordstill.ingest.words.content import function_words, is_content_word
from wordstill.ingest.words.data import lists_in
from wordstill.ingest.words.tokens import tokeniser

MOST_WORDS = 200_000
NOUN_SHARE = 0.2  # A form is a noun if this share of its uses show it,
NOUN_RATIO = 3  # and that is so many times the share of the lemma's other forms.
PRIOR_USES = 2  # The weight of what is expected, beside what a rare word shows.
LONE_RATIO = 20  # A form stands alone if it has so many times the uses of the others,
LONE_USES = 10  # and at least this many.

_DICTIONARY_NAMES = {"bs": "hbs", "hr": "hbs", "no": "nb", "sh": "hbs", "sr": "hbs"}


@dataclass(eq=False, slots=True)
class Word:
    """A row of `wordstill.word`, with the lemmas proposed for it and the signs that it is a noun."""

    text: str
    frequency: int
    token_ids: list[int]
    plurals: int  # The uses of its English plural.
    spelling: str | None  # As it is usually written inside a sentence.
    lemmas: tuple[str, ...] = ()  # Its lemma, and any lemma of that: attaccata has attaccato and attaccare.
    noun_share: float = 0  # The share of its uses that head a noun phrase.


def find_lemmas(connection: Connection, corpus: Corpus, blocks: Iterable[Block]) -> dict[str, str]:
    """Map each inflected word to its lemma, both folded. No lemma is itself a key.

    A lemma need not occur in the corpus. The map is empty for a language that has no dictionary.
    """
    if not has_dictionary(corpus.language):
        return {}
    words = read_words(connection, corpus)
    propose_lemmas(corpus, words)
    measure_nouns(connection, corpus, words, blocks)
    return choose_lemmas(words)


def has_dictionary(language: str) -> bool:
    """Return whether simplemma knows a language."""
    return _DICTIONARY_NAMES.get(language, language) in SUPPORTED_LANGUAGES


def read_words(connection: Connection, corpus: Corpus, only: list[str] | None = None) -> list[Word]:
    """Return the corpus's most frequent words, or those that are listed."""
    values = {"corpus": corpus.id, "most": MOST_WORDS, "only": only}
    return [Word(**row) for row in sqlfile.load(__file__, "read_words").run(connection, values)]


def propose_lemmas(corpus: Corpus, words: Sequence[Word]) -> None:
    """Set each word's `lemmas` from the dictionary."""
    strategy, fold = DefaultStrategy(), tokeniser(corpus.language, corpus.rules).fold
    language = _DICTIONARY_NAMES.get(corpus.language, corpus.language)
    functions = function_words(corpus.language, corpus.rules)
    for word in words:
        spelling, seen = word.spelling or word.text, [word.text]
        if spelling[0].isupper() and word.frequency == 1 and language != "de":
            spelling = word.text
        if word.text not in functions and not is_content_word(word.text, corpus.language, corpus.rules):
            continue
        # English inflects a word only once: founded is a form of found, but not of find.
        for _ in range(1 if language == "en" else 2):
            lemma = strategy.get_lemma(spelling, language)
            if not lemma or fold(lemma) in seen or (lemma.islower() and spelling[0].isupper()):
                break
            if (fold(lemma) in functions) != (word.text in functions):
                break
            seen.append(fold(spelling := lemma))
        word.lemmas = tuple(seen[1:])


def measure_nouns(connection: Connection, corpus: Corpus, words: Sequence[Word], blocks: Iterable[Block]) -> None:
    """Set each word's `noun_share`: how often it follows a determiner, and no content word follows it."""
    determiners = lists_in("determiners").get(corpus.language)
    if not determiners or not words:
        return
    values = {"corpus": corpus.id, "determiners": determiners}
    values["function_words"] = sorted(function_words(corpus.language, corpus.rules))
    (marked,) = sqlfile.load(__file__, "find_function_tokens").run(connection, values)
    size = marked["last"] + 1
    opens, closes = np.zeros((2, size), bool)
    opens[marked["determiners"]], closes[marked["others"]] = True, True
    owner = np.full(size, len(words), np.int32)
    owner[[id_ for word in words for id_ in word.token_ids]] = np.repeat(
        np.arange(len(words)), [len(word.token_ids) for word in words]
    )
    uses, heads = np.zeros((2, len(words) + 1), np.int64)
    for block in blocks:
        is_last = np.zeros(len(block.tokens), bool)
        is_last[np.cumsum(block.lengths) - 1] = True
        places = np.flatnonzero(opens[block.tokens] & ~is_last) + 1
        places = places[is_last[places] | closes[block.tokens.take(places + 1, mode="clip")]]
        owners = owner[block.tokens]
        uses += np.bincount(owners, minlength=len(uses))
        heads += np.bincount(owners[places], minlength=len(uses))
    for word, share in zip(words, (heads / np.maximum(uses, 1)).tolist(), strict=False):
        word.noun_share = share


def choose_lemmas(words: Sequence[Word]) -> dict[str, str]:
    """Return the proposed lemmas to which the corpus consents."""
    by_text = {word.text: word for word in words}
    forms: dict[str, list[Word]] = defaultdict(list)
    for word in words:
        for lemma in word.lemmas:
            forms[lemma].append(word)
    by_inflection = _means((_endings(w.text, l), w.noun_share) for l, ws in forms.items() for w in ws)
    by_ending = _means((l[-2:], w.noun_share) for l, ws in forms.items() for w in ws)

    def consents(word: Word, lemma: str) -> bool:
        own = [word, *(form for form in forms.get(word.text, ()) if lemma in form.lemmas)]
        rest = [form for form in [*forms[lemma], by_text.get(lemma)] if form and form not in own]
        uses, others = _uses(own), _uses(rest)
        if uses >= LONE_USES + LONE_RATIO * others:
            return False
        if _endings(word.text, lemma)[0].endswith("s") and not others:
            return True
        expected = (_heads(rest) + PRIOR_USES * by_ending[lemma[-2:]]) / (others + PRIOR_USES)
        if len(own) > 1 or word.plurals:
            expected = 0  # A noun with forms of its own is no form of another noun: porta and porto.
        usual = by_inflection[_endings(word.text, lemma)]
        shown = (_heads(own) + word.plurals + PRIOR_USES * usual) / (uses + PRIOR_USES)
        return shown < max(NOUN_SHARE, NOUN_RATIO * expected)

    chosen: dict[str, str] = {}
    for word in sorted(words, key=lambda word: len(word.lemmas)):
        lemmas = word.lemmas
        if len(lemmas) > 1 and not (lemmas[0] in chosen if lemmas[0] in by_text else lemmas[1] in by_text):
            lemmas = lemmas[:1]
        if lemma := next((lemma for lemma in reversed(lemmas) if consents(word, lemma)), None):
            chosen[word.text] = lemma
    return {form: lemma for form, lemma in sorted(chosen.items()) if lemma not in chosen}


def _means(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return {key: sum(values) / len(values) for key, values in groups.items()}


def _endings(form: str, lemma: str) -> tuple[str, str]:
    shared = len(commonprefix([form, lemma]))
    return form[shared:], lemma[shared:]


def _uses(words: Iterable[Word]) -> int:
    return sum(word.frequency for word in words)


def _heads(words: Iterable[Word]) -> float:
    return sum(word.frequency * word.noun_share for word in words)
