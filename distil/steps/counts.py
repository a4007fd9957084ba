"""Make a space from the corpus alone, by counting contexts in a bounded sample of each word's mentions."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.console.progress import progress
from wordstill.db.corpora import Corpus
from wordstill.db.drafts import Draft
from wordstill.db.settings import Setting
from wordstill.db.vectors import Vectors
from wordstill.distil.mentions.contexts import ContextCounter, number_contexts
from wordstill.distil.methods import counts
from wordstill.distil.methods.counts import associations
from wordstill.distil.methods.sampling import ranks_to_fit
from wordstill.distil.options import Seed
from wordstill.distil.steps.corpus_step import Arrays, CountingStep
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.ingest.terms.term import Term

MOST_FITTED_WORDS = 8_000  # The fit holds the square of this many numbers. Further words are placed by it.


class Counts(CountingStep):
    """Count the words round each word's mentions, and reduce their positive PMI by PCA."""

    method = "counts"

    dimensions: Dimensions = 600
    mentions: Annotated[int, Setting("Read about this many mentions of a word, at most.", 1, 1_000_000)] = (
        2000
    )
    seed: Seed = 0

    def fit(self, run: Run, corpus: Corpus, draft: Draft, terms: Sequence[Term]) -> tuple[Arrays, set[str]]:
        """Fit on some of the words, and write their vectors."""
        by_frequency = sorted(terms, key=lambda term: (-term.frequency, term.text))
        fitted = [by_frequency[rank] for rank in ranks_to_fit(len(terms), MOST_FITTED_WORDS)]
        context_of_token = number_contexts(run.connection, corpus)
        batches = list(self._counter(run, corpus, context_of_token).count(fitted, lambda seen: seen))
        shares = counts.context_shares(np.asarray(sum(seen.sum(axis=0) for seen in batches)))
        rows = scipy.sparse.vstack([associations(seen, shares) for seen in batches], format="csr")
        mean, axes, values = counts.reduce(rows, self.dimensions, self.seed)
        draft.write_vectors(Vectors([term.text for term in fitted], values))
        by_context = rows.tocsc()
        model = {
            "context_of_token": context_of_token,
            "shares": shares,
            # By context, where a word's number takes two bytes, and the root of a value up to 1 takes one.
            "fitted.roots": (np.sqrt(by_context.data) * 255).round().astype(np.uint8),
            "fitted.words": by_context.indices.astype(np.uint16),
            "fitted.bounds": by_context.indptr,
            "mean_likeness": mean,
            "axes": axes.astype(np.float16),
        }
        return model, {term.text for term in fitted}

    def place(self, run: Run, corpus: Corpus, draft: Draft, model: Arrays, terms: Sequence[Term]) -> None:
        """Count the terms' contexts, and project them by their similarity to the fitted words."""
        shares, words = model["shares"], (term.text for term in terms)
        reduction = counts.Reduction(_fitted(model), model["mean_likeness"], model["axes"].astype(np.float32))
        counter = self._counter(run, corpus, model["context_of_token"])
        with progress("Counting contexts", len(terms), "words") as advance:
            for vectors in counter.count(terms, lambda seen: reduction(associations(seen, shares))):
                draft.write_vectors(Vectors(list(islice(words, len(vectors))), vectors))
                advance(len(vectors))

    def _counter(self, run: Run, corpus: Corpus, context_of_token: NDArray[np.int32]) -> ContextCounter:
        return ContextCounter(
            run.reader(corpus).blocks, context_of_token, self.mentions, self.seed, run.store.jobs
        )


def _fitted(model: Arrays) -> counts.Sparse:
    """Return the fitted words' associations, with a row for each context."""
    shape, bounds = (len(model["shares"]), len(model["axes"])), model["fitted.bounds"]
    if "fitted.values" in model:  # Stores of format 0018 have them by word.
        cells = model["fitted.values"].astype(np.float32), model["fitted.columns"], bounds
        return scipy.sparse.csc_array(cells, shape=shape).tocsr()
    values = (model["fitted.roots"] / np.float32(255)) ** 2
    return scipy.sparse.csr_array((values, model["fitted.words"], bounds), shape=shape)
