"""Publish a corpus's next revision: retire replaced sentences, count words, and index new mentions."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from wordstill.db import bulk, locks, sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection, column, scalar
from wordstill.db.console.progress import Advance, progress
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.ingest.corpus.postings import PostingSorter
from wordstill.ingest.text import english, languages
from wordstill.ingest.text.blocks import Block, Blocks, last_token_id, tokens_where
from wordstill.ingest.text.foreign import find_foreign, warn_of_foreign

_NOT_IN_TITLE_CASE = (
    "kind = 'word' AND text = folded "
    "AND text !~ '^(a|an|and|as|at|but|by|for|from|in|into|nor|of|on|or|the|to|via|vs|with)$'"
)
_IS_OUTDATED = """
    SELECT true FROM wordstill.corpus WHERE id = %s AND (needs_recount OR EXISTS (
        SELECT FROM wordstill.document
        WHERE corpus_id = corpus.id AND greatest(added_in, retired_in) > revision))
"""
_TABLES = ["corpus", "document", "sentence", "token", "token_count", "word", "posting", "redirect"]


def index_corpus(connection: Connection, corpus: Corpus, *, after_erasure: bool = False) -> None:
    """Index the corpus and publish its next revision, in one transaction.

    Nothing is done if no document has been added or retired since the last revision, unless `after_erasure`
    is set, or an earlier release miscounted the corpus.
    """
    if not after_erasure and not scalar(connection, _IS_OUTDATED, [corpus.id]):
        return
    ids = {"corpus": corpus.id, "revision": corpus.revision, "first": corpus.first_id, "last": corpus.last_id}
    with locks.hold(connection, corpus.index_lock), connection.transaction():
        connection.execute("ANALYZE wordstill.document, wordstill.token, wordstill.sentence (id, retired)")
        sqlfile.load(__file__, "retire_sentences").run(connection, ids)
        indexer = _Indexer(connection, corpus)
        with progress("Indexing", 2 * (indexer.last_sentence - corpus.first_id), "steps") as advance:
            counts = indexer.count_tokens(advance)
            word_of_token = indexer.group_tokens_into_words(counts)
            indexer.store_words_and_postings(counts, word_of_token, advance)
        sqlfile.load(__file__, "publish_revision").run(connection, ids | {"after_erasure": after_erasure})
    connection.execute("ANALYZE " + ", ".join(f"wordstill.{table}" for table in _TABLES))
    warn_of_foreign(corpus, find_foreign(connection, corpus, indexer.new_sentences()))


def recount_corpora(connection: Connection, names: list[str]) -> None:
    """Index again those of these corpora that an earlier release miscounted."""
    miscounted = "SELECT name FROM wordstill.corpus WHERE needs_recount AND name = ANY (%s)"
    for name in column(connection, miscounted, [names]):
        with locks.hold(connection, f"the corpus {name}"):
            index_corpus(connection, find_corpus(connection, name), after_erasure=True)


def _distinct(block: Block, values: Integers) -> tuple[Integers, Integers]:
    """Return the distinct (sentence index, value) pairs as two arrays, given a value for each token."""
    pairs = block.sentence_of.astype(np.int64) << 32 | values
    pairs.sort()
    pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
    return pairs >> 32, pairs & 0xFFFFFFFF


@dataclass(frozen=True)
class _Counts:
    """Holds each token's occurrences, in arrays that are indexed by token id."""

    occurrences: Integers
    openings: Integers  # At the start of a sentence.
    in_headings: Integers  # With a capital, elsewhere in a heading.
    named: Integers  # With a capital that marks a name.
    unindexed: Integers


