"""Turn a sentence and a character span into the model's input, and the positions to read."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordstill.db.errors import ModelError


class Target(NamedTuple):
    """A word or phrase to encode: a span of characters in a sentence."""

    sentence: str
    start: int
    end: int

    @staticmethod
    def prompt(template: str, word: str) -> "Target":
        """Return the word in place of the template's {}."""
        before, _, after = template.partition("{}")
        return Target(before + word + after, len(before), len(before) + len(word))


class Encoded(NamedTuple):
    """One batch's vectors. `vectors[e][i]` belongs to encoding e and the target at index `targets[i]`."""

    targets: list[int]
    vectors: Sequence[NDArray[np.float32]]
    precision: str


class Pieces(NamedTuple):
    """The model's input, and the positions in it of the target's word pieces."""

    ids: tuple[int, ...]
    positions: tuple[int, ...]

    def word_alone(self, before: int) -> "Pieces":
        """Return the target as a whole input. It starts after `before` pieces, perhaps with a space."""
        first, last = min(before, self.positions[0]), self.positions[-1]
        return Pieces(self.ids[first : last + 1], tuple(place - first for place in self.positions))


_SpanOf = Callable[[int], Any]  # Listing every piece's span would keep a GPU waiting.
Split = tuple[list[int], _SpanOf]  # The ids of a text's pieces, and the span of the piece at each place.
_Parts = tuple[list[int], list[int], list[int]]  # before, at and after the target
_SPACE_MARKS = ("▁", "Ġ")


class PieceFinder:
    """Finds a target's word pieces by character offsets, which survive any normalising and splitting."""

    def __init__(self, tokenizer: Any, longest: int) -> None:
        from tokenizers import Tokenizer

        if not hasattr(tokenizer, "backend_tokenizer"):
            raise ModelError(
                "The model's tokenizer gives no character offsets. Use one with a tokenizer.json."
            )
        self._tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A [MASK] typed in the text is only text.
        self._mask, self._unknown = tokenizer.mask_token_id, tokenizer.unk_token_id
        self._special = set(tokenizer.all_special_ids) if self._unknown is not None else set()
        self._spaces = {self._tokenizer.token_to_id(mark) for mark in _SPACE_MARKS} - {None}
        probe = self._tokenizer.encode("a")
        inner = [place for place, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._opening, self._closing = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]
        self._room = longest - len(self._opening) - len(self._closing)

    def find(
        self, targets: Sequence[Target], *, masked: bool, window: int | None = None
    ) -> list[Pieces | None]:
        """Return the model's input for each target, or None for a target with no piece that it knows."""
        if masked and self._mask is None:
            raise ModelError("The model has no mask token. Choose another --encoding, such as last.")
        sentences = list(dict.fromkeys(target.sentence for target in targets))
        split = dict(zip(sentences, self.split(sentences), strict=True))
        return [
            self._assemble(self._parts(target, *split[target.sentence]), masked, window) for target in targets
        ]

    def whole(self, sentences: Sequence[str]) -> list[tuple[int, ...]]:
        """Return the input for each sentence, cut to the model's length."""
        return [
            (*self._opening, *self._without_specials(ids[: self._room]), *self._closing)
            for ids in self.ids_of(sentences)
        ]

    def ids_of(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the ids of each text's pieces, which is faster than finding their spans too."""
        return [
            found.ids for found in self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        ]

    def split(self, texts: Sequence[str]) -> list[Split]:
        """Return the ids of each text's pieces, and their spans."""
        encoded = self._tokenizer.encode_batch(list(texts), add_special_tokens=False)
        return [(found.ids, found.token_to_chars) for found in encoded]

    def length_as_opening(self, text: str) -> int:
        """Return the length in pieces of a prefix, with the special tokens that open the input."""
        return len(self.whole([text])[0]) - len(self._closing)

    def around_word(self, template: str) -> tuple[list[int], int]:
        """Return the input for a template without its word, and how many pieces stand before the word."""
        before, after = self.ids_of([part.rstrip() for part in template.split("{}")])
        return [*self._opening, *before, *after, *self._closing], len(self._opening) + len(before)

    def joined(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[int, ...]]:
        """Return the input for each pair of sentences, which has one separator between them."""
        firsts, seconds = (self.whole([pair[side] for pair in pairs]) for side in (0, 1))
        half, opening = self._room // 2, len(self._opening)
        return [
            (*first[:-1][:half], first[-1], *second[opening:-1][:half], second[-1])
            for first, second in zip(firsts, seconds, strict=True)
        ]

    def _parts(self, target: Target, ids: list[int], span_of: _SpanOf) -> _Parts:
        sentence, start, end = target
        first = bisect_right(range(len(ids)), start, key=lambda place: span_of(place)[1])
        last = first - 1
        while last + 1 < len(ids) and span_of(last + 1)[0] < end:
            last += 1
        if last < first:
            return ids, [], []
        if sentence[span_of(first)[0] : start].strip() or sentence[end : span_of(last)[1]].strip():
            # One piece covers both the target and a neighbour, so force a boundary between them.
            cut = len(sentence[:start].rstrip())
            before, at, after = self.ids_of([sentence[:cut], sentence[cut:end], sentence[end:]])
            return before, at, after
        if first and ids[first - 1] in self._spaces:
            first -= 1  # A space that is a piece of its own belongs to the word after it.
        return ids[:first], ids[first : last + 1], ids[last + 1 :]

    def _without_specials(self, ids: list[int]) -> list[int]:
        """Drop special tokens, which a SentencePiece vocabulary can spell out of plain text."""
        if self._special.isdisjoint(ids):
            return ids
        return [self._unknown if id_ in self._special else id_ for id_ in ids]

    def _assemble(self, parts: _Parts, masked: bool, window: int | None) -> Pieces | None:
        before, at, after = map(self._without_specials, parts)
        if window is not None:
            before, after = before[max(len(before) - window, 0) :], after[:window]
        if masked and at:
            at = [self._mask]
        at = at[: self._room]
        read = [place for place, piece in enumerate(at) if piece not in self._spaces]
        if len(read) == at.count(self._unknown):
            return None
        spare = self._room - len(at)
        if len(before) + len(after) > spare:  # Keep a window round the target.
            kept_before = min(len(before), max(spare // 2, spare - len(after)))
            before, after = before[len(before) - kept_before :], after[: spare - kept_before]
        offset = len(self._opening) + len(before)
        return Pieces(
            (*self._opening, *before, *at, *after, *self._closing), tuple(offset + place for place in read)
        )
