"""Find the abbreviations that a text defines, as in "write-ahead log (WAL)" and "WAL stands for ...".

A long form whose words start with the letters is preferred. Failing that, the method is Schwartz and Hearst's
(2003), with checks that what it finds is a term and not a clause.
"""

import re
from collections.abc import Iterator, Set
from functools import cache

from wordstill.ingest.text.content import function_words

LONGEST_SHORT_FORM = 10
# Every sentence that defines an abbreviation has a match. PostgreSQL reads this pattern too.
CUE = "[(（]|[A-Z][a-z]?[A-Z]|stands for|short for|abbreviation for|steht für"

# What a bracket holds, up to any comma or semicolon.
_BRACKET = re.compile(r"[(（]([^()（）]{2,120}?)(?:[,;] [^()（）]*)?[)）]")
_ALSO = r"(?:or|aka|also|called|(?:known|abbreviated|referred to)(?: as)?|hereafter|henceforth|oder|kurz|ou)"
_ASIDE = re.compile(rf"^(?:{_ALSO} )+| for short$")
_SHORT_LAST = re.compile(rf"(?:,|,? is|,? are) (?:\w+ly )?(?:{_ALSO} )+[\"“]?([\w&/-]+)")
_STANDS_FOR = re.compile("(?:stands for|short for|(?:abbreviation|acronym) for|steht für) ")
_SHORT_FIRST = re.compile(rf"([\w&/-]+)[\"”]?,? \(?(?:\w+ ){{0,4}}?{_STANDS_FOR.pattern}")
_GLOSS = re.compile(r"(\S+)(?::| [-–—=]) ")
_CLAUSE_END = re.compile(r"[;:!?=)\]],?(?:\s|$)|[(（）\[，。、；：—]")
_NOT_IN_A_TERM = re.compile(r"[=*|$\"“”<>\[\]]|:/|[a-z]{2}\.[a-z]{2}|[,-]$")
_WORD = re.compile(r"(?<!\w['’])\b[^\W_]+|(?<=_)[^\W_]+")
_QUOTES = "\"'“”„‘’«» "
_LOOK_BACK = 200


def abbreviations_in(sentence: str, language: str = "en") -> Iterator[tuple[str, str]]:
    """Yield the short and the long form of each abbreviation that a sentence defines."""
    minor = _minor_words(language)
    for bracket in _BRACKET.finditer(sentence):
        inside, before = _ASIDE.sub("", bracket[1]).strip(_QUOTES), _before(sentence, bracket.start())
        if bracket[0][0] == "(" and re.match("[A-Za-z0-9]", sentence[: bracket.start()][-1:]):
            continue  # A call, as in "count(cnt)".
        if _is_short_form(inside) and (long := _long_form(inside, before, minor)):
            yield re.sub("['’]s$", "", inside), long
        elif _is_acronym(short := before.rpartition(" ")[2].lstrip(_QUOTES)):
            yield from _whole_clause(short, bracket[1], minor)
    for found in _SHORT_LAST.finditer(sentence):
        before = _before(sentence, found.start())
        if _is_acronym(found[1]) and (long := _long_form(found[1], before, minor, by_initials=True)):
            yield found[1], long
    for found in _SHORT_FIRST.finditer(sentence) if _STANDS_FOR.search(sentence) else ():  # Far quicker.
        yield from _opening_words(found[1], sentence[found.end() :], minor)
    if (gloss := _GLOSS.match(sentence)) and _is_acronym(gloss[1]):
        yield from _whole_clause(gloss[1], first_clause(sentence[gloss.end() :]), minor)


@cache
def _minor_words(language: str) -> Set[str]:
    return function_words(language) | function_words("en")  # Many long forms are English in any text.


def first_clause(text: str) -> str:
    """Return a text up to its first bracket, comma, colon or dash, and without a full stop."""
    return re.split(r" \(|\)|[,;:]\W? | [-–—] |\.\W?$", text, maxsplit=1)[0]


def _before(sentence: str, end: int) -> str:
    return _CLAUSE_END.split(sentence[max(0, end - _LOOK_BACK) : end].rstrip(_QUOTES))[-1]


def _whole_clause(short: str, text: str, minor: Set[str]) -> list[tuple[str, str]]:
    text = text.strip(_QUOTES)
    return [(short, text)] if _long_form(short, text, minor, spare_words=0) == text else []


