"""Evaluate expansions, synonyms files and search indexes by how well a search with them ranks documents."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row, column
from wordstill.db.console.messages import log
from wordstill.db.console.progress import some_of
from wordstill.db.corpora import find_corpus
from wordstill.db.lineage import SEARCH_INDEX
from wordstill.db.spaces import Space, all_spaces
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix
from wordstill.distil.search.indexing import choose_model, prepare
from wordstill.distil.search.word_vectors import encode_texts
from wordstill.ingest.text.engine_tokens import Tokens, engine_tokens, find_stems
from wordstill.query.evaluation.bm25 import Index, Rules, apply_rules
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.judged_queries import Collection, read_collection
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.statistics import Group, Scores
from wordstill.query.evaluation.tasks import LISTS
from wordstill.query.exports.synonyms import synonyms, weighted_rules
from wordstill.query.lookups.searching import storable

METRICS = ["ndcg@10", "map", "recall@100"]
DEPTH, LISTED, FUSION_K = 1000, 5, 60

Change = tuple[float, str, str]  # In nDCG@10, with the id and the text of a query or a rule.

_SEARCH = "SELECT document_id FROM wordstill.search(%s, %s, %s) ORDER BY rank"
_FIRST_SENTENCES = """
    SELECT document.user_id, text FROM wordstill.indexed_document
    JOIN wordstill.document ON id = document_id JOIN wordstill.sentence ON sentence.id = first_sentence_id
    WHERE space_id = %s AND retired_in IS NULL
"""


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

    def rank(self, scores: Scores) -> list[str]:
        """Return the ids of the best documents, given each one's score. One that scores 0 is not found."""
        found = np.flatnonzero(scores)
        return [self.ids[place] for place in found[np.argsort(-scores[found], kind="stable")[: DEPTH + 1]]]

    def measure(self, query: str, scores: Scores) -> list[float]:
        """Return `METRICS` for one query, given each document's score."""
        grades = self.collection.relevant[query]
        # As in BEIR, a query must not find itself.
        ranking = [id_ for id_ in self.rank(scores) if id_ != query or id_ in grades][:DEPTH]
        gains = np.array([grades.get(id_, 0) for id_ in ranking], float)
        ranks = np.flatnonzero(gains) + 1
        return [
            _discounted(gains) / _discounted(np.sort(list(grades.values()))[::-1]),
            (np.arange(1, len(ranks) + 1) / ranks).sum() / len(grades),
            (ranks <= 100).sum() / len(grades),
        ]

    def fuse(self, *rankings: Sequence[str]) -> Scores:
        """Score each document by its reciprocal ranks. One ranking alone keeps its order."""
        shares = ({id_: 1 / (FUSION_K + rank) for rank, id_ in enumerate(own[:DEPTH], 1)} for own in rankings)
        return np.asarray(np.sum([[own.get(id_, 0) for id_ in self.ids] for own in shares], axis=0))

    def measure_all(self, score: Callable[[Tokens], Scores]) -> Scores:
        """Return a row of `METRICS` for each query."""
        return np.array([self.measure(query, score(tokens)) for query, tokens in self.queries.items()])

    def measure_rules(self, rules: Rules) -> Scores:
        """Return a row of `METRICS` for each query, as expanded by the rules."""
        return self.measure_all(partial(self.index.score_query, rules=rules))

    def worth_of_rules(self, rules: Rules) -> list[Change]:
        """Return how much nDCG@10 the queries would lose in all without each rule."""
        worth: dict[Tokens, float] = defaultdict(float)
        for query, tokens in self.queries.items():
            scores = self.index.score_query(tokens, rules)
            whole = self.measure(query, scores)[0]
            uses = Counter(term for term, _ in apply_rules(tokens, rules) if term in rules)
            for term in uses:
                change = self.index.score_query(term, {}) - self.index.score(rules[term])
                worth[term] += whole - self.measure(query, (scores + uses[term] * change).round(9))[0]
        return [
            (total, " ".join(term), ", ".join(" ".join(other) for other in rules[term] if other != term))
            for term, total in worth.items()
        ]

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
    """Score plain BM25, RM3, the spaces' rules and their corpora's indexes. List what changed most."""
    (dataset,) = datasets
    rules: dict[str, Rules] = {}
    for space in spaces:
        if space.judging:
            rules[space.name] = weighted_rules(space).in_lucene()
        if space.recipe.source != SEARCH_INDEX:
            rules[f"{space.name}, synonyms file"] = synonyms(store, space=space.name).in_lucene()
    collection, language = read_collection(dataset.path), spaces[0].language
    searcher = Searcher(store.connection, collection, language, list(rules.values()))
    plain, feedback = searcher.measure_rules({}), searcher.measure_all(searcher.index.score_with_feedback)
    found = {name: searcher.measure_rules(own) for name, own in rules.items()}
    corpora = {space.corpus for space in spaces} - {None}
    related = (space for space in all_spaces(store.connection) if space.corpus in corpora)
    indexes = [space for space in related if space.recipe.source == SEARCH_INDEX]
    if len(indexes) < max(len(corpora), 1):
        log.info("For a corpus with no search index, `distil index` adds wordstill.search and the hybrid.")
    for index in indexes:
        for name, measured in _measure_index(store, index, searcher).items():
            found[f"{name}, {index.corpus}" if len(corpora) > 1 else name] = measured
    coverage = searcher.coverage(next(iter(rules.values()))) if rules else 1.0
    group = Group(dataset.name, "all", ["plain BM25", "BM25 with RM3", *found], len(plain), coverage)
    yield from group.means(METRICS, np.array([plain, feedback, *found.values()]), settings.seed)
    for name, measured in found.items():
        changes = zip(measured[:, 0] - plain[:, 0], collection.queries.items(), strict=True)
        yield from _most_changed(group, name, LISTS[:2], [(change, *query) for change, query in changes])
        yield from _most_changed(group, name, LISTS[2:], searcher.worth_of_rules(rules.get(name, {})))


