"""Compare words by their spelling: variants, shared parts, and signs of a contrast."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from wordstill.db.bulk import Integers, batched
from wordstill.db.connection import Connection
from wordstill.distil.relations.heads import Heads
from wordstill.distil.relations.pairs import PAIRS_AT_ONCE, Flags, Links, Pairs, links_from
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.engine_tokens import find_stems
from wordstill.ingest.text.tokens import Tokeniser

MOST_PARTS = 8  # Of a term. Any further ones are not compared.

_SEPARATORS = re.compile(r"(?<=\D)[\s_./'’‐-]+(?=.)|(?<=\d)[\s_./'’‐-]+(?=\D)")
_IDENTIFIER = re.compile(r"\S*(_|[^\W\d]{2}\.[^\W\d]{2})\S*")  # work_mem or main.cf, but not U.S.
_AGENT = re.compile(r"\w{3}(er|or|eur|ore)s?\b(?! )")
# By language: spellings, and the ones that they are compared as.
_RESPELLINGS = {
    "en": [
        (r"(?<=\w{3})our", "or"),
        (r"(?<=\w{3}[iy])s(?=e|ing|ation|able)", "z"),
        (r"(?<=\w{2}[bt])re(?=s?\b)", "er"),
        (r"[ao]e(?=[^aeiou]\w{2})|(?<=\w{4})oe(?=a)", "e"),
        (r"(?<=\w{3}[aei])ll", "l"),
        (r"(?<=\w{3}og)ue\b", ""),
        (r"(?<=\w{3}en)ce\b", "se"),
        (r"(?<=sul)ph", "f"),
        (r"(?<=dg)e(?=ment)", ""),
    ],
    "de": [("ß", "ss"), ("(?<=gra|oto)ph|ph(?=on|oto)", "f")],
}
# Set apart, a prefix such as "in" is a word of its own, and negates nothing: in-memory.
NEGATING_PREFIXES = {
    "negation": [prefix + gap for prefix in ("non", "anti", "un", "nicht") for gap in ("", "-", " ")],
    "weak negation": ["in", "im", "il", "ir", "dis", "de", "de-", "des", "mis", "counter", "ab", "an", "a"],
}
# Two words that differ only in these are opposites: enable and disable, input and output.
_OPPOSED_PREFIXES = (
    *(("en", "dis"), ("en", "de"), ("in", "de"), ("in", "ex"), ("im", "ex"), ("in", "out"), ("up", "down")),
    *(("over", "under"), ("pre", "post"), ("hyper", "hypo"), ("inter", "intra"), ("micro", "macro")),
    *(("ein", "aus"), ("auf", "ab"), ("zu", "ab"), ("vor", "nach"), ("ober", "unter"), ("über", "unter")),
)


class Spellings:
    """Compares the words of a list, which pairs refer to by index."""

    def __init__(self, connection: Connection, forms: Sequence[Sequence[str]], tokeniser: Tokeniser) -> None:
        """Take the spellings of each word, with its own first."""
        self._connection, self._language = connection, tokeniser.language
        self.words = np.array([tokeniser.fold(own[0]) for own in forms], dtype=object)
        self.heads = Heads(forms, tokeniser)

    def are_variants(self, pairs: Pairs) -> Flags:
        """Tell which pairs differ only in case, hyphens, spaces, or in spelling, as colour and color do."""
        return _are_equal(self._plain, pairs)

    def differ_in_number(self, pairs: Pairs) -> Flags:
        """Tell which pairs differ only in their digits, as IPv4 and IPv6 do."""
        return _are_equal(_numbered(re.sub(r"\d+", "0", word) for word in self.words), pairs)

    def are_identifiers(self, pairs: Pairs) -> Flags:
        """Tell which pairs are two different identifiers."""
        is_identifier = np.array([bool(_IDENTIFIER.fullmatch(word)) for word in self.words], bool)
        return np.asarray(
            is_identifier[pairs.first] & is_identifier[pairs.second] & ~self.are_variants(pairs)
        )

    def differ_in_roles(self, pairs: Pairs) -> Flags:
        """Tell which pairs have the same words in other roles.

        Such are "record type" and "type record", "referenced table" and "referencing table", or "query
        optimizer" and "query optimization".
        """
        bare = [tuple(re.sub("e?[ns]?$", "", part) for part in own) for own in self.heads.parts]
        has_same_words = _are_equal(_numbered(tuple(sorted(own)) for own in bare), pairs)
        is_reordered = has_same_words & ~_are_equal(_numbered(bare), pairs)
        by_verbs = _numbered(re.sub(r"(?<=\w{3})(ed|ing)(?= )", "-", word) for word in self.words)
        is_agent = np.array([bool(_AGENT.search(word)) for word in self.words], bool)
        has_same_stems = self.own_parts(pairs)[0] + self.own_parts(pairs.swapped)[0] == 0
        has_one_agent: Flags = has_same_stems & (is_agent[pairs.first] != is_agent[pairs.second])
        return (is_reordered | _are_equal(by_verbs, pairs) | has_one_agent) & ~self.are_variants(pairs)

    @cached_property
    def negations(self) -> dict[str, Links]:
        """Links, both ways, between a word and that word with a negating prefix, or with the opposite one."""
        swaps = {name: [(prefix, "") for prefix in own] for name, own in NEGATING_PREFIXES.items()}
        found = {}
        for name, own in (swaps | {"opposed prefixes": list(_OPPOSED_PREFIXES)}).items():
            links = links_from(
                [
                    {
                        self.heads.index_of(other + word.removeprefix(one)): 1
                        for one, other in own
                        if word.startswith(one)
                        and word[len(one) :][:3].isalpha()
                        and len(word) > len(one) + 2
                    }
                    for word in self.words
                ]
            )
            found[name] = links.maximum(links.T)
        return found

    def are_family(self, pairs: Pairs) -> Flags:
        """Tell which pairs have the same stems, or all the stems of one among the other's."""
        return np.asarray((self.own_parts(pairs)[0] == 0) | (self.own_parts(pairs.swapped)[0] == 0))

    def own_parts(self, pairs: Pairs) -> tuple[Integers, Integers]:
        """Count the parts of each first word whose stems the second lacks. Function words do not count.

        Also return the index of the last such part, or -1 if it is not a word of the list.
        """
        stems, indices = self._parts
        # Most pairs share no stem. For the others, each part is compared with each.
        counts = self.part_counts[pairs.first]
        last = indices[pairs.first, (counts - 1).clip(min=0)]
        may_share = np.flatnonzero(self._signatures[pairs.first] & self._signatures[pairs.second])
        for places in batched(may_share, PAIRS_AT_ONCE):
            some = pairs[places]
            first, second = stems[some.first], stems[some.second]
            is_own = (first >= 0) & (first[:, :, None] != second[:, None]).all(axis=2)
            counts[places] = is_own.sum(axis=1)
            last[places] = indices[some.first, is_own.cumsum(axis=1).argmax(axis=1)]
        return counts, last

    @cached_property
    def initials(self) -> NDArray[np.object_]:
        """The first letters of each word's parts, if it has several."""
        return np.array(
            ["".join(part[0] for part in own) * (len(own) > 1) for own in self.heads.parts], object
        )

    @cached_property
    def is_code(self) -> Flags:
        """Whether each word has a digit, or a mark that identifiers have."""
        return np.array([bool(re.search(r"[\d_./]", word)) for word in self.words], bool)

    @cached_property
    def part_counts(self) -> Integers:
        """The number of each word's parts, without function words."""
        return np.asarray((self._parts[0] >= 0).sum(axis=1))

    @cached_property
    def _signatures(self) -> Integers:
        """A bit for each of a word's stems, which several stems share. It rules out most pairs at once."""
        stems = self._parts[0].astype(np.int64)
        return np.asarray(np.bitwise_or.reduce((stems >= 0) << stems % 63, axis=1))

    @cached_property
    def _plain(self) -> Integers:
        return _numbered(_SEPARATORS.sub("", word) for word in self._respelt(self.words))

    @cached_property
    def _parts(self) -> tuple[Integers, Integers]:
        """A row for each word, padded with -1: its parts' stems as numbers, and their indices as words."""
        # Only a short one between others has no meaning of its own: "of", but not "without" or "log out".
        linking = {word for word in function_words(self._language) if 1 < len(word) < 4} - {"non", "not"}
        split = [
            [part for place, part in enumerate(own) if part not in linking or place in (0, len(own) - 1)]
            for own in self.heads.parts
        ]
        parts = sorted({part for own in split for part in own})
        respelt = self._respelt(parts)
        stems = find_stems(self._connection, self._language, respelt)
        # Stemmers leave the s on the plural of an abbreviation.
        numbers = _numbered(stems.get(part, part).removesuffix("s") or part for part in respelt)
        facts = {
            part: (number, self.heads.index_of(part)) for part, number in zip(parts, numbers, strict=True)
        }
        table = np.full((len(split), MOST_PARTS, 2), -1, np.int32)
        for word, own in enumerate(split):
            for place, part in enumerate(own[:MOST_PARTS]):
                table[word, place] = facts[part]
        return table[..., 0], table[..., 1]

    def _respelt(self, words: Iterable[str]) -> list[str]:
        for spelling, usual in _RESPELLINGS.get(self._language, ()):
            words = list(map(partial(re.compile(spelling).sub, usual), words))
        return list(words)


def _numbered(keys: Iterable[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _are_equal(numbers: Integers, pairs: Pairs) -> Flags:
    equal: Flags = numbers[pairs.first] == numbers[pairs.second]
    return equal
