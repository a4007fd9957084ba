"""Split and stem text as a search engine's standard analyser does."""

from collections.abc import Iterable

import regex

from wordstill.db.connection import Connection

Tokens = tuple[str, ...]

# Unicode's word boundaries (UAX 29), as Lucene's StandardTokenizer has them. It takes each ideograph or
# pictograph alone, and a run of Thai or the like whole, and has no use for such numbers as ½ and ².
_MARKS = r"[\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}]*+"
_LETTER, _HEBREW, _DIGIT = r"[\p{WB=ALetter}\p{WB=Hebrew_Letter}]", r"\p{WB=Hebrew_Letter}", r"\p{WB=Numeric}"
_LINK = rf"(?:\p{{WB=ExtendNumLet}}{_MARKS})"
_RUN = rf"""(?: \p{{WB=Katakana}}{_MARKS} )++ | (?:
    {_HEBREW}{_MARKS} (?: ' | "{_MARKS}{_HEBREW} ) {_MARKS}
    | {_LETTER}{_MARKS} (?: [\p{{WB=MidLetter}}\p{{WB=MidNumLet}}']{_MARKS} {_LETTER}{_MARKS} )*+
    | {_DIGIT}{_MARKS} (?: [\p{{WB=MidNum}}\p{{WB=MidNumLet}}']{_MARKS} {_DIGIT}{_MARKS} )*+ )++"""
_TOKEN = regex.compile(
    rf"""{_LINK}*+ (?:{_RUN}) (?: {_LINK}++ (?:{_RUN})? )*+
    | [\p{{Han}}\p{{Hiragana}}]{_MARKS} | (?: \p{{LB=Complex_Context}}{_MARKS} )++
    | \u200d* \p{{ExtPict}}{_MARKS} (?: (?<=\u200d) \p{{ExtPict}}{_MARKS} )*+""",
    regex.VERBOSE,
)

_STEM = """
    SELECT word, coalesce(ts_lexize((SELECT wordstill.stemmer(%s)), word), ARRAY[word])
    FROM unnest(%b::text[]) AS word
"""


def engine_tokens(text: str) -> Tokens:
    """Return the tokens of a text, in lower case."""
    if text.isascii() and text.isalpha():  # Most are, and the pattern is slow.
        return (text.lower(),)
    # Lucene lowers each letter by itself, so it adds no dot to İ, and knows no final sigma.
    return tuple(_TOKEN.findall(text.replace("İ", "i").replace("Σ", "σ").lower()))


def engine_stems(connection: Connection, language: str, terms: Iterable[str]) -> dict[str, Tokens]:
    """Map each term to the stems of its tokens, less stop words. An engine cannot tell equal ones apart."""
    tokens = {term: engine_tokens(term) for term in terms}
    stems = find_stems(connection, language, (token for own in tokens.values() for token in own))
    return {term: tuple(stems[token] for token in own if token in stems) for term, own in tokens.items()}


def find_stems(connection: Connection, language: str, words: Iterable[str]) -> dict[str, str]:
    """Map each word to its stem, and leave out the stemmer's stop words.

    Search engines use the same Snowball stemmers as PostgreSQL. Where it has none, a word is its own stem.
    """
    found = connection.execute(_STEM, [language, list(set(words))])
    return {word: stems[0] for word, stems in found if stems}
