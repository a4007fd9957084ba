"""Thesaurus building and single look-ups in SQL, beside gensim's `most_similar`."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
from gensim.models import KeyedVectors
from large_vectors import first_words
from setting import Figure, scratch_store, seconds

from wordstill import db, distil
from wordstill.db.drafts import Draft, claim_spaces, draft_space
from wordstill.db.lineage import StoredRecipe
from wordstill.db.ready_made import fill_draft
from wordstill.db.search import prepare_search
from wordstill.db.spaces import Space, find_space
from wordstill.db.vectors import Vectors
from wordstill.distil.build import _make_searchable
from wordstill.distil.planning.plan import Search
from wordstill.distil.steps.run import Run

WORDS_SAMPLED = 1000


def thesaurus(all_vectors: KeyedVectors, words: int, least_recall: float, most_ratio: float) -> Figure:
    vectors = first_words(all_vectors, words)
    sample = _sample(vectors)
    true, gensim_seconds = _timed(lambda word: [w for w, _ in vectors.most_similar(word, topn=100)], sample)
    with scratch_store() as folder, db.open_store(folder) as store:
        _store_without_index(store, vectors)
        ours = seconds(lambda: distil.build_thesaurus(store, "real", 100))
        recall = _recall(_entries(store, sample), true)
    theirs = gensim_seconds * words
    return Figure(
        f"top-100 thesaurus of {words:,} words, with its index",
        f"{ours:.1f} s, recall {recall:.3f}",
        f"gensim: {theirs:.1f} s, scaled up",
        f"{ours / theirs:.2f}× its time",
        f"≤ {most_ratio}×, recall ≥ {least_recall}",
        ours <= most_ratio * theirs and recall >= least_recall,
    )


def update(all_vectors: KeyedVectors, words: int) -> Figure:
    """The thesaurus and index of an update in which a tenth of the vectors move, beside the first ones."""
    vectors, rng, times = first_words(all_vectors, words), np.random.default_rng(0), []
    with scratch_store() as folder, db.open_store(folder) as store:
        for search in (Search.THESAURUS, Search.AS_BEFORE):
            if search is Search.AS_BEFORE:
                moved = rng.choice(words, words // 10, replace=False)
                vectors.vectors[moved] += 0.2 * (
                    vectors.vectors[rng.permutation(moved)] - vectors.vectors[moved]
                )
            with _draft(store, vectors) as draft:
                times.append(seconds(partial(_make_searchable, Run(store), draft, search)))
                draft.publish()
        sample = _sample(vectors)
        true = [[w for w, _ in vectors.most_similar(word, topn=100)] for word in sample]
        recall = _recall(_entries(store, sample), true)
    first, again = times
    return Figure(
        f"the thesaurus of {words:,} words, after a tenth of them changed",
        f"{again:.1f} s, recall {recall:.3f}",
        f"the first build: {first:.1f} s",
        f"{again / first:.2f}× its time",
        "≤ 0.2×, recall ≥ 0.97",
        again <= 0.2 * first and recall >= 0.97,
    )


def look_up(vectors: KeyedVectors) -> Figure:
    sample = _sample(vectors)
    true, theirs = _timed(lambda word: [w for w, _ in vectors.most_similar(word, topn=10)], sample)
    with scratch_store() as folder, db.open_store(folder) as store:
        prepare_search(store, _store_without_index(store, vectors).vectors, vectors.vector_size)
        call = "SELECT neighbour FROM wordstill.neighbours(%s, 10)"
        for word in _sample(vectors, seed=1):  # Other words warm the server's cache, as gensim is in memory.
            store.connection.execute(call, [word])
        found, ours = _timed(lambda word: [w for (w,) in store.connection.execute(call, [word])], sample)
    recall = _recall(found, true)
    return Figure(
        f"one `wordstill.neighbours` call, {len(vectors):,} words",
        f"{1000 * ours:.2f} ms, recall {recall:.3f}",
        f"gensim: {1000 * theirs:.2f} ms",
        f"{theirs / ours:.1f}× as fast",
        "≥ 5×, recall ≥ 0.98",
        theirs >= 5 * ours and recall >= 0.98,
    )


def _entries(store: db.Store, words: Sequence[str]) -> list[list[str]]:
    entry = "SELECT neighbour FROM wordstill.thesaurus WHERE word = %s"
    return [[w for (w,) in store.connection.execute(entry, [word])] for word in words]


@contextmanager
def _draft(store: db.Store, vectors: KeyedVectors) -> Iterator[Draft]:
    with (
        claim_spaces(store.connection, ["real"]),
        draft_space(store.connection, "real", StoredRecipe()) as draft,
    ):
        fill_draft(draft, vectors.vector_size, [Vectors(vectors.index_to_key, vectors.vectors)])
        yield draft


def _store_without_index(store: db.Store, vectors: KeyedVectors) -> Space:
    with _draft(store, vectors) as draft:
        draft.publish()
    return find_space(store.connection, "real")


def _sample(vectors: KeyedVectors, seed: int = 0) -> list[str]:
    rows = np.random.default_rng(seed).choice(len(vectors), WORDS_SAMPLED, replace=False)
    return [vectors.index_to_key[row] for row in rows]


def _timed(ask: Callable[[str], list[str]], words: Sequence[str]) -> tuple[list[list[str]], float]:
    """The answers, and the mean seconds of one."""
    ask(words[0])  # gensim works out its lengths on the first call.
    began = time.perf_counter()
    return [ask(word) for word in words], (time.perf_counter() - began) / len(words)


def _recall(found: Sequence[list[str]], true: Sequence[list[str]]) -> float:
    return float(
        np.mean([len(set(ours) & set(all_)) / len(all_) for ours, all_ in zip(found, true, strict=True)])
    )
