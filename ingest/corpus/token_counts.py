"""Count a corpus's tokens: how often each occurs, and in which of the places that bear on its case."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.text.blocks import Block, tokens_where

_NOT_IN_TITLE_CASE = (
    "kind = 'word' AND text = folded "
    "AND text !~ '^(a|an|and|as|at|but|by|for|from|in|into|nor|of|on|or|the|to|via|vs|with)$'"
)


class TokenCounts(NamedTuple):
    """Holds each token's occurrences, in arrays that are indexed by token id."""

    occurrences: Integers
    openings: Integers  # At the start of a sentence.
    in_headings: Integers  # With a capital, elsewhere in a heading.
    named: Integers  # With a capital that marks a name.


class TokenCounter:
    """Counts the tokens of any of a corpus's sentences."""

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        tests = "text <> folded", "kind <> 'mark'", _NOT_IN_TITLE_CASE
        self._capitalised, self.is_word, self._is_prose = (
            tokens_where(connection, corpus, one) for one in tests
        )
        self._has_names = corpus.language == "en"

    def count(self, blocks: Iterable[Block]) -> Integers:
        """Return a row for each field of `TokenCounts`."""
        counts, capitalised = TokenCounts(*np.zeros((4, len(self.is_word)), np.int64)), self._capitalised
        for block in blocks:
            np.add.at(counts.occurrences, block.tokens, 1)
            starts = block.starts
            # A capital on the second token suggests that the first begins a name: Apple Inc.
            begins_name = capitalised[block.tokens.take(starts + 1, mode="clip")] & (block.lengths > 1)
            opens = np.zeros(len(block.tokens), bool)
            opens[starts[~begins_name]] = True
            np.add.at(counts.openings, block.tokens[opens], 1)
            if self._has_names:
                has_capital = capitalised[block.tokens] & ~opens
                in_heading = np.repeat(block.is_heading, block.lengths)
                np.add.at(counts.in_headings, block.tokens[has_capital & in_heading], 1)
                # A capital marks a name if it follows a word, in a clause that is not in Title Case.
                opens_clause = block.opens[:-1] | ~np.roll(self.is_word[block.tokens], 1)
                clauses = np.logical_or.reduceat(self._is_prose[block.tokens], np.flatnonzero(opens_clause))
                in_prose = clauses[np.cumsum(opens_clause) - 1] & ~opens_clause & ~in_heading
                np.add.at(counts.named, block.tokens[has_capital & in_prose], 1)
        return np.array(counts)
