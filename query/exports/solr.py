"""Read and write the synonyms format of Solr and Elasticsearch, as Lucene's SolrSynonymParser defines it."""

import re
from collections.abc import Collection, Iterable

import regex

from wordstill.ingest.text.languages import stop_words

ARROW = "=>"

_SPECIAL = re.compile(r"[\\,]|=(?=>)|^#")
# Lucene's tokeniser drops such numbers as ½ and ².
_WORD = regex.compile(r"[\p{L}\p{Nd}][\p{L}\p{Nd}\p{M}]*(?:'[\p{L}\p{M}]+)*")
_LUCENE_ENGLISH = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "
    "they this to was will with".split()
)


def engine_stop_words(language: str) -> Collection[str]:
    """Return the words that an engine's analyser for a language may drop."""
    return _LUCENE_ENGLISH if language == "en" else stop_words(language)


def format_rule(word: str, others: Iterable[str]) -> str:
    """Return the rule `word => word, other, ...`.

    A rule replaces its left side, so the word is repeated on the right.
    """
    return f"{escape(word)} {ARROW} {', '.join(map(escape, [word, *others]))}"


def escape(term: str) -> str:
    """Put a backslash before each character that has a special meaning in a rule."""
    return _SPECIAL.sub(lambda found: "\\" + found[0], term)


def split(text: str, separator: str) -> list[str]:
    """Split the text at each separator that is not escaped. The parts keep their backslashes."""
    parts = [""]
    for piece in re.findall(rf"\\.|{re.escape(separator)}|.", text):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def terms_in(side: str) -> list[str]:
    """Return the unescaped terms in one side of a rule."""
    return [re.sub(r"\\(.)", r"\1", term).strip() for term in split(side, ",") if term.strip()]


def words_in(term: str) -> list[str]:
    """Return the words of a term, without the punctuation between them."""
    return _WORD.findall(term)


def has_word(term: str) -> bool:
    """Return whether the term has a letter or a digit.

    Lucene refuses the whole file if an analyser reduces one term to nothing.
    """
    return bool(_WORD.search(term))


def has_stop_word(term: str, stop_words: Collection[str]) -> bool:
    """Return whether any word of the term is a stop word.

    Lucene refuses the whole file if a stop filter leaves a gap in a phrase.
    """
    return any(word in stop_words for word in words_in(term))


def survives_analysis(term: str, stop_words: Collection[str]) -> bool:
    """Return whether a search engine's analyser would keep the whole term.

    An analyser drops stop words, and punctuation at either end: a rule for `c++` would match `c`.
    """
    words = words_in(term)
    is_whole = bool(words) and term.startswith(words[0]) and term.endswith(words[-1])
    return is_whole and term.isprintable() and not has_stop_word(term, stop_words)
