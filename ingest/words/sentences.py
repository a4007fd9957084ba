"""Clean running text and split it into sentences."""

import re
import unicodedata
from collections.abc import Iterator

import regex
import sentencex

# Control codes, soft hyphens, zero-width spaces, direction marks, byte-order marks and lone surrogates.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}[mK]")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_SENTENCE_END = regex.compile(r"""[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\p{Pi}"' ]*+$""")
_NEVER_LAST = {"e.g", "i.e", "cf", "viz", "vs", "approx", "bzw", "ggf", "vgl", "inkl", "sog"}
_BEFORE_NUMBERS = {
    "vol",
    "vols",
    "pp",
    "ca",
    "ch",
    "chap",
    "eq",
    "est",
    "fig",
    "figs",
    "nos",
    "nr",
    "op",
    "sec",
    "pop",
}
_DOTTED_ORDINALS = {
    "de",
    "cs",
    "da",
    "et",
    "fi",
    "hr",
    "hu",
    "is",
    "lv",
    "nn",
    "no",
    "pl",
    "sk",
    "sl",
    "sr",
    "tr",
}
_BEFORE_GERMAN_ORDINALS = set(
    "am im vom zum zur beim ins der die das des dem den ein eine einem einen sein seine seinem seinen "
    "seines ihr "
    "ihre ihrem ihren ihres frühen späten ausgehenden beginnenden bis und ab seit".split()
)
_AFTER_ASIDE = re.compile(r"(?<=[a-z]{4}\.\)) (?=[A-Z])")
_OPENING_MARKS = "\"'“‘([¿¡"


def normalise(text: str) -> str:
    """Return text as one line in Unicode NFC, with single spaces and no invisible characters."""
    if not (printable := text.isprintable()):
        text = _INVISIBLE.sub("", _COLOUR_CODE.sub("", text))
    if not text.isascii():
        text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", text)
    return text.strip() if printable and "  " not in text else " ".join(text.split())


def ends_sentence(text: str) -> bool:
    """Return whether a text ends in sentence-final punctuation, ignoring closing quotes and brackets."""
    return text.endswith(".") or (not text[-1:].isalnum() and _SENTENCE_END.search(text[-8:]) is not None)


def split_sentences(paragraph: str, language: str) -> Iterator[str]:
    """Split a normalised paragraph into sentences, correcting the splitter's known mistakes."""
    pending = ""
    for piece in sentencex.segment(language, paragraph):
        if pending and not _runs_on(pending[-30:].rstrip(), piece, language):
            # The splitter can leave the next sentence's opening quotation mark behind.
            if len(pending) > 2 and pending[-1] in _OPENING_MARKS and pending[-2] == " ":
                pending, piece = pending[:-1], pending[-1] + piece
            yield from _finished(pending)
            pending = ""
        pending += piece
    yield from _finished(pending)


def _runs_on(ending: str, following: str, language: str) -> bool:
    """Return whether a split is false, because it follows an abbreviation or an ordinal number."""
    if not ending.endswith("."):
        return False
    before, word = ["", "", *ending[:-1].lower().replace("(", " ").split()][-2:]
    if word in _NEVER_LAST or (word in _BEFORE_NUMBERS and following[:1].isdigit()):
        return True
    if word in ("a.m", "p.m"):
        return following[:3].isupper() and following[:3].isalpha()  # A time zone.
    # "im 19. Jahrhundert"
    is_ordinal = language in _DOTTED_ORDINALS and word.isdecimal() and len(word) <= 3
    return is_ordinal and (
        before in _BEFORE_GERMAN_ORDINALS if language == "de" else not following[:1].isupper()
    )


def _finished(text: str) -> list[str]:
    """Strip a sentence, and split it after any bracketed sentence that the splitter missed."""
    return [part for part in (_AFTER_ASIDE.split(text.strip()) if ".) " in text else [text.strip()]) if part]
