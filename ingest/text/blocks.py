"""Read a corpus as arrays of token ids, for work that passes over all of it in NumPy."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import IO

import numpy as np
from numpy.typing import NDArray

from wordstill.db import bulk, sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection, Row, scalar
from wordstill.db.corpora import Corpus
from wordstill.db.workers.local import ahead

SENTENCES_PER_BLOCK = 10_000
SENTENCE_KINDS = ("sentence", "title", "heading", "item", "cell", "term", "line")
HEADING_KINDS = ["title", "heading", "term"]


@dataclass(frozen=True)
class Block:
    """Consecutive sentences, with their tokens concatenated. Other arrays have a value for each sentence."""

    ids: Integers
    hashes: Integers
    kinds: Integers  # Indices into SENTENCE_KINDS.
    lengths: Integers
    tokens: Integers

    @cached_property
    def starts(self) -> Integers:
        """The place in `tokens` at which each sentence starts."""
        return np.cumsum(self.lengths) - self.lengths

    @property
    def opens(self) -> NDArray[np.bool_]:
        """For each place in `tokens`, whether a sentence starts there. One more True marks the end."""
        opens = np.zeros(len(self.tokens) + 1, dtype=bool)
        opens[self.starts] = opens[-1] = True
        return opens

    @property
    def is_heading(self) -> NDArray[np.bool_]:
        """For each sentence, whether it is a title, a heading or the term of a definition."""
        return np.isin(SENTENCE_KINDS, HEADING_KINDS)[self.kinds]

    @cached_property
    def sentence_of(self) -> Integers:
        """For each place in `tokens`, the index of its sentence."""
        return np.repeat(np.arange(len(self.ids), dtype=np.int32), self.lengths)

    def part(self, start: int, end: int) -> "Block":
        """Return the sentences from the index `start` to before `end`."""
        tokens = self.tokens[self.lengths[:start].sum() : self.lengths[:end].sum()]
        own = slice(start, end)
        return Block(self.ids[own], self.hashes[own], self.kinds[own], self.lengths[own], tokens)

    def where(self, is_kept: NDArray[np.bool_]) -> "Block":
        """Return the sentences for which `is_kept` is true."""
        tokens = self.tokens[np.repeat(is_kept, self.lengths)]
        return Block(
            self.ids[is_kept], self.hashes[is_kept], self.kinds[is_kept], self.lengths[is_kept], tokens
        )

    @staticmethod
    def joined(blocks: Sequence["Block"]) -> "Block":
        """Return the blocks as one."""
        return Block(*(np.concatenate([getattr(one, own.name) for one in blocks]) for own in fields(Block)))


def last_token_id(connection: Connection, corpus: Corpus) -> int:
    """Return the highest id of a corpus's tokens, or 0 if it has none."""
    return scalar(connection, "SELECT max(id) FROM wordstill.token WHERE corpus_id = %s", [corpus.id]) or 0


def token_mask(
    connection: Connection, corpus: Corpus, spellings: Iterable[str], kind: str | None = None
) -> NDArray[np.bool_]:
    """Return for each token id whether it has one of these folded spellings or is of this `kind`."""
    return tokens_where(connection, corpus, "folded = ANY (%s) OR kind = %s", list(spellings), kind)


def tokens_where(connection: Connection, corpus: Corpus, test: str, *values: object) -> NDArray[np.bool_]:
    """Return for each token id whether its row of `wordstill.token` passes a test in SQL."""
    listed = f"SELECT array_agg(id) FROM wordstill.token WHERE corpus_id = %s AND ({test})"
    mask = np.zeros(last_token_id(connection, corpus) + 1, bool)
    mask[scalar(connection, listed, [corpus.id, *values]) or []] = True
    return mask


class Blocks:
    """A corpus's sentences `after` one id and up to the `last`, which may be iterated over many times.

    The first whole pass reads the store. Later ones read a temporary copy, which is many times faster.
    By default the sentences are those of the corpus's published revision.
    """

    def __init__(
        self, connection: Connection, corpus: Corpus, last: int | None = None, after: int = 0
    ) -> None:
        self._connection, self._corpus, self._last = connection, corpus, last
        self._after = after or corpus.first_id
        self._copy: IO[bytes] | None = None
        self._offsets: list[int] = []

    def __iter__(self) -> Iterator[Block]:
        if self._copy:
            for offset in self._offsets:
                self._copy.seek(offset)
                yield Block(*(np.load(self._copy) for _ in fields(Block)))
            return
        copy, offsets = tempfile.TemporaryFile(), []  # noqa: SIM115 (it is closed with this object)
        weakref.finalize(self, copy.close)
        for block in ahead(self._read()):
            offsets.append(copy.tell())
            for field in fields(Block):
                np.save(copy, getattr(block, field.name))
            yield block
        self._copy, self._offsets = copy, offsets

    def _read(self) -> Iterator[Block]:
        values = {"corpus": self._corpus.id, "last": self._last, "ids": None, "done": self._after}
        while block := _read_block(self._connection, values):
            yield block
            values["done"] = int(block.ids[-1])


def read_sentences(connection: Connection, ids: list[int]) -> Iterator[Block]:
    """Yield those of the sentences with these ids that are not retired."""
    for some in bulk.batched(ids, SENTENCES_PER_BLOCK):
        if block := _read_block(connection, {"corpus": None, "last": max(some), "ids": some, "done": 0}):
            yield block


def _read_block(connection: Connection, values: Row) -> Block | None:
    values = values | {"kinds": list(SENTENCE_KINDS), "most": SENTENCES_PER_BLOCK}
    (sent,) = sqlfile.load(__file__, "read_block").run(connection, values, binary=True)
    if sent["ids"] is None:
        return None
    ids, hashes, kinds, lengths = (
        np.frombuffer(sent[name], f">i{width}").astype(np.int64)
        for name, width in (("ids", 8), ("hashes", 8), ("kinds", 2), ("lengths", 4))
    )
    return Block(ids, hashes, kinds, lengths, bulk.decode_int4_elements(sent["tokens"]))
