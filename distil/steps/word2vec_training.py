"""Train gensim's skip-gram, CBOW or fastText on a stream of words."""

import logging
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from wordstill.db.console.progress import Advance, progress
from wordstill.db.settings import Values
from wordstill.db.vectors import Matrix
from wordstill.distil.steps.token_stream import TokenStream

MOST_BUCKETS = 2_000_000  # fastText's own number, for the vectors of character n-grams.
BUCKETS_PER_WORD = 30
WORDS_PER_WORKER = 100_000  # Each worker starts at its own offset in the file, and needs words to read there.


def train(stream: TokenStream, terms: int, settings: Values, jobs: int) -> Matrix:
    """Train, and return the vectors of the stream's first `terms` keys. One that never occurs gets zeros."""
    logging.getLogger("gensim").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="wordstill-") as folder:
        # From a file, gensim trains without Python's lock, and so on all cores.
        counts = _write(stream, path := Path(folder, "corpus.txt"))
        kept = np.flatnonzero(counts >= np.where(np.arange(len(counts)) < terms, 1, settings["min_count"]))
        total = int(counts.sum())
        model = _new_model(settings, len(kept), min(jobs, 1 + total // WORDS_PER_WORKER))
        model.build_vocab_from_freq({stream.keys[key]: int(counts[key]) for key in kept})
        with progress("Training", settings["epochs"], "epochs") as advance:
            model.train(
                corpus_file=str(path), total_words=total, epochs=model.epochs, callbacks=[_Epochs(advance)]
            )
    vectors = np.zeros((terms, settings["dimensions"]), dtype=np.float32)
    for key in kept[kept < terms]:
        vectors[key] = model.wv[stream.keys[key]]
    return vectors


def _write(stream: TokenStream, path: Path) -> Any:
    """Write the stream as a text file, and return how often each key occurs."""
    keys, counts = np.array(stream.keys, dtype=object), np.zeros(len(stream.keys), dtype=np.int64)
    with path.open("w", encoding="utf-8") as file:
        for sentences in stream:
            counts += np.bincount(np.concatenate(sentences), minlength=len(counts))
            file.writelines(" ".join(keys[sentence]) + "\n" for sentence in sentences if len(sentence))
    return counts


def _new_model(settings: Values, words: int, workers: int) -> Any:
    shared = {
        "vector_size": settings["dimensions"],
        "window": settings["window"],
        "epochs": settings["epochs"],
        "negative": settings["negatives"],
        "sample": settings["sample"],
        "seed": settings["seed"] % 2**32,
        "sg": int(settings["method"] != "cbow"),
        "alpha": 0.025 if settings["method"] == "skipgram" else 0.05,  # As the authors' own programs have it.
        "min_count": 1,
        "workers": workers,
    }
    if settings["method"] == "fasttext":
        return FastText(bucket=min(BUCKETS_PER_WORD * words, MOST_BUCKETS), **shared)
    return Word2Vec(**shared)


class _Epochs(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, advance: Advance) -> None:
        self._advance = advance

    def on_epoch_end(self, _: Any) -> None:
        self._advance(1)
