"""Join the lines of a paragraph, and mend the words that are broken between them."""

import re
from collections import Counter
from functools import cached_property

import regex

from wordstill.ingest.words.languages import stop_words

# PDFium writes one of these in place of a hyphen and the line break after it.
PDFIUM_HYPHENS = re.compile("[\ufffe\x02]")
HYPHENS = "-\u2010\xad\ufffe\x02"
# A letter or mark of a script that has no spaces between its words.
UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3000-\u303f\u30fb\u30fc\uff01-\uff65]"
)

_BREAK = re.compile(f"([{HYPHENS}]?\n|{PDFIUM_HYPHENS.pattern})")
_WORD = regex.compile(r"\w+(?:-\w+)*")
_LAST_WORD = regex.compile(r"(?r)\w+(?:-\w+)*$")
_LONGEST_WORD = 60

# English words that make compounds with a hyphen, and are seldom a syllable of a longer word.
_FIRST_PARTS = frozenset(
    "self well non half ill cross quasi high low long short full two three four five six seven eight "
    "twenty thirty forty fifty sixty seventy eighty ninety first second third best real open large small "
    "world".split()
)
_LAST_PARTS = frozenset(
    "based known free related specific driven oriented dependent independent induced defined level scale "
    "term friendly made owned aware making sized style class quality called purpose effective efficient "
    "intensive sensitive resistant controlled powered shaped looking year old only type party range "
    "mediated associated linked".split()
)
_CONJUNCTIONS = frozenset("and or und oder bzw sowie och eller og".split())


class WordMender:
    """Joins lines, and decides from the rest of a text which hyphens at their ends are real."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language

    def join(self, lines: list[str]) -> str:
        """Return the lines of a paragraph as one line."""
        if len(lines) == 1 and "\ufffe" not in lines[0] and "\x02" not in lines[0]:
            return lines[0]
        pieces = _BREAK.split("\n".join(lines))
        for index in range(1, len(pieces), 2):
            pieces[index] = self._joint(*pieces[index - 1 : index + 2])
        return "".join(pieces)

    def _joint(self, before: str, mark: str, after: str) -> str:
        """Return what takes the place of a line break, and of the hyphen before it if there is one."""
        if mark == "\n":
            is_unspaced = UNSPACED.match(before[-1:]) and UNSPACED.match(after)
            has_closed_dash = before[-1:] in "–—" and before[-2:-1].isalnum()
            return "" if is_unspaced or has_closed_dash else " "
        if mark[0] == "\xad":
            return ""
        first, second = _halves(before, after)
        if not first or not second:
            return "- " if mark[-1] == "\n" and not before[-1:].strip("- ") else "-"
        if second in _CONJUNCTIONS and not self._counts[(first + second).lower()]:
            return "- "  # "pre- and post-war"
        return "-" if self._is_compound(first, second) else ""

    def _is_compound(self, first: str, second: str) -> bool:
        left, right = first.rpartition("-")[2], second.partition("-")[0]
        head, tail = left.lower(), right.lower()
        closed, hyphenated = self._counts[head + tail], self._counts[f"{head}-{tail}"]
        if closed or hyphenated:
            return hyphenated >= closed
        if left[-1].isdigit() or right[0].isdigit() or len(left) == 1 or left.isupper() != right.isupper():
            return True
        if right.istitle() or "-" in first + second:
            return True
        if head + tail in stop_words(self.language):
            return False
        if self.language == "en" and (head in _FIRST_PARTS or tail in _LAST_PARTS):
            return True
        known = [len(half) > 3 and self._counts[half] > 0 for half in (head, tail)]
        return all(known) or (any(known) and not self._breaks_at_syllables)

    @cached_property
    def _broken(self) -> list[tuple[str, str]]:
        """The halves of each word that is broken at a hyphen, in lower case."""
        pieces = _BREAK.split(self.text.lower())
        return [
            _halves(pieces[index - 1], pieces[index + 1])
            for index in range(1, len(pieces), 2)
            if pieces[index] != "\n"
        ]

    @cached_property
    def _counts(self) -> Counter[str]:
        """How often each word stands unbroken in the text, and each pair of parts in a compound."""
        counts = Counter(_WORD.findall(self.text.lower()))
        counts.subtract(half for halves in self._broken for half in halves)
        for word, count in list(counts.items()):
            if word.count("-") > 1:
                parts = word.split("-")
                for index in range(1, len(parts)):
                    counts[f"{parts[index - 1]}-{parts[index]}"] += count
        return +counts

    @cached_property
    def _breaks_at_syllables(self) -> bool:
        """Whether the text breaks some word that it elsewhere writes with no hyphen."""
        return any(first and second and self._counts[first + second] for first, second in self._broken)


def _halves(before: str, after: str) -> tuple[str, str]:
    """Return the word that ends one piece of text, and the word that starts the next."""
    first, second = _LAST_WORD.match(before[-_LONGEST_WORD:]), _WORD.match(after[:_LONGEST_WORD])
    return first[0] if first else "", second[0] if second else ""
