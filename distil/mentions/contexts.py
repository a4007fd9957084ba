"""Count the words round a sample of each term's mentions, or in each passage, in one pass over a corpus."""

import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection, column
from wordstill.db.corpora import Corpus
from wordstill.db.workers.local import Result, in_order
from wordstill.distil.methods.counts import IGNORED, REACH, Sparse, Windows, count_contexts
from wordstill.ingest.terms.sequences import TermFinder
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.blocks import Block
from wordstill.ingest.text.tokens import NUMBER

MOST_TOKENS = 300_000  # The commonest spellings serve as context.
MENTIONS_PER_BATCH, TERMS_PER_BATCH = 150_000, 2_000
MOST_THREADS = 4  # Each holds a batch, which takes up to 200 MB.
_EDGE, _ANY_NUMBER = 0, 1


def number_contexts(connection: Connection, corpus: Corpus) -> NDArray[np.int32]:
    """Give each common word a number as a context, and return those numbers by token id.

    The last cell stands for all later tokens.
    """
    tokens = connection.execute(
        """
        SELECT token_id, word_id, kind = %(number)s
        FROM wordstill.token_count
        JOIN wordstill.token ON token.corpus_id = %(corpus)s AND id = token_id
        WHERE token_count.corpus_id = %(corpus)s ORDER BY occurrences DESC, text LIMIT %(most)s
        """,
        {"corpus": corpus.id, "number": NUMBER, "most": MOST_TOKENS},
    ).fetchall()
    contexts: dict[int, int] = {}
    context_of_token = np.full(max(row[0] for row in tokens) + 2, IGNORED, dtype=np.int32)
    context_of_token[0] = _EDGE  # No token has the id 0, so it can mark a sentence's edge.
    for token_id, word_id, is_number in tokens:
        context_of_token[token_id] = (
            _ANY_NUMBER if is_number else contexts.setdefault(word_id, len(contexts) + 2)
        )
    return context_of_token


