"""Measure how a corpus uses its words: how often, in what case, and how often as nouns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.words.blocks import Block
from wordstill.ingest.words.content import function_words
from wordstill.ingest.words.data import table_in

MOST_WORDS = 200_000
SENTENCES_PER_TOKEN = 500


@dataclass(eq=False, slots=True)
class Word:
    """A row of `wordstill.word`, with its tokens."""

    text: str
    frequency: int
    token_ids: list[int]
    plurals: int  # The uses of its English plural, which `frequency` includes.
    spelling: str  # As it is usually written inside a sentence.


def read_words(connection: Connection, corpus: Corpus, prefixes: Iterable[str] = ("",)) -> list[Word]:
    """Return the most frequent of the corpus's words that start with any of `prefixes`."""
    values = {"corpus": corpus.id, "most": MOST_WORDS, "prefixes": sorted(prefixes)}
    return [Word(**row) for row in sqlfile.load(__file__, "read_words").run(connection, values, binary=True)]


def sample_sentences(connection: Connection, corpus: Corpus, words: Sequence[Word]) -> list[Block]:
    """Return some sentences of each word, found through the index."""
    tokens = [id_ for word in words for id_ in word.token_ids]
    values = {"corpus": corpus.id, "tokens": tokens, "most": SENTENCES_PER_TOKEN}
    rows = sqlfile.load(__file__, "sample_sentences").run(connection, values, binary=True)
    ids, hashes = (np.array([row[name] for row in rows], np.int64) for name in ("id", "hash"))
    lengths = np.array([len(row["tokens"]) for row in rows], np.int64)
    joined = np.array([id_ for row in rows for id_ in row["tokens"]], np.int64)
    return [Block(ids, hashes, np.zeros_like(ids), lengths, joined)]


def noun_shares(
    connection: Connection, corpus: Corpus, words: Sequence[Word], blocks: Iterable[Block]
) -> dict[str, float]:
    """Return the share of each word's uses that follow a determiner and come before no content word.

    So "the meeting was" counts, and "the given value" does not. Without a list of determiners, none does.
    """
    grammar = table_in("grammar").get(corpus.language)
    if not grammar or not words:
        return {word.text: 0 for word in words}
    values = {"corpus": corpus.id, "determiners": grammar["determiners"].split()}
    values["function_words"] = sorted(function_words(corpus.language, corpus.rules))
    (marked,) = sqlfile.load(__file__, "find_function_tokens").run(connection, values)
    opens, closes = np.zeros((2, marked["last"] + 1), bool)
    opens[marked["determiners"]], closes[marked["others"]] = True, True
    owner = np.full(len(opens), len(words), np.int32)
    owner[[id_ for word in words for id_ in word.token_ids]] = np.repeat(
        np.arange(len(words)), [len(word.token_ids) for word in words]
    )
    uses, as_noun = np.zeros((2, len(words) + 1), np.int64)
    for block in blocks:
        is_last = np.zeros(len(block.tokens), bool)
        is_last[np.cumsum(block.lengths) - 1] = True
        places = np.flatnonzero(opens[block.tokens] & ~is_last) + 1
        places = places[is_last[places] | closes[block.tokens.take(places + 1, mode="clip")]]
        owners = owner[block.tokens]
        uses += np.bincount(owners, minlength=len(uses))
        as_noun += np.bincount(owners[places], minlength=len(uses))
    shares = (as_noun / np.maximum(uses, 1))[:-1]
    return {word.text: share for word, share in zip(words, shares.tolist(), strict=True)}
