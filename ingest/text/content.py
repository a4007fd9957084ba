"""Decide which of a corpus's spellings are content words, and so may have an entry."""

from functools import cache

import regex

from wordstill.ingest.text.data import table_in
from wordstill.ingest.text.folding import fold_in
from wordstill.ingest.text.languages import CHINESE, stop_words
from wordstill.ingest.text.tokens import CODE, WORD, kind_of

LONGEST_IDENTIFIER = 63  # As in PostgreSQL. Longer strings are data.
LONGEST_STOP_WORD = 4

_NOT_A_WORD = regex.compile(
    r"""
      ^(?:https?://|www\.) | @                            # An address,
    | \.(?:com|org|edu|gov|info|(?:co|ac)\.[a-z]{2})$     # or a host.
    | ^\d[\d.,:]*+(?!\p{L}$)\p{L}*+$                      # A number and a suffix: 19th, 1990s, 5km.
    | ^(?:\d\d|\d[.,:]\d)[\d.,:]*+(?![-_]\p{L}{2})        # Others that start as one: 3.5x, 640x480.
    | ^\d++[-‐]\d | ^\d[x×](?![g-z])                      # 1-2cm, 2x4, 0x1f
    | ^v\d | \d\.\d++\.\d | ^\p{L}\.\d                    # A version or a section: v2, 1.2.3b, F.12.
    | \d{6} | (?:\d++\D++){3}\d                           # A serial number.
    | ^(?:early|mid|late)-\d                              # A date: mid-1990s.
    | ^(?=(?:\D*+\d){2})[\da-f-]{7,}$                     # A hash.
    """,
    regex.VERBOSE,
)
# One letter, unless it is Chinese, or two hiragana, which are particles and endings.
TOO_SHORT = regex.compile(r"\P{Han}|\p{Hiragana}{2}")
_TWO_LETTERS = regex.compile(r"\p{L}.*\p{L}|^\p{L}-?\d{1,3}(?:[-_]\d\d)?$|^\d\p{L}$")


@cache
def function_words(language: str) -> frozenset[str]:
    """Return a language's folded function words: articles, pronouns, prepositions, auxiliaries and so on.

    Published stop lists also hold words such as city and year. So where there is no list of our own, only
    their short words are taken: function words are nearly always short.
    """
    if language == "en":
        return stop_words(language)
    if listed := table_in("function_words").get("zh" if language in CHINESE else language):
        return frozenset(fold_in(language, word) for word in listed.split())
    return frozenset(word for word in stop_words(language) if len(word) <= LONGEST_STOP_WORD)


def is_content_word(spelling: str, language: str) -> bool:
    """Return whether a folded token is a word or an identifier, and not a function word."""
    if spelling in function_words(language):
        return False
    if len(spelling) <= 2 and TOO_SHORT.fullmatch(spelling):
        return False
    kind = kind_of(spelling)
    if kind == WORD:
        return not spelling.endswith("'")
    return (
        kind == CODE
        and len(spelling) <= LONGEST_IDENTIFIER
        and _TWO_LETTERS.search(spelling) is not None
        and _NOT_A_WORD.search(spelling) is None
    )
