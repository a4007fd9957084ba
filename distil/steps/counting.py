"""Define the base of the steps that fit a model to counts from a corpus, and place words by it."""

from collections.abc import Sequence
from typing import Any

from wordstill.db.corpora import Corpus, steady_corpus
from wordstill.db.drafts import Draft
from wordstill.db.spaces import Space
from wordstill.distil.mentions.pooling import list_words
from wordstill.distil.steps.corpus_step import CorpusStep
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.transforms import load_arrays, store_arrays
from wordstill.distil.vocabulary.unchanged import FEWEST_UNCHANGED, find_unchanged
from wordstill.ingest.terms.term import Term

MOST_GROWTH_OF_A_FIT = 0.1

Arrays = dict[str, Any]  # What a fit learned. The names are part of the store's format.


class CountingStep(CorpusStep):
    """A baseline that keeps its fit, for updates and for added words. A subclass has `fit` and `place`."""

    why_cannot_add_words = None

    def fit(self, run: Run, corpus: Corpus, draft: Draft, terms: Sequence[Term]) -> tuple[Arrays, set[str]]:
        """Fit the model. Return it, and the words whose vectors were written on the way."""
        raise NotImplementedError

    def place(self, run: Run, corpus: Corpus, draft: Draft, model: Arrays, terms: Sequence[Term]) -> None:
        """Write the vectors of one or more terms."""
        raise NotImplementedError

    def fill(self, run: Run, draft: Draft) -> None:
        """Fit and place the words. An update keeps the earlier fit while that still suits the corpus."""
        with self.reading_corpus(run, draft) as corpus:
            terms = self.terms(run, corpus)
            list_words(draft, terms)
            kept = find_unchanged(draft, terms, run.reuse)
            if (
                kept.earlier
                and (model := load_arrays(kept.earlier))
                and abs(corpus.words - model["corpus_words"]) <= MOST_GROWTH_OF_A_FIT * model["corpus_words"]
                and len(kept.words) >= FEWEST_UNCHANGED * len(terms)
            ):
                draft.copy_vectors(kept.earlier, list(kept.words))
                kept.mark(draft)
                done = set(kept.words)
            else:
                model, done = self.fit(run, corpus, draft, terms)
                model["corpus_words"] = corpus.words
            if others := [term for term in terms if term.text not in done]:
                self.place(run, corpus, draft, model, others)
        store_arrays(draft, model.items())

    def add_words(self, run: Run, draft: Draft, space: Space, words: list[str]) -> None:
        """Place the new words by the stored fit."""
        with steady_corpus(run.connection, self.corpus) as corpus:
            terms = self.for_words(words).terms(run, corpus)
            list_words(draft, terms)
            if terms:
                self.place(run, corpus, draft, load_arrays(space), terms)
