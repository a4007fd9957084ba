"""Make a space from the passages that words share, by latent semantic analysis (Deerwester et al. 1990)."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
import scipy

from wordstill.db.corpora import Corpus
from wordstill.db.drafts import Draft
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix, Vectors, unit
from wordstill.distil.mentions.contexts import Passages, number_contexts, read_passages
from wordstill.distil.methods.counts import IGNORED, Sparse, leading_axes
from wordstill.distil.options import Seed
from wordstill.distil.steps.corpus_step import Arrays, CountingStep
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.ingest.terms.sequences import TermFinder
from wordstill.ingest.terms.term import Term

MOST_FITTED_SENTENCES = 300_000
MOST_CONTEXTS = 20_000  # The commonest words describe a passage.
SPARE_AXES = 20
AXIS_POWER = -0.75  # On each eigenvalue, so that a term's vector is its row of U * sqrt(S).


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
        words = scipy.sparse.vstack(sample, format="csr")
        passages = np.bincount(words.indices, minlength=words.shape[1])
        idf = np.log((words.shape[0] + 1) / passages.clip(min=1), dtype=np.float32) * (passages > 0)
        weighted = scipy.sparse.linalg.aslinearoperator(_weighted(words, idf)[0])
        axes = leading_axes(weighted.H @ weighted, self.dimensions, SPARE_AXES, AXIS_POWER, self.seed)
        model = {"context_of_token": context_of_token, "rarities": idf, "axes": axes.astype(np.float16)}
        return model, set()

    def place(self, run: Run, corpus: Corpus, draft: Draft, model: Arrays, terms: Sequence[Term]) -> None:
        """Give each term the sum of the vectors of its passages."""
        axes, finder = model["axes"].astype(np.float32), TermFinder(terms)
        sums = np.zeros((len(terms), axes.shape[1]), np.float32)
        for some in self._passages(run, corpus):
            weighted, lengths = _weighted(some.words(model["context_of_token"]), model["rarities"])
            uses = some.terms(finder)
            present = np.unique(uses.indices)
            sums[present] += uses[:, present].log1p().T @ (weighted @ axes / lengths[:, None])
        draft.write_vectors(Vectors([term.text for term in terms], unit(sums)))

    def _passages(self, run: Run, corpus: Corpus) -> Iterator[Passages]:
        return read_passages(run.connection, corpus, run.reader(corpus).blocks, self.passage)


def _weighted(words: Sparse, idf: Matrix) -> tuple[Sparse, Matrix]:
    """Weigh counts by tf-idf. Return them in rows of length 1, and the lengths that the rows had."""
    weighted = words.log1p() @ scipy.sparse.diags_array(idf)
    lengths = np.sqrt(weighted.power(2).sum(axis=1)).clip(min=1)
    return scipy.sparse.diags_array(1 / lengths) @ weighted, lengths
