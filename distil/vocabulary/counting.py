"""Leave repeated and foreign sentences out of the counts by which words are chosen and key terms ranked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wordstill.db import sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.text.blocks import (
    HEADING_KINDS,
    SENTENCE_KINDS,
    Block,
    Blocks,
    last_token_id,
    token_mask,
)
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.foreign import ForeignDocument, find_foreign
from wordstill.ingest.text.languages import stop_words

Flags = NDArray[np.bool_]

LEAST_FOREIGN_SHARE = 0.2  # Of a foreign function word's uses, in the documents that are identified.

_TOKENS_BY_SPELLING = """
    SELECT array_agg(id) FROM wordstill.token
    WHERE corpus_id = %s AND folded IN (SELECT unnest(%b::text[])) GROUP BY folded
"""


class CountedText:
    """The sentences that count: the first copy of each, if it is in the corpus's language.

    Iterating gives them in blocks.
    """

    def __init__(self, connection: Connection, corpus: Corpus, blocks: Blocks) -> None:
        self._connection, self._corpus, self._blocks = connection, corpus, blocks

    def __iter__(self) -> Iterator[Block]:
        for block in self._blocks:
            # A whole heading is a sign of a term, even if its first copy is a link or a cell.
            is_heading = _among(block, self._copies["headings"])
            kinds = np.where(is_heading, SENTENCE_KINDS.index("heading"), block.kinds)
            if (counts := ~self.are_repeats(block) & ~self.are_foreign(block)).any():
                yield replace(block, kinds=kinds).where(counts)

    def are_repeats(self, block: Block) -> Flags:
        """Tell which sentences have the text of an earlier one."""
        return _among(block, self._copies["repeats"])

    def are_foreign(self, block: Block) -> Flags:
        """Tell which sentences are in a foreign document, or have mainly the function words of those.

        The second kind are passages, and documents too short to be identified.
        """
        if not self._foreign:
            return np.zeros(len(block.ids), bool)
        foreign, own = (
            np.add.reduceat(mask.take(block.tokens), block.starts, dtype=np.int64)
            for mask in (self.is_foreign_function_word, self._is_own_function_word)
        )
        return np.asarray(self._in_foreign_document(block) | (foreign > own))

    def uncounted_uses(self, *, keep_foreign_content: bool = False) -> Counter[str]:
        """Return the uses of each word that do not count.

        With `keep_foreign_content`, a foreign sentence loses only its function words.
        """
        uses = np.zeros(last_token_id(self._connection, self._corpus) + 1, np.int64)
        for block in self._blocks:
            is_foreign = np.repeat(self.are_foreign(block), block.lengths)
            if keep_foreign_content:
                is_foreign &= self.is_foreign_function_word.take(block.tokens)
            np.add.at(uses, block.tokens[is_foreign | np.repeat(self.are_repeats(block), block.lengths)], 1)
        tokens = np.flatnonzero(uses)
        values = {"corpus": self._corpus.id, "tokens": tokens.tolist(), "uses": uses[tokens].tolist()}
        found = sqlfile.load(__file__, "sum_by_word").run(self._connection, values)
        return Counter({row["text"]: row["uses"] for row in found})

    @cached_property
    def _copies(self) -> dict[str, Integers]:
        values = {"corpus": self._corpus.id, "first": self._corpus.first_id, "headings": HEADING_KINDS}
        found = sqlfile.load(__file__, "find_repeats").run(self._connection, values, binary=True)
        return {
            name: np.unique(np.frombuffer(b"".join(row[name] for row in found), ">i8").astype(np.int64))
            for name in ("repeats", "headings")
        }

    @cached_property
    def _foreign(self) -> list[ForeignDocument]:
        return list(find_foreign(self._connection, self._corpus, self._blocks))

    @cached_property
    def _foreign_bounds(self) -> Integers:
        spans = [(one.first_sentence_id, one.first_sentence_id + one.sentences) for one in self._foreign]
        return np.sort(spans, axis=None)

    def _in_foreign_document(self, block: Block) -> Flags:
        return np.asarray(self._foreign_bounds.searchsorted(block.ids, "right") % 2 == 1)

    @cached_property
    def _is_own_function_word(self) -> Flags:
        own = token_mask(self._connection, self._corpus, function_words(self._corpus.language))
        return own & ~token_mask(self._connection, self._corpus, self._foreign_function_words)

    @cached_property
    def _foreign_function_words(self) -> set[str]:
        languages = {document.language for document in self._foreign}
        return {word for code in languages for word in function_words(code) | stop_words(code)}

    @cached_property
    def is_foreign_function_word(self) -> Flags:
        """For each token. One that is mainly used elsewhere is not: "door" is a Dutch preposition."""
        listed = self._foreign_function_words - function_words(self._corpus.language)
        size = last_token_id(self._connection, self._corpus) + 1
        mask = np.zeros(size, bool)
        if not listed:
            return mask
        uses, foreign_uses = np.zeros((2, size), np.int64)
        for block in self._blocks:
            np.add.at(uses, block.tokens, 1)
            np.add.at(foreign_uses, block.where(self._in_foreign_document(block)).tokens, 1)
        for (ids,) in self._connection.execute(_TOKENS_BY_SPELLING, [self._corpus.id, list(listed)]):
            mask[ids] = foreign_uses[ids].sum() >= LEAST_FOREIGN_SHARE * uses[ids].sum()
        return mask


def _among(block: Block, sorted_ids: Integers) -> Flags:
    first, last = sorted_ids.searchsorted([block.ids[0], block.ids[-1] + 1])
    return np.isin(block.ids, sorted_ids[first:last])