@dataclass(frozen=True)
class ContextCounter:
    """Samples about `mentions` mentions of each term, and counts their contexts.

    A mention's probability depends only on its sentence, its term and the seed. So the sample does not
    depend on the order of ingest, and mostly stays the same as the corpus grows.
    """

    blocks: Iterable[Block]
    context_of_token: NDArray[np.int32]
    mentions: int
    seed: int
    jobs: int

    def count(self, terms: Sequence[Term], then: Callable[[Sparse], Result]) -> Iterator[Result]:
        """Count the terms' contexts, and yield `then` of each batch of their rows, in order.

        The windows wait in a temporary file, so memory holds only a few batches.
        """
        contexts = max(int(self.context_of_token.max()), _ANY_NUMBER) + 1
        workers = min(self.jobs, MOST_THREADS)
        sizes = np.cumsum([min(term.frequency, self.mentions) for term in terms]) // MENTIONS_PER_BATCH
        firsts = np.union1d(np.unique(sizes, return_index=True)[1], range(0, len(terms), TERMS_PER_BATCH))
        bounds = np.append(firsts, len(terms))
        with tempfile.TemporaryFile() as file, ThreadPoolExecutor(workers) as threads:
            written, cuts = 0, []  # For each block, the row of the file at which each batch starts.
            for owners, windows in self._sample(terms):
                cuts.append(written + np.searchsorted(owners, bounds))
                file.write(np.column_stack([owners, windows]).astype(np.int32).data)
                written += len(owners)

            def read(batch: int) -> Windows:
                width, parts = 1 + 2 * REACH, []
                for start, end in (cut[batch : batch + 2] for cut in cuts):
                    file.seek(4 * width * start)
                    parts.append(file.read(4 * width * (end - start)))
                return np.frombuffer(b"".join(parts), np.int32).reshape(-1, width)

            def work(rows: Windows, first: int, end: int) -> Result:
                return then(count_contexts(rows[:, 1:], rows[:, 0] - first, end - first, contexts))

            tasks = ((batch, (read(batch), *bounds[batch : batch + 2])) for batch in range(len(firsts)))
            for _, result in in_order(lambda *task: threads.submit(work, *task), tasks, workers):
                yield result

    def _sample(self, terms: Sequence[Term]) -> Iterator[tuple[Integers, Windows]]:
        """Yield each block's sampled mentions, in order of their terms: the term's index, and the window."""
        finder = TermFinder(terms)
        owner = finder.owners
        probability = np.array([share for term in terms for share in self._probabilities(term)])
        salt = np.array([zlib.crc32(term.text.encode()) for term in terms], np.uint64) + np.uint64(self.seed)
        salt = _mixed(salt)[owner]
        for block in self.blocks:
            hashes, found = block.hashes.view(np.uint64), []
            for length, places, forms in finder.find(block, block.tokens):
                is_drawn = (
                    _mixed(hashes[block.sentence_of[places]] ^ salt[forms]) < probability[forms] * 2.0**64
                )
                found.append((owner[forms[is_drawn]], places[is_drawn], np.full(is_drawn.sum(), length)))
            if found:
                owners, places, lengths = map(np.concatenate, zip(*found, strict=True))
                order = np.argsort(owners)
                yield owners[order], self._windows(block, places[order], lengths[order])

    def _probabilities(self, term: Term) -> list[float]:
        """Return the share of each form's mentions to read. Those in another case only fill a shortfall."""
        ordinary = sum(form.occurrences for form in term.forms if form.fit != "other")
        other = max(self.mentions - ordinary, 0) / max(term.frequency - ordinary, 1)
        return [other if form.fit == "other" else self.mentions / ordinary for form in term.forms]

    def _windows(self, block: Block, places: Integers, lengths: Integers) -> Windows:
        """Return the contexts round mentions. The sentences are laid out with enough edges between them."""
        spread = np.arange(len(block.tokens)) + REACH * (block.sentence_of + 1)
        padded = np.full(spread[-1] + 1 + REACH, _EDGE, dtype=np.int32)
        padded[spread] = self.context_of_token.take(block.tokens, mode="clip")
        runs = np.lib.stride_tricks.sliding_window_view(padded, REACH)
        return np.hstack([runs[spread[places] - REACH], runs[spread[places] + lengths]])


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Scramble the bits of each value."""
    product = values * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((product ^ product >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15))


@dataclass(frozen=True)
class Passages:
    """Some whole passages: a block, with the index of each sentence's passage."""

    block: Block
    passage_of: Integers

    @property
    def hashes(self) -> Integers:
        """A hash for each passage, which is that of its first sentence."""
        return self.block.hashes[np.flatnonzero(np.diff(self.passage_of, prepend=-1))]

    def words(self, context_of_token: NDArray[np.int32]) -> Sparse:
        """Count the words in each passage, with a column for each number in `context_of_token`."""
        contexts = context_of_token.take(self.block.tokens, mode="clip")
        places = np.flatnonzero(contexts >= 0)
        return self._counted(places, contexts[places], int(context_of_token.max()) + 1)

    def terms(self, finder: TermFinder) -> Sparse:
        """Count the terms in each passage."""
        starts, terms = finder.mentions(self.block)
        return self._counted(starts, terms, finder.size)

    def _counted(self, places: Integers, columns: NDArray[np.integer], width: int) -> Sparse:
        rows = self.passage_of[self.block.sentence_of[places]]
        cells = np.ones(len(places), np.float32), (rows, columns)
        return scipy.sparse.csr_array(cells, shape=(self.passage_of[-1] + 1, width))


def read_passages(
    connection: Connection, corpus: Corpus, blocks: Iterable[Block], sentences: int
) -> Iterator[Passages]:
    """Cut each document after every `sentences` sentences."""
    starts = "SELECT first_sentence_id FROM wordstill.document WHERE corpus_id = %s AND sentences > 0"
    documents = np.sort(column(connection, starts, [corpus.id]))
    rest: Sequence[Block] = []  # The last passage of a block may go on in the next.
    for block in blocks:
        block = Block.joined([*rest, block])
        first = documents[documents.searchsorted(block.ids, "right") - 1]
        passage_of = np.unique(block.ids - (block.ids - first) % sentences, return_inverse=True)[1]
        cut = int(passage_of.searchsorted(passage_of[-1]))
        if cut:
            yield Passages(block.part(0, cut), passage_of[:cut])
        rest = [block.part(cut, len(block.ids))]
    for block in rest:
        yield Passages(block, np.zeros(len(block.ids), np.int64))
