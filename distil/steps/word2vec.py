"""Make a space from the corpus alone, with gensim's skip-gram, CBOW or fastText."""

import logging
import tempfile
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from wordstill.db.console.progress import progress
from wordstill.db.drafts import Draft
from wordstill.db.errors import require_gensim
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix, Vectors
from wordstill.distil.mentions.pooling import list_words
from wordstill.distil.options import Epochs, Seed
from wordstill.distil.steps.corpus_step import CorpusStep
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.distil.steps.token_stream import TokenStream

MOST_BUCKETS = 2_000_000  # fastText's own number, for the vectors of character n-grams.
BUCKETS_PER_WORD = 30
WORDS_PER_WORKER = 100_000  # Each worker starts at its own offset in the file, and needs words to read there.


class SkipGram(CorpusStep):
    """Train skip-gram on the corpus."""

    method = "skipgram"
    why_cannot_add_words = "learns all its words together"

    dimensions: Dimensions = 300
    window: Annotated[int, Setting("Words on each side.", 1, 1000)] = 5
    min_count: Annotated[int, Setting("Fewest uses for a word to serve as context.", 1, 10**9)] = 10
    epochs: Epochs = 5
    negatives: Annotated[int, Setting("Negative samples for each context.", 1, 1000)] = 5
    sample: Annotated[float, Setting("Thin out words above this share of the text.", 0, 0.5)] = 1e-3
    seed: Seed = 0

    @property
    def floor(self) -> None:
        """No lower limit on a term's uses, since `min_count` applies to contexts here."""

    def fill(self, run: Run, draft: Draft) -> None:
        """Train on the whole corpus, and store the vectors of the vocabulary."""
        require_gensim(f"The method {self.method}")
        with self.reading_corpus(run, draft) as corpus:
            terms = self.terms(run, corpus)
            stream = TokenStream(run.reader(corpus), terms, plurals=self.plurals)
            values = self._train(stream, len(terms), run.store.jobs)
        list_words(draft, terms)
        draft.write_vectors(Vectors([term.text for term in terms], values))

    def _train(self, stream: TokenStream, terms: int, jobs: int) -> Matrix:
        """Train, and return the vectors of the stream's first `terms` keys, or zeros for one with no use."""
        from gensim.models.callbacks import CallbackAny2Vec

        logging.getLogger("gensim").setLevel(logging.ERROR)
        with tempfile.TemporaryDirectory(prefix="wordstill-") as folder:
            # From a file, gensim trains without Python's lock, and so on all cores.
            counts = _write(stream, path := Path(folder, "corpus.txt"))
            kept = np.flatnonzero(counts >= np.where(np.arange(len(counts)) < terms, 1, self.min_count))
            total = int(counts.sum())
            model = self._new_model(len(kept), min(jobs, 1 + total // WORDS_PER_WORKER))
            model.build_vocab_from_freq({stream.keys[key]: int(counts[key]) for key in kept})
            with progress("Training", self.epochs, "epochs") as advance:
                callback = CallbackAny2Vec()
                callback.on_epoch_end = lambda _: advance(1)
                model.train(
                    corpus_file=str(path), total_words=total, epochs=self.epochs, callbacks=[callback]
                )
        vectors = np.zeros((terms, self.dimensions), dtype=np.float32)
        for key in kept[kept < terms]:
            vectors[key] = model.wv[stream.keys[key]]
        return vectors

    def _new_model(self, words: int, workers: int) -> Any:
        from gensim import models

        shared = {
            "vector_size": self.dimensions,
            "window": self.window,
            "negative": self.negatives,
            "sample": self.sample,
            "seed": self.seed % 2**32,
            "sg": int(self.method != "cbow"),
            "alpha": 0.025 if self.method == "skipgram" else 0.05,  # As the authors' own programs have it.
            "min_count": 1,
            "workers": workers,
        }
        if self.method == "fasttext":
            return models.FastText(bucket=min(BUCKETS_PER_WORD * words, MOST_BUCKETS), **shared)
        return models.Word2Vec(**shared)


class Cbow(SkipGram):
    """Train CBOW on the corpus."""

    method = "cbow"


class FastText(SkipGram):
    """Train fastText on the corpus."""

    method = "fasttext"


def _write(stream: TokenStream, path: Path) -> Any:
    """Write the stream as a text file, and return how often each key occurs."""
    keys, counts = np.array(stream.keys, dtype=object), np.zeros(len(stream.keys), dtype=np.int64)
    with path.open("w", encoding="utf-8") as file:
        for sentences in stream:
            counts += np.bincount(np.concatenate(sentences), minlength=len(counts))
            file.writelines(" ".join(keys[sentence]) + "\n" for sentence in sentences if len(sentence))
    return counts
