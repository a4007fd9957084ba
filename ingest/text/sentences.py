"""Clean running text and split it into sentences."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

import regex
import sentencex

from wordstill.ingest.text import unspaced
from wordstill.ingest.text.languages import stop_words
from wordstill.ingest.text.quotations import has_loose_marks, without_loose_marks

# The dot that starts a name, such as .NET or .gitignore. Tokens depend on it, under rules 2.
LEADING_DOT = r"""\.(?=[A-Za-z])(?:(?<![^ (\[“‘«/].)|(?<=["'`].)(?<![^ (]..))"""
CHARACTERS_PER_SPLIT = 10_000
OVERLAP = 2_000
# Thai and Lao have no full stop. A space ends a sentence or only a clause, so it counts only from here on.
SHORTEST_THAI_SENTENCE = 80

# Control codes, soft hyphens, zero-width spaces, direction marks, byte-order marks and lone surrogates.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}[mK]")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_SENTENCE_END = regex.compile(r"""[\p{Sentence_Terminal}…។៕།][\p{Pe}\p{Pf}\p{Pi}"' ]*+$""")
_NEVER_LAST = {"e.g", "i.e", "cf", "viz", "vs", "approx", "bzw", "ggf", "vgl", "inkl", "sog"}
_BEFORE_NUMBERS = set("vol vols pp ca ch chap eq est fig figs nos nr op sec pop".split())
_DOTTED_ORDINALS = set("de cs da et fi hr hu is lv nn no pl sk sl sr tr".split())
_BEFORE_GERMAN_ORDINALS = set(
    "am im vom zum zur beim ins der die das des dem den ein eine einem einen sein seine seinem seinen "
    "seines ihr "
    "ihre ihrem ihren ihres frühen späten ausgehenden beginnenden bis und ab seit".split()
)
_AFTER_ASIDE = re.compile(r"(?<=[a-z]{4}\.\)) (?=[A-Z])")
_LEFT_BEHIND = re.compile(
    r"""(?:(?<=. )(?:["'`“‘„«(\[¿¡]{1,3}|(?:``|«) )|(?<=[。！？])[“‘「『（《]{1,3})\Z"""
)
_QUOTING = ("」と", "」って", "』と")  # Japanese goes on after a quotation: 「はい。」と言った。
_LEADING_DOT = re.compile(LEADING_DOT)
# A piece may hide an end if it has a stop well before its own, or starts with the last one's closing mark.
_INNER_STOP = re.compile("[.?!。！？؟۔।։።။]...")
_CAPITALISED = regex.compile(r"\p{Lu}\p{Ll}*+(?=[ ,'’])")
_AFTER_UNKNOWN_STOPS = re.compile(r"(?<=[។៕།]) ?(?=\w)(?!ល។)")  # Khmer and Tibetan. ។ល។ means "etc."
_THAI_LETTER = re.compile(f"[{unspaced.THAI_AND_LAO}]")
_THAI_SPACE = rf"(?<={_THAI_LETTER.pattern}) (?![ๆໆ])(?={_THAI_LETTER.pattern}.{{30}})"
_THAI_SENTENCE = re.compile(rf"(.{{{SHORTEST_THAI_SENTENCE},}}?(?={_THAI_SPACE})|.+) ?")
_OTHER_SCRIPTS = re.compile(f"[{unspaced.THAI_AND_LAO}។៕།]")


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


def needs_no_stop(text: str) -> bool:
    """Return whether a text can be a whole sentence without final punctuation, as in Thai and Lao."""
    return not text.isascii() and not text.endswith((":", ",")) and bool(_THAI_LETTER.search(text[-30:]))


def split_sentences(paragraph: str, language: str) -> Iterator[str]:
    """Split a normalised paragraph into sentences, correcting the splitter's known mistakes."""
    start = 0
    for end in _possible_ends(paragraph, language):
        if paragraph[end] in ",;:":  # "1, 2, . . . , 9"
            continue
        if paragraph[end - 2 : end] != ". " and (
            opening := _LEFT_BEHIND.search(paragraph, max(start, end - 3), end)
        ):
            end = opening.start()  # The mark opens the next sentence.
        elif paragraph[end - 1] == " ":
            if _runs_on(paragraph[max(start, end - 30) : end].rstrip(), paragraph[end : end + 3], language):
                continue
        elif _is_inside_word(paragraph, end, language) or paragraph.startswith(_QUOTING, end - 1):
            continue
        yield from _finished(paragraph[start:end])
        start = end
    yield from _finished(paragraph[start:])


def _possible_ends(paragraph: str, language: str) -> Iterator[int]:
    """Yield the offsets inside a paragraph at which the splitter ends a sentence.

    It is given a stretch at a time, which keeps the time linear.
    """
    # A name's first dot is hidden behind a capital, so that a sentence can start with it.
    text = _LEADING_DOT.sub("X", paragraph)
    start = 0
    while start < len(text):
        stop = min(start + CHARACTERS_PER_SPLIT, len(text))
        ends = [start + end for end in _ends_in(text[start:stop], language) if start + end < stop]
        if stop == len(text):
            yield from ends
            return
        # The last sentences may be cut short, so they are read again with the next stretch.
        ends = [end for end in ends if end < stop - OVERLAP // 2]
        yield from ends
        start = max([*ends[-1:], stop - OVERLAP])


def _ends_in(text: str, language: str) -> Iterator[int]:
    pieces = sentencex.segment(language, text)
    # The splitter pairs any two marks, however far apart, and ends no sentence between them.
    if any(has_loose_marks(piece) for piece in pieces if _INNER_STOP.search(piece) or piece.startswith('" ')):
        pieces = sentencex.segment(language, without_loose_marks(text))
    return accumulate(map(len, pieces))


def _is_inside_word(paragraph: str, end: int, language: str) -> bool:
    """Return whether an end with no space after it lies in a name, abbreviation or address: ASP.NET, a.C."""
    word, following = paragraph[max(0, end - 200) : end].rpartition(" ")[2], paragraph[end]
    if word[-1] == "." and following == "/":  # ../bin
        return True
    if word[-1] not in ".?!" or not (following.isupper() or following.islower() or following.isdigit()):
        return False
    if "/" in word or word[-1] != ".":
        return "/" in word and word.isascii()
    # The writer may just have left out a space, if a stop word with a capital follows: "late.The".
    opening = _CAPITALISED.match(paragraph, end)
    opens_sentence = opening is not None and opening[0].lower() in stop_words(language)
    return word[-2:-1].isalnum() and (len(word) <= 2 or "." in word[:-1] or not opens_sentence)


def _runs_on(ending: str, following: str, language: str) -> bool:
    """Return whether a split is false, because it follows an abbreviation or an ordinal number."""
    if not ending.endswith("."):
        return False
    before, word = ["", "", *ending[:-1].lower().replace("(", " ").split()][-2:]
    if word in _NEVER_LAST or (word in _BEFORE_NUMBERS and following[:1].isdigit()):
        return True
    if "." in word and following[0].islower():  # a.C., S.p.A.
        return True
    # "im 19. Jahrhundert"
    is_ordinal = language in _DOTTED_ORDINALS and word.isdecimal() and len(word) <= 3
    return is_ordinal and (
        before in _BEFORE_GERMAN_ORDINALS if language == "de" else not following[:1].isupper()
    )


def _finished(text: str) -> list[str]:
    """Strip a sentence, and split it at the ends that the splitter does not know."""
    text = text.strip()
    if not text.isascii() and _OTHER_SCRIPTS.search(text):
        parts = _AFTER_UNKNOWN_STOPS.split(text)
        if _THAI_LETTER.search(text) and unspaced.needs_segmenting(text):
            parts = [clauses for part in parts for clauses in _THAI_SENTENCE.findall(part)]
    else:
        parts = _AFTER_ASIDE.split(text) if ".) " in text else [text]
    return [part for part in parts if part]
