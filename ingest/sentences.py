"""Clean running text and split it into sentences."""

import re
import unicodedata
from collections.abc import Iterator

import sentencex

# Control codes, soft hyphens, zero-width spaces, direction marks, byte-order marks and lone surrogates.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_OPENING_MARKS = "\"'“‘([¿¡"


def normalise(text: str) -> str:
    """One line of NFC text, with single spaces and nothing invisible."""
    text = _INVISIBLE.sub("", text)
    if not text.isascii():
        text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def split_sentences(paragraph: str, language: str) -> Iterator[str]:
    """Split a normalised paragraph."""
    carried = ""
    for piece in sentencex.segment(language, paragraph):
        piece, carried = carried + piece, ""
        # The splitter can leave the next sentence's opening quotation mark behind.
        if len(piece) > 2 and piece[-1] in _OPENING_MARKS and piece[-2] == " ":
            piece, carried = piece[:-1], piece[-1]
        if piece := piece.strip():
            yield piece
