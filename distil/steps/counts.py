"""Count-based vectors from a bounded sample of each term's mentions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordstill.db import bulk
from wordstill.db.connection import Connection
from wordstill.db.console.progress import Advance, progress
from wordstill.db.corpora import Corpus
from wordstill.db.spaces import Draft, Space
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, read_vectors
from wordstill.distil.mentions.unchanged import Unchanged
from wordstill.distil.methods import counts
from wordstill.distil.methods.counts import IGNORED, REACH, Sparse, Windows
from wordstill.distil.steps.settings import Settings
from wordstill.distil.steps.transforms import load_arrays, store_arrays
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

    def place(self, store: Store, corpus: Corpus, terms: Sequence[Term], settings: Settings) -> Matrix:
        reader = _ContextReader(store, corpus, settings, self.context_of_token)
        with progress("Counting contexts", len(terms), "words") as advance:
            batches = (
                terms[start : start + MOST_FITTED_WORDS] for start in range(0, len(terms), MOST_FITTED_WORDS)
            )
            return np.vstack(
                [
                    self.reduction(counts.associations(reader.count(batch, advance), self.shares))
                    for batch in batches
                ]
            )

    def store(self, draft: Draft) -> None:
        """The names are part of the store's format."""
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
    def load(connection: Connection, space: Space) -> "CountModel | None":
        if not (arrays := load_arrays(connection, space)):
            return None
        values, columns, bounds = (arrays[f"fitted.{part}"] for part in ("values", "columns", "bounds"))
        shape = (len(bounds) - 1, len(arrays["shares"]))
        fitted = sparse.csr_array((values.astype(np.float32), columns, bounds), shape=shape)
        reduction = counts.Reduction(fitted, arrays["mean_likeness"], arrays["axes"])
        return CountModel(arrays["context_of_token"], arrays["shares"], reduction, arrays["corpus_words"])


def count_vectors(
    store: Store,
    draft: Draft,
    corpus: Corpus,
    terms: Sequence[Term],
    settings: Settings,
    unchanged: Unchanged,
) -> Matrix:
    """An update keeps the earlier fit while it still describes the corpus and most of the words."""
    model = CountModel.load(store.connection, unchanged.earlier) if unchanged.earlier else None
    if (
        model
        and unchanged.earlier
        and abs(corpus.words - model.corpus_words) <= MOST_GROWTH_OF_A_FIT * model.corpus_words
        and len(unchanged.words) >= FEWEST_UNCHANGED * len(terms)
    ):
        vectors = read_vectors(store.connection, unchanged.earlier).of([term.text for term in terms])
        others = [row for row, term in enumerate(terms) if term.text not in unchanged.words]
        unchanged.mark(draft)
    else:
        # Every stride-th word by frequency, so that the fit sees all bands.
        order = sorted(range(len(terms)), key=lambda row: (-terms[row].frequency, terms[row].text))
        fitted = order[:: -(-len(terms) // MOST_FITTED_WORDS)]
        model, placed = _fit(store, corpus, [terms[row] for row in fitted], settings)
        vectors = np.empty((len(terms), placed.shape[1]), dtype=np.float32)
        vectors[fitted], others = placed, sorted(set(order) - set(fitted))
    if others:
        vectors[others] = model.place(store, corpus, [terms[row] for row in others], settings)
    model.store(draft)
    return vectors


def _fit(
    store: Store, corpus: Corpus, terms: Sequence[Term], settings: Settings
) -> tuple[CountModel, Matrix]:
    context_of_token = _number_contexts(store.connection, corpus)
    with progress("Counting contexts", len(terms), "words") as advance:
        seen = _ContextReader(store, corpus, settings, context_of_token).count(terms, advance)
    shares = counts.context_shares(seen.sum(axis=0))
    reduction, placed = counts.reduce(
        counts.associations(seen, shares), settings["dimensions"], settings["seed"]
    )
    return CountModel(context_of_token, shares, reduction, corpus.words), placed


def _number_contexts(connection: Connection, corpus: Corpus) -> NDArray[np.int32]:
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
        self, store: Store, corpus: Corpus, settings: Settings, context_of_token: NDArray[np.int32]
    ) -> None:
        self._store, self._corpus, self._settings = store, corpus, settings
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
        return sparse.vstack(parts, format="csr")

    def _windows(self, connection: Connection, term: Term) -> Windows:
        sent, firsts, lasts = connection.execute(
            "SELECT array_agg(array_send(tokens)), array_agg(first_token), array_agg(last_token) "
            "FROM wordstill.sample_forms(%s, %s, %s, %s, %s, 0, 32767, true)",
            [self._corpus.id, term.text, term.forms_json, self._settings["seed"], self._settings["mentions"]],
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
