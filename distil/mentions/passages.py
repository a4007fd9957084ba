"""Cut a corpus into passages, and count the words and terms in each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection, column
from wordstill.db.corpora import Corpus
from wordstill.distil.methods.counts import Sparse
from wordstill.ingest.terms.sequences import TermFinder
from wordstill.ingest.text.blocks import Block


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
