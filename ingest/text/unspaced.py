"""Find the words of scripts that put no spaces between them, with ICU's dictionaries."""

import re
from collections.abc import Iterator

import regex

# Letters and their marks only. Digits and punctuation follow the ordinary rules.
THAI_AND_LAO = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"
_ABUGIDAS = THAI_AND_LAO + "\u1000-\u103f\u1050-\u108f\u1780-\u17d3\u17d7\u17dc\u17dd"  # Burmese, Khmer
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
_HAN_AND_HIRAGANA = "\u3005-\u3007\u3041-\u309a\u309d-\u309f\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
LETTERS = _ABUGIDAS + _KATAKANA + _HAN_AND_HIRAGANA

LETTER = re.compile(f"[{LETTERS}]")
NEEDLESS_SPACE = re.compile(f"(?<=[{LETTERS}]) | (?=[{LETTERS}])")
_SOUND_LETTER = re.compile(f"[{_ABUGIDAS}{_KATAKANA}]")
# Wide punctuation is listed so that it ends a URL, as a space would.
_RUN = regex.compile(rf"([{LETTERS}][{LETTERS}\p{{M}}]*+|[、。，；：！？（）「」『』《》【】])")
_SPACE_BETWEEN_LETTERS = re.compile(f"[{LETTERS}] [{LETTERS}]")
_SPACE_BEFORE_MARK = re.compile(f"[{LETTERS}] [、。，！？.။។]")
# The most that a word has on average, in ideographs. About two letters that spell sounds make one.
_LONGEST_MEAN_WORD = 3.5


def needs_segmenting(text: str) -> bool:
    """Return whether a text has words in these scripts that no spaces set apart.

    A sentence that a segmenter has been through has only short runs of letters, and keeps its words.
    """
    if not LETTER.search(text):
        return False
    if not _SPACE_BETWEEN_LETTERS.search(text):
        return True
    length = len(LETTER.findall(text)) - len(_SOUND_LETTER.findall(text)) / 2
    words = sum(LETTER.search(part) is not None for part in text.split())
    # Writers put no space before a full stop, and segmenters do.
    allowance = 2 if _SPACE_BEFORE_MARK.search(text) else 1
    return length > allowance * _LONGEST_MEAN_WORD * words


def is_mostly_unspaced(text: str) -> bool:
    """Return whether most of a text's letters are in words that no spaces set apart."""
    return 2 * len(LETTER.findall(text)) > sum(map(str.isalpha, text)) and needs_segmenting(text)


def segments(text: str) -> Iterator[tuple[str, bool]]:
    """Cut a text into pieces, each with whether it is one token. The others are in other scripts."""
    from icu4py.breakers import WordBreaker

    for place, part in enumerate(_RUN.split(text)):
        if place % 2:
            # ICU chooses its dictionary by the script, whatever the locale.
            yield from ((word, True) for word in WordBreaker(part, "und"))
        elif part:
            yield part, False