class _Indexer:
    """Counts tokens and builds the index, in two passes over the sentences.

    Memory grows with the vocabulary, by a few numbers for each distinct token.
    """

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        self.connection, self.corpus = connection, corpus
        ((self.indexed_to, last_sentence),) = connection.execute(
            "SELECT indexed_to, (SELECT max(id) FROM wordstill.sentence WHERE id BETWEEN %s AND %s) "
            "FROM wordstill.corpus WHERE id = %s",
            [corpus.first_id, corpus.last_id, corpus.id],
        )
        self.last_sentence: int = last_sentence or corpus.first_id
        self.size = last_token_id(connection, corpus) + 1
        self._tokens_where = partial(tokens_where, connection, corpus)
        self._blocks = Blocks(connection, corpus, self.last_sentence)

    def count_tokens(self, advance: Advance) -> _Counts:
        counts = _Counts(*np.zeros((5, self.size), dtype=np.int64))
        capitalised = self._tokens_where("text <> folded")
        is_word, is_prose = self._tokens_where("kind <> 'mark'"), self._tokens_where(_NOT_IN_TITLE_CASE)
        for block in self._pass(advance):
            np.add.at(counts.occurrences, block.tokens, 1)
            starts = block.starts
            # A capital on the second token suggests that the first begins a name: Apple Inc.
            begins_name = capitalised[block.tokens.take(starts + 1, mode="clip")] & (block.lengths > 1)
            opens = np.zeros(len(block.tokens), bool)
            opens[starts[~begins_name]] = True
            np.add.at(counts.openings, block.tokens[opens], 1)
            if self.corpus.language == "en":
                has_capital = capitalised[block.tokens] & ~opens
                in_heading = np.repeat(block.is_heading, block.lengths)
                np.add.at(counts.in_headings, block.tokens[has_capital & in_heading], 1)
                # A capital marks a name if it follows a word, in a clause that is not in Title Case.
                opens_clause = block.opens[:-1] | ~np.roll(is_word[block.tokens], 1)
                clauses = np.logical_or.reduceat(is_prose[block.tokens], np.flatnonzero(opens_clause))
                in_prose = clauses[np.cumsum(opens_clause) - 1] & ~opens_clause & ~in_heading
                np.add.at(counts.named, block.tokens[has_capital & in_prose], 1)
            np.add.at(counts.unindexed, block.where(block.ids > self.indexed_to).tokens, 1)
        return counts

    def group_tokens_into_words(self, counts: _Counts) -> Integers:
        """Fill `token_count`, and return each token's word id."""
        self._stage("counted", **vars(counts))
        self.connection.execute("DELETE FROM wordstill.token_count WHERE corpus_id = %s", [self.corpus.id])
        english_only = self.corpus.language == "en"
        rules = {name: listed if english_only else [] for name, listed in english.plural_rules().items()}
        sqlfile.load(__file__, "group_spellings").run(self.connection, {"corpus": self.corpus.id, **rules})
        sqlfile.load(__file__, "count_tokens").run(self.connection, {"corpus": self.corpus.id})
        word_of_token = np.zeros(self.size, dtype=np.int32)
        listed = "SELECT array_agg(token_id), array_agg(word_id) FROM wordstill.token_count"
        ((tokens, words),) = self.connection.execute(f"{listed} WHERE corpus_id = %s", [self.corpus.id])
        word_of_token[tokens or []] = words or []
        return word_of_token

    def store_words_and_postings(self, counts: _Counts, word_of_token: Integers, advance: Advance) -> None:
        sentences = np.zeros(self.size, dtype=np.int64)
        # Punctuation is left out of the index. A term that has some is found by its other tokens.
        indexed = self._tokens_where("kind <> 'mark'")
        with tempfile.TemporaryFile() as file:  # It has no name, so a kill leaves nothing behind.
            postings = PostingSorter(counts.unindexed * indexed, file)
            for block in self._pass(advance):
                np.add.at(sentences, _distinct(block, word_of_token[block.tokens])[1], 1)
                if block.ids[-1] > self.indexed_to:
                    sentence_rows, tokens = _distinct(block, block.tokens)
                    wanted = indexed[tokens] & (block.ids[sentence_rows] > self.indexed_to)
                    sentence_rows = sentence_rows[wanted]
                    postings.add(tokens[wanted], block.hashes[sentence_rows], block.ids[sentence_rows])
            postings.store(self.connection, self.corpus.id)
        self._stage("word_sentences", sentences=sentences)
        self.connection.execute("DELETE FROM wordstill.word WHERE corpus_id = %s", [self.corpus.id])
        stop_words = languages.stop_words(self.corpus.language)
        values = {"corpus": self.corpus.id, "stop_words": sorted(stop_words)}
        sqlfile.load(__file__, "count_words").run(self.connection, values)

    def new_sentences(self) -> Iterator[Block]:
        return (block.where(block.ids > self.indexed_to) for block in self._blocks)

    def _pass(self, advance: Advance) -> Iterator[Block]:
        done = self.corpus.first_id
        for block in self._blocks:
            yield block
            advance(int(block.ids[-1]) - done)
            done = int(block.ids[-1])

    def _stage(self, table: str, **columns: Integers) -> None:
        """Copy arrays that are indexed by id into a temporary table, omitting ids whose first value is 0."""
        declared = ", ".join(f"{name} bigint" for name in columns)
        self.connection.execute(f"CREATE TEMP TABLE {table} (id integer, {declared}) ON COMMIT DROP")
        ids = np.flatnonzero(next(iter(columns.values())))
        rows = zip(map(int, ids), *(map(int, column[ids]) for column in columns.values()), strict=True)
        bulk.copy_rows(self.connection, f"pg_temp.{table}", None, rows)
        self.connection.execute(f"ANALYZE pg_temp.{table}")
