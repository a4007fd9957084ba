"""Split a sentence into tokens. Every character but white space belongs to exactly one."""

import re
import unicodedata
from functools import cache

import regex

WORD, CODE, NUMBER, MARK = "word", "code", "number", "mark"

# Where an apostrophe ends a word of its own (dell'acqua), or starts a suffix (İzmir'de).
_ELIDING = frozenset({"ca", "co", "fr", "fur", "it", "lb", "lij", "lmo", "mt", "oc", "rm", "sc", "scn", "wa"})
_SUFFIXING = frozenset({"az", "crh", "tr"})

_ADDRESS = r"""(?:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]'’”]|\w[\w.+-]{0,63}+@\w[\w-]*+(?:\.[\w-]++)+"""
_JOINER = r"[-‐.·]|(?<=\d)[,:](?=\d)|(?<=[A-Z])&(?=[A-Z])"  # well-worn, 3.15, 1,500, AT&T
_PROGRAMMING = r"(?:(?<=[A-Za-z])(?:\+\+|\#)(?![\w+]))?"  # C++, F#

_PLAIN_WORD = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+(?:[-‐'’·][\p{L}\p{M}\u200c\u200d]+)*(?:['’]|\+\+|#)?")
_LETTER = regex.compile(r"\p{L}")


class Tokeniser:
    """Splits sentences into tokens by the rules of one language.

    Hyphenated words, numbers, URLs and e-mail addresses are single tokens.
    """

    def __init__(self, language: str) -> None:
        if language in _ELIDING:
            word = rf"\w++(?:(?:{_JOINER})\w++)*(?:['’](?=\w)|{_PROGRAMMING})"
        elif language in _SUFFIXING:
            word = rf"(?:(?<=\w)['’])?\w++(?:(?:{_JOINER})\w++)*{_PROGRAMMING}"
        else:
            word = rf"\w++(?:(?:{_JOINER}|['’](?![sS]\b))\w++)*{_PROGRAMMING}|(?<=\w)['’][sS]\b"
        # No group is possessive: before Python 3.11.5, `re` matches those wrongly.
        pattern = rf" ?+([A-Za-z]++(?=[ ,;)]|\.\Z)|{_ADDRESS}|{word}|\S)"
        # `re` is the faster, but its \w leaves out the combining marks that many scripts need.
        self._ascii, self._unicode = re.compile(pattern), regex.compile(pattern)

    def tokens(self, text: str) -> list[str]:
        """Return the tokens of a text."""
        return (self._ascii if text.isascii() else self._unicode).findall(text)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end offset of each token of a text."""
        return [found.span(1) for found in (self._ascii if text.isascii() else self._unicode).finditer(text)]


@cache
def tokeniser(language: str) -> Tokeniser:
    """Return the cached tokeniser for a language."""
    return Tokeniser(language)


def fold(text: str) -> str:
    """Return the spelling under which words are compared: NFC, lower case, with plain apostrophes.

    The SQL function `wordstill.fold` does the same.
    """
    return unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("’", "'")


def kind_of(token: str) -> str:
    """Classify a token as WORD, CODE (letters mixed with digits or symbols), NUMBER or MARK."""
    if token.isalpha():
        return WORD
    if _PLAIN_WORD.fullmatch(token):
        return WORD if _LETTER.search(token) else MARK
    if token[0] in "'’":
        return MARK  # A possessive or a suffix.
    if _LETTER.search(token):
        return CODE
    return NUMBER if token[0].isdigit() else MARK
