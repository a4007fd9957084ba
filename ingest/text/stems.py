"""Stem words with PostgreSQL's Snowball stemmers, which search engines use too."""

from collections.abc import Iterable

from wordstill.db.connection import Connection

_STEM = """
    SELECT word, coalesce(ts_lexize((SELECT wordstill.stemmer(%s)), word), ARRAY[word])
    FROM unnest(%b::text[]) AS word
"""


def find_stems(connection: Connection, language: str, words: Iterable[str]) -> dict[str, str]:
    """Map each word to its stem, and leave out the stemmer's stop words.

    Where the server has no stemmer for the language, a word is its own stem.
    """
    found = connection.execute(_STEM, [language, list(set(words))])
    return {word: stems[0] for word, stems in found if stems}