def _measure_index(store: Store, index: Space, searcher: Searcher) -> dict[str, Scores]:
    """Measure `wordstill.search`, and the hybrid of BM25 with the index's model, if the index allows it."""
    corpus = find_corpus(store.connection, index.corpus)
    encoder, recipe = prepare(store, choose_model(None, corpus, index), corpus, "auto", "fp32")
    if recipe != index.recipe:
        log.warning("%s is not scored, as its model or language has changed. Run `distil index`.", index.name)
    if recipe != index.recipe or not _has_collection(index, searcher.collection):
        return {}
    texts = {query: storable(text) for query, text in searcher.collection.queries.items()}
    vectors = encode_texts(encoder, list(texts.values()), "queries", index.dimensions or 0)

    def measure(connection: Connection, task: tuple[str, Matrix]) -> list[list[float]]:
        query, vector = task
        found = column(connection, _SEARCH, [texts[query], DEPTH, corpus.name])
        values = {"space": index.id, "vector": vector.tolist(), "k": DEPTH}
        nearest = sqlfile.load(__file__, "nearest_documents").run(connection, values)
        by_words = searcher.rank(searcher.index.score_query(searcher.queries[query], {}))
        fused = searcher.fuse([row["user_id"] for row in nearest], by_words)
        return [searcher.measure(query, searcher.fuse(found)), searcher.measure(query, fused)]

    measured = np.array(list(store.in_parallel(measure, list(zip(texts, vectors, strict=True)))))
    return {"wordstill.search": measured[:, 0], "hybrid with the model": measured[:, 1]}


def _has_collection(index: Space, collection: Collection) -> bool:
    """Tell whether an index has most of a collection and nothing else, and warn of any difference."""
    indexed = dict(index.connection.execute(_FIRST_SENTENCES, [index.id]).fetchall())
    extra, lacking = sorted(indexed.keys() - collection.documents.keys()), []
    for id_, text in collection.documents.items():
        # Unrelated collections can number their documents alike, so the words must agree too.
        opening, whole = set(engine_tokens(indexed.get(id_, ""))), set(engine_tokens(text))
        if whole and (id_ not in indexed or len(opening - whole) > len(opening) / 2):
            lacking.append(id_)
    is_usable = not extra and len(lacking) < len(collection.documents) / 2
    if extra or lacking:
        log.warning(
            f"{index.name} {'is scored, but' if is_usable else 'is not scored, as it'} differs from the "
            f"collection: {len(lacking):,} missing, {len(extra):,} extra ({some_of(extra + lacking, 3)}). "
            "Ingest just the collection's documents, with their ids, and run `distil index`."
        )
    return is_usable


def _most_changed(group: Group, name: str, titles: Sequence[str], changes: list[Change]) -> Iterator[Row]:
    """Yield the items that gained the most nDCG@10, and then those that lost most."""
    for title, sign in zip(titles, [1, -1], strict=True):
        for change, key, text in sorted(changes, reverse=sign > 0)[:LISTED]:
            if change * sign > 1e-9:
                yield group.row(name, key, change) | {"group": title, "note": text}


def _discounted(gains: Scores) -> float:
    return float((gains[:10] / np.log2(np.arange(len(gains[:10])) + 2)).sum())
