"""Make a space from the corpus alone, by counting contexts in a bounded sample of each word's mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db import bulk
from wordstill.db.connection import Connection
from wordstill.db.console.progress import Advance, progress
from wordstill.db.corpora import Corpus, steady_corpus
from wordstill.db.drafts import Draft
from wordstill.db.settings import Setting
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, Vectors, read_vectors
from wordstill.distil.mentions.pooling import list_words
from wordstill.distil.mentions.unchanged import find_unchanged
from wordstill.distil.methods import counts
from wordstill.distil.methods.counts import IGNORED, REACH, Sparse, Windows
from wordstill.distil.options import Seed
from wordstill.distil.steps.corpus_step import CorpusStep
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.distil.steps.transforms import has_arrays, load_arrays, store_arrays
from wordstill.ingest.words.terms import Term
from wordstill.ingest.words.tokens import NUMBER

MOST_FITTED_WORDS = 8_000  # The fit holds the square of this many numbers. Further words are placed by it.
MOST_TOKENS = 300_000  # The commonest spellings serve as context.
WORDS_PER_TASK = 50
MOST_GROWTH_OF_A_FIT, FEWEST_UNCHANGED = 0.1, 0.7
_EDGE, _ANY_NUMBER = 0, 1


@dataclass(frozen=True)
class CountModel:
    """What the fit learned, with which further words are placed."""

    context_of_token: NDArray[np.int32]  # The last cell stands for all later tokens.
    shares: Matrix
    reduction: counts.Reduction
    corpus_words: int

    def place(self, store: Store, corpus: Corpus, terms: Sequence[Term], step: "Counts") -> Matrix:
        """Count the terms' contexts, and return their vectors."""
        reader = _ContextReader(store, corpus, step, self.context_of_token)
        with progress("Counting contexts", len(terms), "words") as advance:
            parts = []
            for start in range(0, len(terms), MOST_FITTED_WORDS):
                seen = reader.count(terms[start : start + MOST_FITTED_WORDS], advance)
                parts.append(self.reduction(counts.associations(seen, self.shares)))
        return np.vstack(parts)

    def store(self, draft: Draft) -> None:
        """Store it with a draft. The names of its arrays are part of the store's format."""
        fitted = self.reduction.fitted
        arrays = {
            "context_of_token": self.context_of_token,
            "shares": self.shares,
            "fitted.values": fitted.data.astype(np.float16),
            "fitted.columns": fitted.indices,
            "fitted.bounds": fitted.indptr,
            "mean_likeness": self.reduction.mean_likeness,
            "axes": self.reduction.axes,
            "corpus_words": self.corpus_words,
        }
        store_arrays(draft, arrays.items())

    @staticmethod
    def load(space: Space) -> "CountModel":
        """Load it from a space."""
        arrays = load_arrays(space)
        values, columns, bounds = (arrays[f"fitted.{part}"] for part in ("values", "columns", "bounds"))
        shape = (len(bounds) - 1, len(arrays["shares"]))
        fitted = scipy.sparse.csr_array((values.astype(np.float32), columns, bounds), shape=shape)
        reduction = counts.Reduction(fitted, arrays["mean_likeness"], arrays["axes"])
        return CountModel(arrays["context_of_token"], arrays["shares"], reduction, arrays["corpus_words"])


