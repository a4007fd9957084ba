"""Make a space from the corpus alone, with gensim's skip-gram, CBOW or fastText."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from wordstill.db import sqlfile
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
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.sequences import SequenceFinder
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.blocks import last_token_id
from wordstill.ingest.text.tokens import MARK

PHRASE_JOINER = "␣"  # No word holds it, unlike an underscore.
LEFT_OUT = -1

MOST_BUCKETS = 2_000_000  # fastText's own number, for the vectors of character n-grams.
BUCKETS_PER_WORD = 30
WORDS_PER_WORKER = 100_000  # Each worker starts at its own offset in the file, and needs words to read there.


class TokenStream:
    """A corpus as sentences of indices into `keys`, with case folded and punctuation left out.

    `keys` are the distinct words, and start with the terms. Each term, even a phrase, is one word.
    """

    def __init__(self, reader: CorpusReader, terms: Sequence[Term], *, plurals: bool) -> None:
        self._reader = reader
        places = {term.text.replace(" ", PHRASE_JOINER): place for place, term in enumerate(terms)}
        values = {"corpus": reader.corpus.id, "plurals": plurals, "mark": MARK}
        (tokens,) = sqlfile.load(__file__, "list_tokens").run(reader.connection, values)
        self._key_of_token = np.full(last_token_id(reader.connection, reader.corpus) + 1, LEFT_OUT, np.int32)
        self._key_of_token[tokens["ids"]] = [places.setdefault(key, len(places)) for key in tokens["keys"]]
        self.keys = list(places)
        forms = [(form.ids, place) for place, term in enumerate(terms) for form in term.forms]
        for ids, place in forms:
            if len(ids) == 1:
                self._key_of_token[ids[0]] = place
        self._phrase_keys = [place for ids, place in forms if len(ids) > 1]
        self._phrases = SequenceFinder([ids for ids, _ in forms if len(ids) > 1])

    def __iter__(self) -> Iterator[list[NDArray[np.int32]]]:
        """Yield batches of sentences.

        A sentence with phrases comes again with them joined, so no word loses a use.
        """
        with progress("Reading", self._reader.corpus.sentences, "sentences") as advance:
            for block in self._reader.blocks:
                sentences = np.split(self._key_of_token[block.tokens], block.starts[1:])
                spans = defaultdict(list)  # By sentence.
                for length, places, phrases in self._phrases.find(block, block.tokens):
                    for place, phrase in zip(places, phrases, strict=True):
                        start = place - block.starts[number := block.sentence_of[place]]
                        spans[number].append((start, start + length, self._phrase_keys[phrase]))
                for number in sorted(spans):
                    sentences += _with_phrases(sentences[number], sorted(spans[number]))
                yield [keys[keys != LEFT_OUT] for keys in sentences]
                advance(len(block.ids))


def _with_phrases(
    sentence: NDArray[np.int32], waiting: list[tuple[int, int, int]]
) -> Iterator[NDArray[np.int32]]:
    """Yield the sentence with each (start, end, key) joined, in as many copies as overlaps need."""
    while waiting:
        keys, reached, overlapping = sentence.copy(), 0, []
        for start, end, key in waiting:
            if start < reached:
                overlapping.append((start, end, key))
            else:
                keys[start:end], keys[start], reached = LEFT_OUT, key, end
        yield keys
        waiting = overlapping


class SkipGram(CorpusStep):
    """Train skip-gram on the corpus."""

    method = "skipgram"
    has_arbitrary_axes = True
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
