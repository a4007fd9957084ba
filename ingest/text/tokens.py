"""Split a sentence into tokens. Every character but white space belongs to exactly one."""

import re
from functools import cache

import regex

from wordstill.db.corpora import CURRENT_RULES
from wordstill.ingest.text import unspaced
from wordstill.ingest.text.folding import fold, fold_in
from wordstill.ingest.text.sentences import LEADING_DOT, normalise

WORD, CODE, NUMBER, MARK = "word", "code", "number", "mark"

# Where an apostrophe ends a word of its own (dell'acqua), or starts a suffix (İzmir'de).
_ELIDING = frozenset({"ca", "co", "fr", "fur", "it", "lb", "lij", "lmo", "mt", "oc", "rm", "sc", "scn", "wa"})
_SUFFIXING = frozenset({"az", "crh", "tr"})

_ADDRESS = r"""(?:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]'’”]|\w[\w.+-]{0,63}+@\w[\w-]*+(?:\.[\w-]++)+"""
_JOINER = r"[-‐.·]|(?<=\d)[,:](?=\d)|(?<=[A-Z])&(?=[A-Z])"  # well-worn, 3.15, 1,500, AT&T
# Since rules 2: the non-breaking and Hebrew hyphens, and the marks of Hebrew loanwords and acronyms.
_MORE_JOINERS = (
    r"""[\u2011\u05be\u05f3]|["\u05f4](?<=[\u05b0-\u05ea].)(?=[א-ת][\u05b0-\u05c2]*(?:ים|ות|ית|י)?\b)"""
)
_PROGRAMMING = r"(?:(?<=[A-Za-z])(?:\+\+|\#)(?![\w+]))?"  # C++, F#

_PLAIN_WORD = regex.compile(
    r"""[\p{L}\p{M}\u200c\u200d]+(?:[-‐'’·\u2011\u05be\u05f3\u05f4"][\p{L}\p{M}\u200c\u200d]+)*(?:['’]|\+\+|#)?"""
)
_LETTER = regex.compile(r"\p{L}")


class Tokeniser:
    """Splits sentences into tokens and folds them, by one language and one version of the rules.

    Hyphenated words, numbers, URLs and e-mail addresses are single tokens.
    """

    def __init__(self, language: str, rules: int) -> None:
        self.language, self.rules = language, rules
        # `re` is the faster, but its \w leaves out the combining marks that many scripts need.
        self._ascii = re.compile(self._pattern(_JOINER))
        self._unicode = regex.compile(self._pattern(f"{_JOINER}|{_MORE_JOINERS}" if rules > 1 else _JOINER))

    def _pattern(self, joiner: str) -> str:
        if self.language in _ELIDING:
            word = rf"\w++(?:(?:{joiner})\w++)*(?:['’](?=\w)|{_PROGRAMMING})"
        elif self.language in _SUFFIXING:
            word = rf"(?:(?<=\w)['’])?\w++(?:(?:{joiner})\w++)*{_PROGRAMMING}"
        else:
            word = rf"\w++(?:(?:{joiner}|['’](?![sS]\b))\w++)*{_PROGRAMMING}|(?<=\w)['’][sS]\b"
        if self.rules > 1:
            word = rf"{word}|{LEADING_DOT}(?:{word})"
        # No group is possessive: before Python 3.11.5, `re` matches those wrongly.
        return rf" ?+([A-Za-z]++(?=[ ,;)]|\.\Z)|{_ADDRESS}|{word}|\S)"

    def tokens(self, text: str) -> list[str]:
        """Return the tokens of a text."""
        if text.isascii():
            return self._ascii.findall(text)
        if self.rules == 1 or not unspaced.needs_segmenting(text):
            return self._unicode.findall(text)
        return [
            token
            for piece, is_token in unspaced.segments(text)
            for token in ([piece] if is_token else self._unicode.findall(piece))
        ]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end offset of each token of a text."""
        spans, end = [], 0
        for token in self.tokens(text):
            start = text.index(token, end)  # Only white space lies between two tokens.
            end = start + len(token)
            spans.append((start, end))
        return spans

    def fold(self, text: str) -> str:
        """Return the spelling under which a token, or any normalised text, is compared."""
        return fold_in(self.language, text) if self.rules > 1 else fold(text)

    def spelling(self, word: str) -> str:
        """Return the spelling by which a word or phrase is looked up, however it was typed."""
        return self.fold(normalise(word))


@cache
def tokeniser(language: str, rules: int = CURRENT_RULES) -> Tokeniser:
    """Return the cached tokeniser for a language and a version of the rules."""
    return Tokeniser(language, rules)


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
