"""Make a space from the corpus alone, by the passages that words share."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
import scipy

from wordstill.db.corpora import Corpus
from wordstill.db.drafts import Draft
from wordstill.db.settings import Setting
from wordstill.db.vectors import Vectors, unit
from wordstill.distil.mentions.contexts import number_contexts
from wordstill.distil.mentions.passages import Passages, read_passages
from wordstill.distil.methods import lsa
from wordstill.distil.methods.counts import IGNORED
from wordstill.distil.options import Seed
from wordstill.distil.steps.counting import Arrays, CountingStep
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.ingest.terms.sequences import TermFinder
from wordstill.ingest.terms.term import Term

MOST_FITTED_SENTENCES = 300_000
MOST_CONTEXTS = 20_000  # The commonest words describe a passage.


class Lsa(CountingStep):
    """Place words by the passages that they occur in, with latent semantic analysis."""

    method = "lsa"

    dimensions: Dimensions = 200
    passage: Annotated[int, Setting("Cut documents into passages of this many sentences.", 1, 10_000)] = 10
    seed: Seed = 0

    def fit(self, run: Run, corpus: Corpus, draft: Draft, terms: Sequence[Term]) -> tuple[Arrays, set[str]]:
        """Fit on a sample of the passages, which does not depend on the order of ingest."""
        context_of_token = number_contexts(run.connection, corpus)
        context_of_token[context_of_token >= MOST_CONTEXTS] = IGNORED
        one_in = 1 + corpus.sentences // MOST_FITTED_SENTENCES
        sample = [
            some.words(context_of_token)[some.hashes % one_in == 0] for some in self._passages(run, corpus)
        ]
        fitted = lsa.fit_lsa(scipy.sparse.vstack(sample, format="csr"), self.dimensions, self.seed)
        return {"context_of_token": context_of_token, "rarities": fitted.idf, "axes": fitted.axes}, set()

    def place(self, run: Run, corpus: Corpus, draft: Draft, model: Arrays, terms: Sequence[Term]) -> None:
        """Give each term the sum of the vectors of its passages."""
        fitted, finder = lsa.Lsa(model["rarities"], model["axes"]), TermFinder(terms)
        sums = np.zeros((len(terms), fitted.axes.shape[1]), np.float32)
        for some in self._passages(run, corpus):
            present, values = fitted.term_sums(some.words(model["context_of_token"]), some.terms(finder))
            sums[present] += values
        draft.write_vectors(Vectors([term.text for term in terms], unit(sums)))

    def _passages(self, run: Run, corpus: Corpus) -> Iterator[Passages]:
        return read_passages(run.connection, corpus, run.reader(corpus).blocks, self.passage)
