"""Publish a corpus's next revision: retire replaced sentences, count words, and index new mentions."""

import tempfile
from collections.abc import Iterable, Iterator

import numpy as np

from wordstill.db import bulk, locks, sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection, Row, column, scalar
from wordstill.db.console.progress import Advance, progress
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.ingest.corpus.postings import PostingSorter
from wordstill.ingest.corpus.token_counts import TokenCounter, TokenCounts
from wordstill.ingest.text import english, languages
from wordstill.ingest.text.blocks import Block, Blocks, read_sentences
from wordstill.ingest.text.foreign import find_foreign, warn_of_foreign

_BOUNDS = """
    SELECT greatest(indexed_to, first), greatest(indexed_to, first, (
        SELECT max(id) FROM wordstill.sentence WHERE id BETWEEN first AND last))
    FROM (VALUES (%s::bigint, %s::bigint)) AS ids (first, last), wordstill.corpus WHERE corpus.id = %s
"""
_POSTED = (
    "SELECT DISTINCT sentence_id FROM unnest(%b::integer[]) AS token, wordstill.posted(%s, token, 0, 1 << 29)"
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
        (change,) = sqlfile.load(__file__, "measure_change").run(connection, ids, binary=True)
        indexer = _Indexer(connection, corpus, None if after_erasure else change["leaving"])
        sqlfile.load(__file__, "retire_sentences").run(connection, ids)
        with progress("Indexing", 2 * (indexer.last_sentence - indexer.first_sentence), "steps") as advance:
            indexer.index(advance)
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


class _Indexer:
    """Counts tokens and words, and indexes the new sentences.

    After a small change it reads only the sentences that came or went, and corrects the stored counts. Memory
    grows with the vocabulary, by a few numbers for each distinct token.
    """

    def __init__(self, connection: Connection, corpus: Corpus, leaving: list[int] | None) -> None:
        """Read the sentences that are `leaving`, before they are retired. With None, all are counted anew."""
        self._connection, self._corpus, self._counter = connection, corpus, TokenCounter(connection, corpus)
        bounds = [corpus.first_id, corpus.last_id, corpus.id]
        ((self._indexed_to, self.last_sentence),) = connection.execute(_BOUNDS, bounds)
        self._is_whole = leaving is None
        self.first_sentence = corpus.first_id if self._is_whole else self._indexed_to
        self._left = list(read_sentences(connection, leaving or []))
        self._came = Blocks(connection, corpus, self.last_sentence, after=self.first_sentence)

    def index(self, advance: Advance) -> None:
        counter, values = self._counter, {"corpus": self._corpus.id}
        *stored, old_words = self._read("token_count", "token_id", *TokenCounts._fields, "word_id")
        counts = TokenCounts(*(stored + counter.count(self._pass(advance)) - counter.count(self._left)))
        self._stage("counted", **counts._asdict())
        is_english = self._corpus.language == "en"
        rules = {name: listed if is_english else [] for name, listed in english.plural_rules().items()}
        sqlfile.load(__file__, "group_spellings").run(self._connection, values | rules)
        self._store("token_count", "token_id", "count_tokens", values)
        (words,) = self._read("token_count", "token_id", "word_id", is_new=True)
        self._stage("word_sentences", sentences=self._count_sentences(old_words, words, advance))
        stop_words = sorted(languages.stop_words(self._corpus.language))
        self._store("word", "id", "count_words", values | {"stop_words": stop_words})
        self._store_postings()

    def new_sentences(self) -> Iterator[Block]:
        is_new = ((block, block.ids > self._indexed_to) for block in self._came)
        return (block.where(flags) for block, flags in is_new if flags.any())

    def _count_sentences(self, old_words: Integers, words: Integers, advance: Advance) -> Integers:
        """Return the number of sentences with each word, given each token's word before and after."""
        (sentences,) = self._read("word", "id", "sentences")
        sentences -= _sentences_with(self._left, old_words)
        # A word that has gained or lost one of the old tokens is counted again, through the index.
        has_moved = (old_words != words) & (old_words > 0) & (words > 0)
        regrouped = np.union1d(old_words[has_moved], words[has_moved])
        tokens = np.flatnonzero(np.isin(words, regrouped)).tolist()
        posted = column(self._connection, _POSTED, [tokens, self._corpus.id])
        sentences[regrouped] = _sentences_with(read_sentences(self._connection, posted), words)[regrouped]
        return np.asarray(sentences + _sentences_with(self._pass(advance), words))

    def _store_postings(self) -> None:
        is_indexed = self._counter.is_word  # A term with punctuation is found by its other tokens.
        expected = np.zeros(len(is_indexed), np.int64)
        for block in self.new_sentences():
            np.add.at(expected, block.tokens, 1)
        with tempfile.TemporaryFile() as file:  # It has no name, so a kill leaves nothing behind.
            postings = PostingSorter(expected * is_indexed, file)
            for block in self.new_sentences():
                rows, tokens = _distinct(block, block.tokens)
                rows, tokens = rows[is_indexed[tokens]], tokens[is_indexed[tokens]]
                postings.add(tokens, block.hashes[rows], block.ids[rows])
            postings.store(self._connection, self._corpus.id)

    def _pass(self, advance: Advance) -> Iterator[Block]:
        done = self.first_sentence
        for block in self._came:
            yield block
            advance(int(block.ids[-1]) - done)
            done = int(block.ids[-1])

    def _read(self, table: str, key: str, *columns: str, is_new: bool = False) -> Integers:
        """Return a row for each column, indexed by `key`. Old counts are all 0 if they are not to be kept."""
        found = np.zeros((len(columns), len(self._counter.is_word)), np.int64)
        if is_new or not self._is_whole:
            listed = ", ".join(f"array_agg({name})" for name in (key, *columns))
            query = f"SELECT {listed} FROM wordstill.{table} WHERE corpus_id = %s"
            ((ids, *values),) = self._connection.execute(query, [self._corpus.id], binary=True)
            if ids:
                found[:, ids] = values
        return found

    def _stage(self, table: str, **columns: Integers) -> None:
        """Copy arrays that are indexed by id into a temporary table, omitting ids whose first value is 0."""
        declared = ", ".join(f"{name} bigint" for name in columns)
        self._connection.execute(f"CREATE TEMP TABLE {table} (id integer, {declared}) ON COMMIT DROP")
        ids = np.flatnonzero(next(iter(columns.values())))
        rows = zip(ids.tolist(), *(own[ids].tolist() for own in columns.values()), strict=True)
        bulk.copy_rows(self._connection, f"pg_temp.{table}", None, rows)
        self._connection.execute(f"ANALYZE pg_temp.{table}")

    def _store(self, table: str, key: str, statement: str, values: Row) -> None:
        """Give the corpus those rows of a table that a statement selects."""
        wanted = sqlfile.load(__file__, statement)
        bulk.replace_rows(self._connection, table, {"corpus_id": self._corpus.id}, key, wanted, values)


def _sentences_with(blocks: Iterable[Block], word_of_token: Integers) -> Integers:
    """Count the sentences that have each word."""
    counts = np.zeros(len(word_of_token), np.int64)
    for block in blocks:
        np.add.at(counts, _distinct(block, word_of_token[block.tokens])[1], 1)
    return counts
