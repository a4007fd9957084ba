"""Find the abbreviations that a text defines, as in "write-ahead log (WAL)" and "WAL (write-ahead log)".

The method is Schwartz and Hearst's (2003), except that a long form whose initials fit is preferred.
"""

import re
from collections.abc import Iterator

LONGEST_SHORT_FORM = 10

# What a bracket holds, up to any comma or semicolon.
_BRACKET = re.compile(r"[(（]([^()（）]{2,120}?)(?:[,;] [^()（）]*)?[)）]")
_CLAUSE_END = re.compile(r"[;:!?=)\]],?(?:\s|$)|[(（）\[，。、；：]")
_WORD = re.compile(r"[^\W_]+")
_QUOTES = "\"'“”‘’«» "
_LOOK_BACK = 200


def abbreviations_in(sentence: str) -> Iterator[tuple[str, str]]:
    """Yield the short and the long form of each abbreviation that a sentence defines."""
    for bracket in _BRACKET.finditer(sentence):
        inside = bracket[1].strip(_QUOTES)
        before = sentence[max(0, bracket.start() - _LOOK_BACK) : bracket.start()]
        if bracket[0][0] == "(" and before[-1:].isascii() and before[-1:].isalnum():
            continue  # A call, as in "count(cnt)".
        before = before.rstrip(_QUOTES)
        if _is_short_form(inside) and (long := _long_form(inside, _CLAUSE_END.split(before)[-1])):
            yield inside, long
            continue
        short = before.rpartition(" ")[2].lstrip(_QUOTES)
        if abbreviates(short, inside):
            yield short, inside


def abbreviates(short: str, text: str) -> bool:
    """Tell whether a word with two or more capitals abbreviates the whole of a text."""
    return _is_short_form(short) and sum(map(str.isupper, short)) > 1 and _long_form(short, text) == text


def _is_short_form(text: str) -> bool:
    if not 2 <= len(text) <= LONGEST_SHORT_FORM or not text[0].isalnum() or text.count(" ") > 1:
        return False
    # A word in lower case, or a name, is mostly an aside. A short one may be a unit or a symbol.
    has_inner_capital = any(map(str.isupper, text[1:]))
    return has_inner_capital or (len(text.replace(".", "")) <= 4 and text[0].isalpha() and " " not in text)


def _long_form(short: str, text: str) -> str | None:
    """Return the end of a text that a short form abbreviates, or None if there is none."""
    letters = [letter.lower() for letter in short if letter.isalnum()]
    words = text.split(" ")[-min(len(letters) + 5, 2 * len(letters)) :]
    text = " ".join(words)
    start = _start_by_initials(letters, text)
    if start is None:
        start = _start_by_letters(letters, text)
    if start is None:
        return None
    long = text[text.rfind(" ", 0, start) + 1 :].lstrip(_QUOTES)
    if long.lower().startswith(short.lower()) and " " not in long and len(long) <= 2 * len(short):
        return None  # A longer name that is built on it, as in "xmlagg (xml)".
    return (
        long
        if len(long) > len(short) + 1 and short.lower() not in re.split(r"[\s_,]", long.lower())
        else None
    )


def _start_by_initials(letters: list[str], text: str) -> int | None:
    words = list(_WORD.finditer(text))[-len(letters) :]
    return words[0].start() if [word[0][0].lower() for word in words] == letters else None


def _start_by_letters(letters: list[str], text: str) -> int | None:
    """Match the letters from the right. The first must start a word."""
    lower = text.replace("İ", "i").lower()  # The one letter whose lower case is longer.
    place = len(text)
    for letter in reversed(letters[1:]):
        if (place := lower.rfind(letter, 0, place)) < 0:
            return None
    while (place := lower.rfind(letters[0], 0, place)) > 0 and lower[place - 1].isalnum():
        pass
    return None if place < 0 else place