class Counts(CorpusStep):
    """Count the words round each word's mentions, and reduce their positive PMI by PCA."""

    method = "counts"
    obstacle = None

    dimensions: Dimensions = 600
    mentions: Annotated[int, Setting("The most mentions to read of a word.", 1, 1_000_000)] = 2000
    seed: Seed = 0

    def fill(self, run: Run, draft: Draft) -> None:
        """Fit and place the words. An update keeps the earlier fit while that still suits the corpus."""
        with self.reading_corpus(run, draft) as corpus:
            terms = self.terms(run, corpus)
            words = [term.text for term in terms]
            list_words(draft, terms)
            kept = find_unchanged(draft, terms, run.reuse)
            model = CountModel.load(kept.earlier) if kept.earlier and has_arrays(kept.earlier) else None
            if (
                model
                and kept.earlier
                and abs(corpus.words - model.corpus_words) <= MOST_GROWTH_OF_A_FIT * model.corpus_words
                and len(kept.words) >= FEWEST_UNCHANGED * len(terms)
            ):
                placed = read_vectors(run.connection, kept.earlier, list(kept.words))
                kept.mark(draft)
            else:
                model, placed = self._fit(run.store, corpus, terms)
            values, done = placed.of(words), set(placed.words)
            if others := [row for row, word in enumerate(words) if word not in done]:
                values[others] = model.place(run.store, corpus, [terms[row] for row in others], self)
        model.store(draft)
        draft.write_vectors(Vectors(words, values))

    def add_words(self, run: Run, draft: Draft, space: Space, words: list[str]) -> None:
        """Count the new words' contexts, and place them by the stored fit."""
        model = CountModel.load(space)
        with steady_corpus(run.connection, self.corpus) as corpus:
            terms = self.for_words(words).terms(run, corpus)
            list_words(draft, terms)
            values = model.place(run.store, corpus, terms, self)
        draft.write_vectors(Vectors([term.text for term in terms], values))

    def _fit(self, store: Store, corpus: Corpus, terms: Sequence[Term]) -> tuple[CountModel, Vectors]:
        """Fit on every nth word by frequency, so that the fit sees all bands.

        Also return those words' vectors.
        """
        by_frequency = sorted(terms, key=lambda term: (-term.frequency, term.text))
        fitted = by_frequency[:: -(-len(terms) // MOST_FITTED_WORDS)]
        context_of_token = _number_contexts(store.connection, corpus)
        with progress("Counting contexts", len(fitted), "words") as advance:
            seen = _ContextReader(store, corpus, self, context_of_token).count(fitted, advance)
        shares = counts.context_shares(seen.sum(axis=0))
        reduction, values = counts.reduce(counts.associations(seen, shares), self.dimensions, self.seed)
        model = CountModel(context_of_token, shares, reduction, corpus.words)
        return model, Vectors([term.text for term in fitted], values)


def _number_contexts(connection: Connection, corpus: Corpus) -> NDArray[np.int32]:
    """Give each common word a number as a context, and return those numbers by token id."""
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


class _ContextReader:
    def __init__(
        self, store: Store, corpus: Corpus, step: Counts, context_of_token: NDArray[np.int32]
    ) -> None:
        self._store, self._corpus, self._step = store, corpus, step
        self._context_of_token = context_of_token
        self._contexts = max(int(context_of_token.max()), _ANY_NUMBER) + 1

    def count(self, terms: Sequence[Term], advance: Advance) -> Sparse:
        def work(connection: Connection, batch: Sequence[Term]) -> Sparse:
            return counts.count_contexts([self._windows(connection, term) for term in batch], self._contexts)

        batches = [terms[start : start + WORDS_PER_TASK] for start in range(0, len(terms), WORDS_PER_TASK)]
        parts = []
        for part in self._store.in_parallel(work, batches):
            parts.append(part)
            advance(part.shape[0])
        return scipy.sparse.vstack(parts, format="csr")

    def _windows(self, connection: Connection, term: Term) -> Windows:
        sent, firsts, lasts = connection.execute(
            "SELECT array_agg(array_send(tokens)), array_agg(first_token), array_agg(last_token) "
            "FROM wordstill.sample_forms(%s, %s, %s, %s, %s, 0, 32767, true)",
            [self._corpus.id, term.text, term.forms_json, self._step.seed, self._step.mentions],
            binary=True,
        ).fetchall()[0]
        if sent is None:
            return np.empty((0, 2 * REACH), dtype=np.int32)
        tokens, lengths = bulk.decode_int4_arrays(sent)
        before = np.array(firsts)[:, None] - 1 + np.arange(-REACH, 0)
        places = np.hstack([before, np.array(lasts)[:, None] + np.arange(REACH)])
        inside = (places >= 0) & (places < lengths[:, None])
        found = tokens.take(places + (np.cumsum(lengths) - lengths)[:, None], mode="clip")
        return self._context_of_token.take(np.where(inside, found, 0), mode="clip")
