"""Rank documents by BM25 as Lucene does, with or without synonym rules or relevance feedback."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import scipy

from wordstill.db.bulk import Integers
from wordstill.ingest.text.engine_tokens import Tokens
from wordstill.query.evaluation.statistics import Scores

K1, B = 1.2, 0.75

Alternatives = Mapping[Tokens, float]  # What a rule puts in the place of a term, with the weights.
Rules = Mapping[Tokens, Alternatives]


def apply_rules(tokens: Tokens, rules: Rules) -> Iterator[tuple[Tokens, Alternatives]]:
    """Cut a query into terms, each with its alternatives. From the left, the longest rule wins."""
    start = 0
    while start < len(tokens):
        ends = (end for end in range(len(tokens), start, -1) if tokens[start:end] in rules)
        term = tokens[start : next(ends, start + 1)]
        yield term, rules.get(term, {term: 1})
        start += len(term)


class Index:
    """The stems of a collection's documents. A token that `stems` lacks is a stop word."""

    def __init__(self, documents: Sequence[Tokens], stems: Mapping[str, str]) -> None:
        numbers = {stem: number for number, stem in enumerate(sorted(set(stems.values())))}
        self.column = {token: numbers[stem] for token, stem in stems.items()}
        columns = [self._columns(tokens) for tokens in documents]
        lengths = np.array(list(map(len, columns)))
        cells = np.arange(len(documents)).repeat(lengths), np.concatenate(columns)
        self._by_document = scipy.sparse.csr_array(
            (np.ones(lengths.sum()), cells), shape=(len(documents), len(numbers))
        )
        self.by_stem = self._by_document.tocsc()
        self._lengths, filled = lengths, max(int(np.count_nonzero(lengths)), 1)
        self.norms = K1 * (1 - B + B * _as_stored(lengths) * filled / max(lengths.sum(), 1))
        frequencies = np.diff(self.by_stem.indptr)
        self.rarities = np.log(1 + (filled - frequencies + 0.5) / (frequencies + 0.5))

    def score(self, alternatives: Alternatives) -> Scores:
        """Score every document for one term of a query.

        Single words make a SynonymQuery, which adds up their weighted frequencies and takes the commonest
        one's rarity. If any alternative has several words, each is scored by itself, and needs all its words.
        """
        columns = [(self._columns(tokens), weight) for tokens, weight in alternatives.items()]
        if all(len(tokens) == 1 for tokens in alternatives):
            return self._as_one([(own[0], weight) for own, weight in columns if len(own)])
        scores = np.zeros(len(self._lengths))
        for own, weight in columns:
            parts = np.array([self._as_one([(column, 1)]) for column in own])
            scores += weight * parts.sum(axis=0) * parts.all(axis=0)
        return scores

    def score_query(self, tokens: Tokens, rules: Rules) -> Scores:
        """Score every document for a query, any of whose terms may match."""
        scores = (self.score(alternatives) for _, alternatives in apply_rules(tokens, rules))
        return sum(scores, np.zeros(len(self._lengths)))

    def score_with_feedback(
        self, tokens: Tokens, documents: int = 5, terms: int = 20, query_share: float = 0.7
    ) -> Scores:
        """Score by RM3: the query, mixed with the likeliest terms of its best documents."""
        # The defaults were the best of a grid on Cranfield, MED and CISI: see training/fit_expansions.py.
        first = self.score_query(tokens, {})
        best = np.argsort(-first, kind="stable")[: min(documents, np.count_nonzero(first))]
        if not len(best):
            return first
        model = (first[best] / self._lengths[best]) @ self._by_document[best]
        chosen = np.argsort(-model, kind="stable")[:terms]
        feedback = sum(model[column] * self._as_one([(column, 1)]) for column in chosen) / model[chosen].sum()
        return np.asarray(query_share * first / len(self._columns(tokens)) + (1 - query_share) * feedback)

    def _columns(self, tokens: Tokens) -> Integers:
        return np.array([self.column[token] for token in tokens if token in self.column], np.int64)

    def _as_one(self, columns: Sequence[tuple[int, float]]) -> Scores:
        counts, matrix = np.zeros(len(self._lengths)), self.by_stem
        for column, weight in columns:
            cells = slice(*matrix.indptr[column : column + 2])
            counts[matrix.indices[cells]] += weight * matrix.data[cells]
        rarity = min((self.rarities[column] for column, _ in columns), default=0)
        return np.asarray(rarity * counts / (counts + self.norms))


def _as_stored(lengths: Integers) -> Integers:
    """Round lengths down as Lucene's one byte does: what is over 24 keeps four significant bits."""
    excess = (lengths - 24).clip(min=0)
    shift = (np.frexp(excess)[1] - 4).clip(min=0)
    return np.asarray(lengths - excess + (excess >> shift << shift))
