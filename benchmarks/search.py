"""Thesaurus building and single look-ups in SQL, beside gensim's `most_similar`."""

import time
from collections.abc import Callable, Sequence

import numpy as np
from gensim.models import KeyedVectors
from large_vectors import first_words
from setting import Figure, scratch_store, seconds

from wordstill import db, distil
from wordstill.db.drafts import claim_spaces, draft_space
from wordstill.db.lineage import StoredRecipe
from wordstill.db.ready_made import fill_draft
from wordstill.db.search import prepare_search
from wordstill.db.spaces import Space, find_space
from wordstill.db.vectors import Vectors

WORDS_SAMPLED = 1000


def thesaurus(all_vectors: KeyedVectors, words: int, least_recall: float, most_ratio: float) -> Figure:
    vectors = first_words(all_vectors, words)
    sample = _sample(vectors)
    true, gensim_seconds = _timed(lambda word: [w for w, _ in vectors.most_similar(word, topn=100)], sample)
    with scratch_store() as folder, db.open_store(folder) as store:
        _store_without_index(store, vectors)
        ours = seconds(lambda: distil.build_thesaurus(store, "real", 100))
        entry = "SELECT neighbour FROM wordstill.thesaurus WHERE word = %s"
        recall = _recall([[w for (w,) in store.connection.execute(entry, [word])] for word in sample], true)
    theirs = gensim_seconds * words
    return Figure(
        f"top-100 thesaurus of {words:,} words, with its index",
        f"{ours:.1f} s, recall {recall:.3f}",
        f"gensim: {theirs:.1f} s, scaled up",
        f"{ours / theirs:.2f}× its time",
        f"≤ {most_ratio}×, recall ≥ {least_recall}",
        ours <= most_ratio * theirs and recall >= least_recall,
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


def _store_without_index(store: db.Store, vectors: KeyedVectors) -> Space:
    with (
        claim_spaces(store.connection, ["real"]),
        draft_space(store.connection, "real", StoredRecipe()) as draft,
    ):
        fill_draft(draft, vectors.vector_size, [Vectors(vectors.index_to_key, vectors.vectors)])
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
