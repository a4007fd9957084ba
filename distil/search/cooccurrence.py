"""Measure how often one word of a pair occurs in the passages of the other."""

from collections.abc import Mapping

import numpy as np
import scipy

from wordstill.db.vectors import Matrix
from wordstill.distil.mentions.contexts import read_passages
from wordstill.distil.relations.pairs import Pairs
from wordstill.distil.vocabulary.words import CorpusReader

PASSAGE_SENTENCES = 20
MOST_SENTENCES = 2_000_000  # A larger corpus is sampled.
CELLS_AT_ONCE = 5_000_000
SMOOTHING = 2  # In passages.


def passage_shares(reader: CorpusReader, numbers: Mapping[str, int], pairs: Pairs) -> Matrix:
    """Return the share of each second word's passages that have the first.

    `numbers` maps folded tokens to the numbers by which the pairs name them.
    """
    connection, corpus, tokens = reader.connection, reader.corpus, reader.folded_tokens
    number_of_token = np.full(max((id_ for id_, _ in tokens), default=0) + 2, -1, np.int32)
    number_of_token[[id_ for id_, _ in tokens]] = [numbers.get(folded, -1) for _, folded in tokens]
    number_of_token[-1] = max(
        numbers.values(), default=0
    )  # No token has this id. It gives every word a column.
    one_in = 1 + corpus.sentences // MOST_SENTENCES
    parts = [
        (some.words(number_of_token) > 0)[some.hashes % one_in == 0]
        for some in read_passages(connection, corpus, reader.blocks, PASSAGE_SENTENCES)
    ]
    if not parts:
        return np.zeros(len(pairs), np.float32)
    passages = scipy.sparse.vstack(parts).T.tocsr()  # A row for each word.
    counts = np.diff(passages.indptr)
    cells = np.cumsum(counts[pairs.first] + counts[pairs.second], dtype=np.int64)
    shared = np.zeros(len(pairs), np.float32)
    for some in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(cells // CELLS_AT_ONCE)) + 1):
        shared[some] = np.diff(passages[pairs.first[some]].multiply(passages[pairs.second[some]]).indptr)
    return np.asarray(shared / (counts[pairs.second] + SMOOTHING), np.float32)
