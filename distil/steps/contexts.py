"""Count-based vectors from a bounded sample of each term's mentions."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wordstill.db import bulk
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.db.matrices import Matrix
from wordstill.db.progress import Advance, progress
from wordstill.db.store import Store
from wordstill.distil.methods import counts
from wordstill.distil.methods.counts import IGNORED, REACH, Sparse, Windows
from wordstill.distil.steps.settings import Settings
from wordstill.ingest.terms import Term
from wordstill.ingest.tokens import NUMBER

MOST_FITTED_WORDS = 8_000  # The fit holds the square of this many numbers. Further words are placed by it.
MOST_TOKENS = 300_000  # The commonest spellings serve as context.
WORDS_PER_TASK = 50
_EDGE, _ANY_NUMBER = 0, 1


def count_vectors(store: Store, corpus: Corpus, terms: Sequence[Term], settings: Settings) -> Matrix:
    reader = _ContextReader(store, corpus, settings)
    # Every stride-th word by frequency, so that the fit sees all bands.
    order = sorted(range(len(terms)), key=lambda row: (-terms[row].frequency, terms[row].text))
    stride = -(-len(terms) // MOST_FITTED_WORDS)
    with progress("Counting contexts", len(terms), "words") as advance:
        fitted, *others = (order[start::stride] for start in range(stride))
        seen = reader.count([terms[row] for row in fitted], advance)
        shares = counts.context_shares(seen.sum(axis=0))
        reduction, placed = counts.reduce(
            counts.associations(seen, shares), settings["dimensions"], settings["seed"]
        )
        vectors = np.empty((len(terms), placed.shape[1]), dtype=np.float32)
        vectors[fitted] = placed
        for rows in others:
            seen = reader.count([terms[row] for row in rows], advance)
            vectors[rows] = reduction(counts.associations(seen, shares))
    return vectors


class _ContextReader:
    def __init__(self, store: Store, corpus: Corpus, settings: Settings) -> None:
        self._store, self._corpus, self._settings = store, corpus, settings
        tokens = store.connection.execute(
            """
            SELECT token_id, word_id, kind = %(number)s
            FROM wordstill.token_count
            JOIN wordstill.token ON token.corpus_id = %(corpus)s AND id = token_id
            WHERE token_count.corpus_id = %(corpus)s ORDER BY occurrences DESC, text LIMIT %(most)s
            """,
            {"corpus": corpus.id, "number": NUMBER, "most": MOST_TOKENS},
        ).fetchall()
        contexts: dict[int, int] = {}
        # The last cell stands for all later tokens. No token has the id 0, which marks a sentence's edge.
        self._context_of_token = np.full(max(row[0] for row in tokens) + 2, IGNORED, dtype=np.int32)
        self._context_of_token[0] = _EDGE
        for token_id, word_id, is_number in tokens:
            context = _ANY_NUMBER if is_number else contexts.setdefault(word_id, len(contexts) + 2)
            self._context_of_token[token_id] = context
        self._contexts = len(contexts) + 2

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