def _opening_words(short: str, text: str, minor: Set[str]) -> list[tuple[str, str]]:
    """Return the short form with the first clause of a text, or else with the words there that spell it."""
    words = first_clause(text).split(" ")[: 2 * LONGEST_SHORT_FORM] if len(short) > 1 else []
    starts = [" ".join(words[:end]).strip(_QUOTES) for end in range(len(words), 0, -1)]
    sure = [start for start in starts if _long_form(short, start, minor, by_initials=True) == start]
    return [pair for start in starts[:1] + sure for pair in _whole_clause(short, start, minor)][:1]


def _is_acronym(text: str) -> bool:
    return _is_short_form(text) and sum(map(str.isupper, text)) > 1


def _is_short_form(text: str) -> bool:
    if not 2 <= len(text) <= LONGEST_SHORT_FORM or not text[0].isalnum() or text.count(" ") > 1:
        return False
    if any(map(str.isupper, text[1:])):  # Ordinary words have no capital but their first: 2-Pack, Tom Lane.
        return not all(len(word) > 2 and word.istitle() for word in re.findall(r"[^\W\d_]+", text))
    # A word in lower case, or a name, is mostly an aside. A short one may be a unit or a symbol.
    return len(text) <= 4 and text[0].isalpha() and " " not in text and "." not in text[:-1]


def _long_form(
    short: str, text: str, minor: Set[str], *, by_initials: bool = False, spare_words: int = 1
) -> str | None:
    """Return the end of a text that a short form abbreviates, or None if there is none."""
    letters = "".join(filter(str.isalnum, _lower(re.sub(r"(?<=[A-Z])['’]?s$", "", short))))
    start = _start_by_initials(letters, text, minor)
    if is_loose := start is None and not by_initials:
        text = " ".join(text.split(" ")[-min(len(letters) + 5, 2 * len(letters)) :])
        start = _start_by_letters(letters, text)
    if start is None:
        return None
    long = re.sub("['’]s$", "", text[text.rfind(" ", 0, start) + 1 :].lstrip(_QUOTES))
    if (
        len(long) <= len(short) + 1
        or _NOT_IN_A_TERM.search(long)
        or f" {_bare(short)} " in f" {_bare(long)} "
    ):
        return None
    if long.lower().startswith(short.lower()) and " " not in long and len(long) <= 2 * len(short):
        return None  # A longer name that is built on it, as in "xmlagg (xml)".
    return None if is_loose and _is_clause(long, short, letters, minor, spare_words) else long


def _is_clause(long: str, short: str, letters: str, minor: Set[str], spare_words: int) -> bool:
    """Tell whether a text has the letters only by chance. A spare word starts with none of them."""
    words = [word if word.isupper() else _lower(word) for word in long.split(" ")]
    spare = {word for word in words if not any(part[0] in letters for part in _bare(word).split())} - minor
    doubts = len(spare) + (not minor.isdisjoint(words)) + (short[1:] == short[1:].lower())
    return words[0] in minor or words[-1] in minor or len(spare) > spare_words or doubts > 1


def _start_by_initials(letters: str, text: str, minor: Set[str]) -> int | None:
    """Find the most words at the end of a text whose starts spell the letters. Minor words may give none."""
    rests, starts = {letters}, list[int]()  # What the words before this one would have to spell.
    for place, found in enumerate(reversed(list(_WORD.finditer(text)))):
        word = _lower(found[0])
        left = {
            rest[:-size]
            for rest in rests
            for size in range(1, min(len(word), 4) + 1)
            if rest.endswith(word[:size])
        }
        if "" in left and not (starts and word in minor):
            starts.append(found.start())
        if not (rests := left | rests if word in minor and place else left):
            break
    return min(starts, default=None)


def _start_by_letters(letters: str, text: str) -> int | None:
    """Match the letters from the right. The first must start a word."""
    lower, place = _lower(text), len(text)
    for letter in reversed(letters[1:]):
        if (place := lower.rfind(letter, 0, place)) < 0:
            return None
    while (place := lower.rfind(letters[:1], 0, place)) > 0 and lower[place - 1].isalnum():
        pass
    return None if place < 0 else place


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # The one letter whose lower case is longer.


def _bare(text: str) -> str:
    return " ".join(_WORD.findall(_lower(text)))
