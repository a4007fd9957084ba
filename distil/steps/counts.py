"""Make a space from the corpus alone, by counting contexts in a bounded sample of each word's mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.console.progress import progress
from wordstill.db.corpora import Corpus, steady_corpus
from wordstill.db.drafts import Draft
from wordstill.db.settings import Setting
from wordstill.db.spaces import Space
from wordstill.db.vectors import Matrix, Vectors
from wordstill.distil.mentions.contexts import ContextCounter, number_contexts
from wordstill.distil.mentions.pooling import list_words
from wordstill.distil.mentions.unchanged import FEWEST_UNCHANGED, find_unchanged
from wordstill.distil.methods import counts
from wordstill.distil.methods.counts import associations
from wordstill.distil.methods.sampling import ranks_to_fit
from wordstill.distil.options import Seed
from wordstill.distil.steps.corpus_step import CorpusStep
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.distil.steps.transforms import has_arrays, load_arrays, store_arrays
from wordstill.ingest.words.terms import Term

MOST_FITTED_WORDS = 8_000  # The fit holds the square of this many numbers. Further words are placed by it.
MOST_GROWTH_OF_A_FIT = 0.1


@dataclass(frozen=True)
class CountModel:
    """What the fit learned, with which further words are placed."""

    context_of_token: NDArray[np.int32]
    shares: Matrix
    reduction: counts.Reduction
    corpus_words: int

    def place(self, counter: ContextCounter, terms: Sequence[Term]) -> Iterator[Matrix]:
        """Count the terms' contexts, and yield their vectors in batches."""
        with progress("Counting contexts", len(terms), "words") as advance:
            for values in counter.count(terms, lambda seen: self.reduction(associations(seen, self.shares))):
                yield values
                advance(len(values))

    def store(self, draft: Draft) -> None:
        """Store it with a draft. The names of its arrays are part of the store's format."""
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
    def load(space: Space) -> "CountModel":
        """Load it from a space."""
        arrays = load_arrays(space)
        values, columns, bounds = (arrays[f"fitted.{part}"] for part in ("values", "columns", "bounds"))
        shape = (len(bounds) - 1, len(arrays["shares"]))
        fitted = scipy.sparse.csr_array((values.astype(np.float32), columns, bounds), shape=shape)
        reduction = counts.Reduction(fitted, arrays["mean_likeness"], arrays["axes"])
        return CountModel(arrays["context_of_token"], arrays["shares"], reduction, arrays["corpus_words"])


class Counts(CorpusStep):
    """Count the words round each word's mentions, and reduce their positive PMI by PCA."""

    method = "counts"
    obstacle = None

    dimensions: Dimensions = 600
    mentions: Annotated[int, Setting("Read about this many mentions of a word, at most.", 1, 1_000_000)] = (
        2000
    )
    seed: Seed = 0

    def fill(self, run: Run, draft: Draft) -> None:
        """Fit and place the words. An update keeps the earlier fit while that still suits the corpus."""
        with self.reading_corpus(run, draft) as corpus:
            terms = self.terms(run, corpus)
            list_words(draft, terms)
            kept = find_unchanged(draft, terms, run.reuse)
            model = CountModel.load(kept.earlier) if kept.earlier and has_arrays(kept.earlier) else None
            if (
                model
                and kept.earlier
                and abs(corpus.words - model.corpus_words) <= MOST_GROWTH_OF_A_FIT * model.corpus_words
                and len(kept.words) >= FEWEST_UNCHANGED * len(terms)
            ):
                draft.copy_vectors(kept.earlier, list(kept.words))
                kept.mark(draft)
                done = set(kept.words)
            else:
                model, fitted = self._fit(run, corpus, terms)
                draft.write_vectors(fitted)
                done = set(fitted.words)
            self._place(run, corpus, draft, model, [term for term in terms if term.text not in done])
        model.store(draft)

    def add_words(self, run: Run, draft: Draft, space: Space, words: list[str]) -> None:
        """Count the new words' contexts, and place them by the stored fit."""
        with steady_corpus(run.connection, self.corpus) as corpus:
            terms = self.for_words(words).terms(run, corpus)
            list_words(draft, terms)
            self._place(run, corpus, draft, CountModel.load(space), terms)

    def _fit(self, run: Run, corpus: Corpus, terms: Sequence[Term]) -> tuple[CountModel, Vectors]:
        """Fit on some of the words, and also return their vectors."""
        by_frequency = sorted(terms, key=lambda term: (-term.frequency, term.text))
        fitted = [by_frequency[rank] for rank in ranks_to_fit(len(terms), MOST_FITTED_WORDS)]
        context_of_token = number_contexts(run.connection, corpus)
        batches = list(self._counter(run, corpus, context_of_token).count(fitted, lambda seen: seen))
        shares = counts.context_shares(sum(np.asarray(seen.sum(axis=0)) for seen in batches))
        rows = scipy.sparse.vstack([associations(seen, shares) for seen in batches], format="csr")
        reduction, values = counts.reduce(rows, self.dimensions, self.seed)
        model = CountModel(context_of_token, shares, reduction, corpus.words)
        return model, Vectors([term.text for term in fitted], values)

    def _place(self, run: Run, corpus: Corpus, draft: Draft, model: CountModel, terms: list[Term]) -> None:
        words = (term.text for term in terms)
        for values in model.place(self._counter(run, corpus, model.context_of_token), terms) if terms else ():
            draft.write_vectors(Vectors(list(islice(words, len(values))), values))

    def _counter(self, run: Run, corpus: Corpus, context_of_token: NDArray[np.int32]) -> ContextCounter:
        return ContextCounter(
            run.reader(corpus).blocks, context_of_token, self.mentions, self.seed, run.store.jobs
        )
