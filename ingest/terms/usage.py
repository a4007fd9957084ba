"""Measure how a corpus uses its words: how often, in what case, and how often as nouns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.text.blocks import Block, token_mask
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.data import table_in
from wordstill.ingest.text.tokens import MARK

MOST_WORDS = 200_000
LARGE_CORPUS = 20_000_000  # Here words with one or two uses are much of the work, and add little.


@dataclass(eq=False, slots=True)
class Word:
    """A row of `wordstill.word`, with its tokens."""

    text: str
    frequency: int
    token_ids: list[int]
    plurals: int  # The uses of its English plural, which `frequency` includes.
    spelling: str  # As it is usually written inside a sentence.


def read_words(connection: Connection, corpus: Corpus) -> list[Word]:
    """Return the most frequent of the corpus's words."""
    values = {"corpus": corpus.id, "most": MOST_WORDS, "fewest": 3 if corpus.words > LARGE_CORPUS else 1}
    return [Word(**row) for row in sqlfile.load(__file__, "read_words").run(connection, values, binary=True)]


def noun_shares(
    connection: Connection, corpus: Corpus, words: Sequence[Word], blocks: Iterable[Block]
) -> dict[str, float]:
    """Return the share of each word's uses that show it to be a noun. It is 0 without a grammar's lists.

    A use counts in full between a determiner and a function word or mark: "the meeting was". Where adjectives
    follow their noun, the determiner alone counts half, as does what follows an English gerund.
    """
    grammar = table_in("grammar").get(corpus.language)
    if not grammar or not words:
        return {word.text: 0 for word in words}
    after_gerunds = grammar.get("after_gerunds", "").split()
    is_determiner = token_mask(connection, corpus, grammar["determiners"].split())
    is_function = is_determiner | token_mask(connection, corpus, function_words(corpus.language), MARK)
    is_stop = token_mask(connection, corpus, after_gerunds)
    owner = np.full(len(is_stop), -1, np.int32)
    token_ids = [id_ for word in words for id_ in word.token_ids]
    owner[token_ids] = np.repeat(np.arange(len(words)), [len(word.token_ids) for word in words])
    is_gerund = np.array([word.text.endswith("ing") for word in words])
    uses, as_noun = np.zeros((2, len(words)))
    for block in blocks:
        places = np.flatnonzero(owner[block.tokens] >= 0)
        owners, following = owner[block.tokens[places]], block.tokens.take(places + 1, mode="clip")
        opens = block.opens
        is_determined = is_determiner[block.tokens[places - 1]] & ~opens[places]
        in_full = is_determined & (is_function[following] | opens[places + 1])
        in_half = is_gerund[owners] & is_stop[following] if after_gerunds else is_determined
        uses += np.bincount(owners, minlength=len(words))
        as_noun += np.bincount(owners, np.maximum(in_full, in_half / 2), len(words))
    return dict(zip([word.text for word in words], (as_noun / np.maximum(uses, 1)).tolist(), strict=True))
