"""Split terms into their words, and find their heads: a hash index is an index."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import regex

from wordstill.distil.relations.pairs import Links, links_from
from wordstill.ingest.text.content import function_words, is_content_word
from wordstill.ingest.text.general import GeneralFrequencies, has_general_frequencies
from wordstill.ingest.text.tokens import Tokeniser

HEAD_FIRST = {"ar", "ca", "es", "fa", "fr", "gl", "he", "id", "it", "ms", "pt", "ro", "vi"}
# The languages that write a compound as one word, and the letters that may join its parts.
COMPOUNDING, LINKING_LETTERS = {"af", "da", "de", "et", "fi", "is", "nb", "nl", "no", "sv"}, "s es n en e"
SHORTEST_MODIFIER, SHORTEST_HEAD = 3, 4  # In letters.
LEAST_GENERAL_SHARE = 1e-6  # Of a compound's part that is not a headword.

_WORD = regex.compile(r"\p{Han}|[^\p{Han}\s'’]+['’]?")
_PART = regex.compile(r"[^_./‐-]+")


class Heads:
    """Analyses the words of a list, which links refer to by index."""

    def __init__(self, forms: Sequence[Sequence[str]], tokeniser: Tokeniser) -> None:
        """Take the spellings of each word, with its own first."""
        self._language = language = tokeniser.language
        self._folded = [tokeniser.fold(own[0]) for own in forms]
        self._index = {_joined([tokeniser.fold(one)]): word for word, own in enumerate(forms) for one in own}
        self._index |= {_joined([text]): word for word, text in enumerate(self._folded)}
        self._general = GeneralFrequencies(language) if has_general_frequencies(language) else None

    def index_of(self, *words: str) -> int:
        """Return the index of the term that these words spell, whatever joins them, or -1."""
        return self._index.get(_joined(words), -1)

    @cached_property
    def words(self) -> list[list[str]]:
        """The words of each term. The parts of a closed compound count as words."""
        split = [_WORD.findall(text) for text in self._folded]
        if self._language not in COMPOUNDING:
            return split
        return [[part for word in own for part in self._compound_parts(word)] for own in split]

    @cached_property
    def parts(self) -> list[list[str]]:
        """The words of each term, split further at hyphens and the like."""
        return [_PART.findall("-".join(own)) for own in self.words]

    @cached_property
    def links(self) -> Links:
        """Links from each term to its heads. The longest has the value 1, the next 1/2, and so on."""
        return links_from(
            [
                {head: 1 / rank for rank, head in enumerate(dict.fromkeys(self._heads_of(word)), 1)}
                for word in range(len(self.words))
            ]
        )

    @cached_property
    def endings(self) -> Links:
        """Links from each single word to the words that it ends in, as adenocarcinoma does in carcinoma."""
        return links_from(
            [
                {self.index_of(text[start:]): 1 for start in range(2, len(text) - SHORTEST_HEAD + 1)}
                if len(words) == 1
                else {}
                for text, words in zip(self._folded, self.words, strict=True)
            ]
        )

    def _heads_of(self, word: int) -> Iterator[int]:
        """Yield the terms that are a shorter run of this term's words and hold its head, longest first."""
        words = self.words[word]
        head = self._head_position(words)
        for length in range(len(words) - 1, 0, -1):
            for start in range(max(head - length + 1, 0), min(head, len(words) - length) + 1):
                if (found := self.index_of(*words[start : start + length])) not in (-1, word):
                    yield found

    def _head_position(self, words: list[str]) -> int:
        """Return the place of the last content word before any preposition: rate of return, vitamin D."""
        head = 0
        for place, word in enumerate([] if self._language in HEAD_FIRST else words):
            if place and len(word) > 1 and word in function_words(self._language):
                break
            if is_content_word(word, self._language):
                head = place
        return head

    def _compound_parts(self, word: str) -> list[str]:
        """Split a word where both sides are known, at the place where they are commonest.

        This follows Koehn and Knight (2003).
        """
        if "-" in word:
            return [part for piece in word.split("-") if piece for part in self._compound_parts(piece)]
        best, best_score = None, 0.0
        for place in range(SHORTEST_MODIFIER, len(word) - SHORTEST_HEAD + 1):
            modifier, head = word[:place], word[place:]
            if share_of_head := self._share(head):
                stems = {modifier + "e", *map(modifier.removesuffix, ["", *LINKING_LETTERS.split()])}
                if place == SHORTEST_MODIFIER and stems.isdisjoint(self._index):
                    continue  # General frequencies list prefixes too: ver-, ent-.
                share = max(self._share(stem) for stem in stems if len(stem) >= SHORTEST_MODIFIER)
                if modifier not in function_words(self._language) and share * share_of_head > best_score:
                    best, best_score = (modifier, head), share * share_of_head
        return [best[0], *self._compound_parts(best[1])] if best else [word]

    def _share(self, word: str) -> float:
        """Return how common a content word is, or 0 if it is not known."""
        if word in function_words(self._language):
            return 0
        share = self._general.share([word]) if self._general else 0
        if word in self._index:
            return math.sqrt(max(share, LEAST_GENERAL_SHARE))  # A headword is the likelier part.
        return share if share >= LEAST_GENERAL_SHARE else 0


def _joined(words: Sequence[str]) -> str:
    return "".join(words).replace(" ", "").replace("-", "")
