"""Define the bases of the steps that read a corpus, and choose their own words from it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from wordstill.db.corpora import Corpus, find_corpus, steady_corpus
from wordstill.db.drafts import Draft
from wordstill.db.lineage import Input, StoredRecipe
from wordstill.db.settings import Values
from wordstill.db.spaces import Space
from wordstill.distil.mentions.pooling import list_words
from wordstill.distil.options import WordOptions, word_options_of
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Step
from wordstill.distil.steps.transforms import load_arrays, store_arrays
from wordstill.distil.vocabulary.unchanged import FEWEST_UNCHANGED, find_unchanged
from wordstill.distil.vocabulary.word_choice import WordChoice, choose_terms, spellings, with_lemmas
from wordstill.distil.vocabulary.words import Vocabulary, default_size
from wordstill.ingest.corpus.documents import key_of
from wordstill.ingest.files.word_lists import read_forms
from wordstill.ingest.terms.matching import Matching
from wordstill.ingest.terms.taggers import require_tagger
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.tokens import tokeniser

MOST_GROWTH_OF_A_FIT = 0.1

Arrays = dict[str, Any]  # What a fit learned. The names are part of the store's format.


class CorpusStep(WordOptions, Step):
    """A step that starts from a corpus: a method of `distil baseline`, or an encoding."""

    kind = "baseline"

    def recipe(self, run: Run, inputs: Sequence[Input]) -> StoredRecipe:
        """Return the recipe, with the corpus's revision and the vocabulary's size filled in."""
        corpus = find_corpus(run.connection, self.corpus)
        choice = self.word_choice(run, corpus)
        if self.pos:
            require_tagger(corpus.language)
        settings = self.values() | {
            "corpus": corpus.name,
            "top": choice.top,
            "words": None if choice.words is None else list(choice.words),
            "include": list(choice.include) or None,
            "support": choice.support or None,
            "forms": str(Path(self.forms).resolve()) if self.forms else None,
            "lemmas": self.lemmas or None,
            "multiword": self.multiword or None,
        }
        forms = json.dumps(choice.matching.forms, sort_keys=True)
        return replace(
            super().recipe(run, inputs),
            settings={name: value for name, value in settings.items() if value is not None},
            corpus_revision=corpus.revision,
            forms_digest=key_of(forms).hex if self.forms else None,
        )

    @contextmanager
    def reading_corpus(self, run: Run, draft: Draft) -> Iterator[Corpus]:
        """Yield the draft's corpus, which no ingest can change meanwhile."""
        with steady_corpus(run.connection, draft.recipe.corpus) as corpus:
            if corpus.revision != draft.recipe.corpus_revision:  # An ingest has ended since the planning.
                draft.recipe = replace(self, corpus=corpus.name).recipe(run, [])
            draft.set(corpus_id=corpus.id, corpus_words=None if self.top else corpus.words)
            draft.set(language=corpus.language, rules=corpus.rules)
            yield corpus

    def matching(self, run: Run, corpus: Corpus) -> Matching:
        """Return the rules for which tokens count as a mention of a word."""
        return with_lemmas(run.reader(corpus), self.word_choice(run, corpus))

    def chosen(self, run: Run, corpus: Corpus) -> Vocabulary:
        """Return the vocabulary, which steps with the same choice of words share."""
        with run.stage("vocabulary"):
            return run.once(choose_terms, run.reader(corpus), self.word_choice(run, corpus))

    def terms(self, run: Run, corpus: Corpus) -> list[Term]:
        """Return the terms of the vocabulary that the corpus mentions."""
        return run.once(Vocabulary.mentioned, self.chosen(run, corpus))

    def for_words(self, words: Sequence[str]) -> Self:
        """Return the same step for these words alone."""
        choosing = {"top", "min_count", "multiword", "pos", "support"} & word_options_of(type(self))
        unset: Values = dict.fromkeys(choosing)
        return replace(self, words=words, include=(), phrases=False, **unset)

    def word_choice(self, run: Run, corpus: Corpus) -> WordChoice:
        """Return the options that choose words, with their defaults filled in."""
        own = tokeniser(corpus.language, corpus.rules)
        forms = run.once(read_forms, self.forms, own.spelling) if self.forms else None
        is_sized_by_corpus = self.words is None and self.floor is None
        return WordChoice(
            words=None if self.words is None else run.once(spellings, tuple(self.words), own),
            top=self.top or (default_size(corpus.words) if is_sized_by_corpus else None),
            min_count=self.floor,
            include=run.once(spellings, tuple(self.include), own),
            multiword=bool(self.multiword),
            phrases=self.phrases,
            pos=self.pos,
            lemmas=bool(self.lemmas),
            support=self.support or 0,
            matching=Matching(self.plurals, getattr(self, "ordinary_case", True), forms),
            earlier_phrases=run.earlier_phrases,
        )


class CountingStep(CorpusStep):
    """A baseline that keeps its fit, for updates and for added words. A subclass has `fit` and `place`."""

    why_cannot_add_words = None
    has_arbitrary_axes = True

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
                draft.kept = frozenset(kept.words)
                kept.mark(draft)
                done = set(kept.words)
            else:
                model, done = self.fit(run, corpus, draft, terms)
                store_arrays(run.connection, draft.id, (model | {"corpus_words": corpus.words}).items())
            if others := [term for term in terms if term.text not in done]:
                self.place(run, corpus, draft, model, others)

    def add_words(self, run: Run, draft: Draft, space: Space, words: list[str]) -> None:
        """Place the new words by the stored fit."""
        with steady_corpus(run.connection, self.corpus) as corpus:
            terms = self.for_words(words).terms(run, corpus)
            list_words(draft, terms)
            if terms:
                self.place(run, corpus, draft, load_arrays(space), terms)
