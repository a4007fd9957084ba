"""Evaluate a space's expansions and its synonyms file by how well a search with them ranks documents."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from wordstill.db.connection import Connection, Row
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.ingest.text.engine_tokens import Tokens, engine_tokens
from wordstill.ingest.text.stems import find_stems
from wordstill.query.evaluation.bm25 import Index, Rules, apply_rules
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.judged_queries import Collection, read_collection
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.statistics import Group, Scores
from wordstill.query.evaluation.tasks import LISTS
from wordstill.query.exports.synonyms import synonyms, weighted_rules
from wordstill.query.lookups.searching import language_of

METRICS = ["ndcg@10", "map", "recall@100"]
DEPTH, LISTED = 1000, 5


class Searcher:
    """Ranks a collection's documents for its queries, and measures the rankings as trec_eval does."""

    def __init__(
        self, connection: Connection, collection: Collection, language: str, rules: Sequence[Rules] = ()
    ) -> None:
        # Ties go to the later id, as in trec_eval.
        self.ids, self.collection = sorted(collection.documents, reverse=True), collection
        self.queries = {id_: engine_tokens(text) for id_, text in collection.queries.items()}
        documents = [engine_tokens(collection.documents[id_]) for id_ in self.ids]
        added = (tokens for own in rules for alternatives in own.values() for tokens in alternatives)
        tokens = {token for text in (*documents, *self.queries.values(), *added) for token in text}
        self.stems = find_stems(connection, language, tokens)
        self.index = Index(documents, self.stems)

    def measure(self, query: str, scores: Scores) -> list[float]:
        """Return `METRICS` for one query, given each document's score. One that scores 0 is not found."""
        found, grades = np.flatnonzero(scores), self.collection.relevant[query]
        if query in self.collection.documents and query not in grades:  # As in BEIR, it must not find itself.
            found = found[found != self.ids.index(query)]
        ranking = found[np.argsort(-scores[found], kind="stable")[:DEPTH]]
        gains = np.array([grades.get(self.ids[place], 0) for place in ranking], float)
        ranks = np.flatnonzero(gains) + 1
        return [
            _discounted(gains) / _discounted(np.sort(list(grades.values()))[::-1]),
            (np.arange(1, len(ranks) + 1) / ranks).sum() / len(grades),
            (ranks <= 100).sum() / len(grades),
        ]

    def measure_all(self, score: Callable[[Tokens], Scores]) -> Scores:
        """Return a row of `METRICS` for each query."""
        return np.array([self.measure(query, score(tokens)) for query, tokens in self.queries.items()])

    def measure_rules(self, rules: Rules) -> Scores:
        """Return a row of `METRICS` for each query, as expanded by the rules."""
        return self.measure_all(partial(self.index.score_query, rules=rules))

    def worth_of_rules(self, rules: Rules) -> dict[Tokens, float]:
        """Return how much nDCG@10 the queries would lose in all without each rule."""
        worth: dict[Tokens, float] = defaultdict(float)
        for query, tokens in self.queries.items():
            scores = self.index.score_query(tokens, rules)
            whole = self.measure(query, scores)[0]
            for term, uses in Counter(
                term for term, _ in apply_rules(tokens, rules) if term in rules
            ).items():
                change = self.index.score_query(term, {}) - self.index.score(rules[term])
                worth[term] += whole - self.measure(query, (scores + uses * change).round(9))[0]
        return worth

    def coverage(self, rules: Rules) -> float:
        """Return the share of the queries' terms, less stop words, that have a rule."""
        terms = (term for tokens in self.queries.values() for term, _ in apply_rules(tokens, rules))
        has_rule = [term in rules for term in terms if any(token in self.stems for token in term)]
        return sum(has_rule) / max(len(has_rule), 1)


def words(dataset: Dataset) -> set[str]:
    """Return the words of the queries."""
    return {word for text in read_collection(dataset.path).queries.values() for word in engine_tokens(text)}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Score plain BM25, RM3, and each space's expansions and synonyms file. List what changed most."""
    connection = store.connection
    collections = [read_collection(dataset.path) for dataset in datasets]
    rules: dict[str, Rules] = {}
    for space in spaces:
        if space.judging:
            rules[space.name] = weighted_rules(space).in_lucene()
        rules[f"{space.name}, synonyms file"] = synonyms(store, space=space.name).in_lucene()
    for dataset, collection in zip(datasets, collections, strict=True):
        language = language_of(connection, spaces[0])
        searcher = Searcher(connection, collection, language, list(rules.values()))
        found = {
            "plain BM25": searcher.measure_rules({}),
            "BM25 with RM3": searcher.measure_all(searcher.index.score_with_feedback),
            **{name: searcher.measure_rules(own) for name, own in rules.items()},
        }
        coverage = searcher.coverage(next(iter(rules.values())))
        group = Group(dataset.name, "all", list(found), len(searcher.queries), coverage)
        yield from group.means(METRICS, np.array(list(found.values())), settings.seed)
        for name, own in rules.items():
            changes = found[name][:, 0] - found["plain BM25"][:, 0]
            yield from _most_changed(group, name, searcher, own, changes)


def _most_changed(
    group: Group, name: str, searcher: Searcher, rules: Rules, changes: Scores
) -> Iterator[Row]:
    """Yield the queries and the rules that gained and lost the most nDCG@10, each with its text as a note."""
    queries = [
        (change, id_, searcher.collection.queries[id_])
        for change, id_ in zip(changes, searcher.queries, strict=True)
    ]
    of_rules = [
        (worth, " ".join(term), ", ".join(" ".join(other) for other in rules[term] if other != term))
        for term, worth in searcher.worth_of_rules(rules).items()
    ]
    for title, listed, sign in zip(
        LISTS, [queries, queries, of_rules, of_rules], [1, -1, 1, -1], strict=True
    ):
        for change, key, text in sorted(listed, reverse=sign > 0)[:LISTED]:
            if change * sign > 1e-9:
                yield group.row(name, key, change) | {"group": title, "note": text}


def _discounted(gains: Scores) -> float:
    return float((gains[:10] / np.log2(np.arange(len(gains[:10])) + 2)).sum())
