"""Join the lines of a paragraph, and mend the words that are broken between them."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

import regex

HYPHENS = "-\u2010\xad"
# A letter or mark of a script that has no spaces between its words.
UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3000-\u303f\u30fb\u30fc\uff01-\uff65]"
)

_BROKEN = re.compile(rf"(?<!\w)(\w++)[{HYPHENS}]\n(\w+)")
_CONJUNCTIONS = frozenset("and or und oder bzw sowie och eller og".split())


class WordMender:
    """Joins lines, and decides from the rest of a text which hyphens at their ends are real."""

    def __init__(self, text: str, language: str | None = None) -> None:
        self.text, self.language = text, language

    def join(self, lines: list[str]) -> str:
        """Return the lines of a paragraph as one line."""
        return "".join(map(self._ending, lines, lines[1:])) + lines[-1]

    def _ending(self, line: str, following: str) -> str:
        """Return a line with what takes the place of its break: a space, a hyphen or nothing."""
        if not (broken := line[-1] in HYPHENS and _BROKEN.search(f"{line[-60:]}\n{following[:60]}")):
            is_unspaced = UNSPACED.match(line[-1]) and UNSPACED.match(following)
            has_closed_dash = line[-1] in "-–—" and line[-2:-1].isalnum()
            return line if is_unspaced or has_closed_dash else line + " "
        left, right = broken.groups()
        if right in _CONJUNCTIONS and not self._counts[(left + right).lower()]:
            return line + " "  # "pre- and post-war"
        return line if line[-1] != "\xad" and self._is_compound(left, right) else line[:-1]

    def _is_compound(self, left: str, right: str) -> bool:
        head, tail = left.lower(), right.lower()
        closed, hyphenated = self._counts[head + tail], self._counts[f"{head}-{tail}"]
        if closed or hyphenated:
            return hyphenated >= closed
        if (
            not (left + right).isalpha()
            or len(left) == 1
            or left.isupper() != right.isupper()
            or right.istitle()
        ):
            return True
        if self.language == "en" if self.language else 30 * self._counts["the"] > self._counts.total():
            # English seldom closes up a new compound, so a rare word that is two common ones has a hyphen.
            from wordfreq import get_frequency_dict

            share = get_frequency_dict("en").get
            rarer_half = min(share(half, 0) if len(half) > 2 else 0 for half in (head, tail))
            return share(head + tail, 1e-9) < 0.001 * rarer_half
        return all(len(half) > 3 and self._counts[half] for half in (head, tail))

    @cached_property
    def _counts(self) -> Counter[str]:
        """How often each word stands unbroken in the text, and each pair of parts in a compound."""
        counts: Counter[str] = Counter()
        for word, count in Counter(re.findall(r"\w+(?:-\w+)*", _BROKEN.sub(" ", self.text.lower()))).items():
            parts = word.split("-")
            counts.update(dict.fromkeys([*parts, *map("-".join, pairwise(parts))], count))
        return counts
