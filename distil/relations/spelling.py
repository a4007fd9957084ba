"""Compare words by their spelling: variants, families, and signs of a contrast."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np
import regex

from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.distil.relations.pairs import Flags, Pairs
from wordstill.ingest.text.stems import find_stems
from wordstill.ingest.text.tokens import Tokeniser

LONGEST_PHRASE = 6  # In parts. Longer ones are compared only as a whole.

_PART = regex.compile(r"[\p{Han}]|[^\p{Han}\s_./‐-]+")
_SEPARATORS = re.compile(r"(?<=\D)[\s_./'’‐-]+(?=.)|(?<=\d)[\s_./'’‐-]+(?=\D)")
# British spellings, and the American ones that they are compared as.
_ENGLISH = [
    (re.compile(british), american)
    for british, american in [
        (r"(?<=\w{3})our", "or"),
        (r"(?<=\w{3}[iy])s(?=e|ing|ation|able)", "z"),
        (r"(?<=\w{2}[bt])re(?=s?\b)", "er"),
        (r"[ao]e(?=[^aeiou]\w{2})|(?<=\w{4})oe(?=a)", "e"),
        (r"(?<=\w{3}[aei])ll", "l"),
        (r"(?<=\w{3}og)ue\b", ""),
        (r"(?<=\w{3}en)ce\b", "se"),
        (r"(?<=sul)ph", "f"),
        (r"(?<=dg)e(?=ment)", ""),
    ]
]
# Set apart, a prefix such as "in" is a word of its own, and negates nothing: in-memory.
_NEGATING_PREFIXES = (
    *(prefix + gap for prefix in ("non", "anti") for gap in ("", "-", " ")),
    *(prefix + gap for prefix in ("counter", "dis", "mis", "un", "de") for gap in ("", "-")),
    *("des", "in", "im", "il", "ir", "ab", "an", "a"),
)
# Two words that differ only in these are opposites: enable and disable, input and output.
_OPPOSED_PREFIXES = (
    *(("en", "dis"), ("en", "de"), ("in", "de"), ("in", "ex"), ("im", "ex"), ("in", "out"), ("up", "down")),
    *(("over", "under"), ("pre", "post"), ("hyper", "hypo"), ("inter", "intra"), ("micro", "macro")),
)


class Spellings:
    """Compares the words of a list, which pairs refer to by index."""

    def __init__(self, connection: Connection, words: Sequence[str], tokeniser: Tokeniser) -> None:
        self._connection, self._language = connection, tokeniser.language
        self._words = np.array([tokeniser.fold(word) for word in words], dtype=object)

    def are_variants(self, pairs: Pairs) -> Flags:
        """Tell which pairs differ only in case, hyphens, spaces, or British and American spelling."""
        return _are_equal(self._plain, pairs)

    def are_family(self, pairs: Pairs) -> Flags:
        """Tell which pairs have the same stems, or the stems of one within the other's."""
        return self._families.indices_of(pairs) >= 0

    def have_same_stems(self, pairs: Pairs) -> Flags:
        """Tell which pairs have the same stems, in the same order."""
        return _are_equal(_numbered(self._stems), pairs)

    def are_negations(self, pairs: Pairs) -> Flags:
        """Tell which pairs are a word and that word with a negating prefix, or have opposite prefixes."""
        return self._negations.indices_of(pairs) >= 0

    def differ_in_number(self, pairs: Pairs) -> Flags:
        """Tell which pairs differ only in their digits, as IPv4 and IPv6 do."""
        return _are_equal(_numbered(re.sub(r"\d+", "0", word) for word in self._words), pairs)

    @cached_property
    def _plain(self) -> Integers:
        words = list(self._words)
        for british, american in _ENGLISH if self._language == "en" else ():
            words = [british.sub(american, word) for word in words]
        return _numbered(_SEPARATORS.sub("", word) for word in words)

    @cached_property
    def _stems(self) -> list[tuple[str, ...]]:
        split = [_PART.findall(word) for word in self._words]
        parts = {part for own in split for part in own}
        stems = {part: part for part in parts} | find_stems(self._connection, self._language, parts)
        # Stemmers leave the s on the plural of an abbreviation.
        stem_of = {part: stem.removesuffix("s") or stem for part, stem in stems.items()}
        return [tuple(map(stem_of.__getitem__, own)) for own in split]

    @cached_property
    def _families(self) -> Pairs:
        return _linked(self._stems, map(_runs, self._stems))

    @cached_property
    def _negations(self) -> Pairs:
        positives = (
            [word.removeprefix(prefix) for prefix in _NEGATING_PREFIXES if word.startswith(prefix)]
            + [
                other + word.removeprefix(one)
                for one, other in _OPPOSED_PREFIXES
                if word.startswith(one) and len(word) > len(one) + 2
            ]
            for word in self._words
        )
        return _linked(list(self._words), positives)


def _runs(parts: tuple[str, ...]) -> set[tuple[str, ...]]:
    """Return every run of consecutive parts."""
    if len(parts) > LONGEST_PHRASE:
        return {parts}
    return {parts[start:end] for end in range(len(parts) + 1) for start in range(end)}


def _linked(keys: Sequence[Hashable], wanted: Iterable[Iterable[Hashable]]) -> Pairs:
    """Pair words i and j, both ways round, wherever `keys[j]` is in `wanted[i]`."""
    owners = defaultdict(list)
    for word, key in enumerate(keys):
        owners[key].append(word)
    links = [(word, other) for word, own in enumerate(wanted) for key in own for other in owners.get(key, ())]
    first, second = np.array(links, np.int64).reshape(-1, 2).T
    return Pairs(np.append(first, second), np.append(second, first))


def _numbered(keys: Iterable[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _are_equal(numbers: Integers, pairs: Pairs) -> Flags:
    equal: Flags = numbers[pairs.first] == numbers[pairs.second]
    return equal
