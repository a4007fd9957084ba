"""Suggest words of a space in place of one that it lacks."""

import re
from itertools import islice

from wordstill.db.connection import Connection, column
from wordstill.db.spaces import Space
from wordstill.ingest.terms.matching import spelling_of
from wordstill.ingest.terms.spelling import like_escaped, near_patterns, near_spellings

_PARTS_OF_SPEECH = "noun|propn|verb|adj|adv|intj|num|nns?|nnps?|vb[dgnpz]?|jj[rs]?|rb"
_WORDS = (
    "SELECT word FROM wordstill.space_word WHERE space_id = %s AND NOT is_private AND {} "
    "ORDER BY frequency DESC NULLS LAST, position, word"
)


def near_words(connection: Connection, space: Space, word: str, *, only_phrases: bool = False) -> list[str]:
    """Return up to five words of the space that are spelt nearly as `word` is."""
    spelling = spelling_of(word)
    alike = _WORDS.format("word LIKE %s AND word LIKE ANY (%s) AND abs(length(word) - %s) <= 2")
    values = [space.id, "% %" if only_phrases else "%", near_patterns(spelling), len(spelling)]
    return near_spellings(spelling, column(connection, alike, values))


def wrapping_keys(connection: Connection, space: Space, word: str) -> list[str]:
    """Return up to five keys that hold a word behind a prefix or before a tag: /c/en/egret, egret_NOUN."""
    parts = spelling_of(word).split()
    # ILIKE knows the case of only ASCII letters here, so any letter may stand for the others.
    holding = re.sub(r"[^\0-\x7f]", "_", f"%{'_'.join(map(like_escaped, parts))}%")
    keys = column(connection, _WORDS.format("word ILIKE %s"), [space.id, holding])
    bare = "[ _]".join(map(re.escape, parts))
    # A space or an underscore also joins the words of a phrase, so a tag after one must look like a tag.
    tag = rf"[/|#%:.@].*|-[a-z]|[ _](?:(?-i:[A-Z]+\$?)|[a-z]|\d+|{_PARTS_OF_SPEECH})"
    wrapped = re.compile(rf"(?:.*[/:|#▁]|[a-z]{{2}}_)?{bare}(?:{tag})?", re.IGNORECASE)
    return list(islice(filter(wrapped.fullmatch, keys), 5))
