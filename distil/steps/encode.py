"""Make a space with a language model: select mentions, encode them, and pool each word's token vectors."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted
from wordstill.db.corpora import Corpus, all_corpora, find_corpus
from wordstill.db.drafts import Draft
from wordstill.db.lineage import ENCODE, Input, StoredRecipe
from wordstill.db.spaces import Space
from wordstill.db.workers.cluster import Cluster
from wordstill.distil.encoder.coverage import default_model, warn_unless_covered
from wordstill.distil.encoder.encodings import Encoding, parse_encodings, split_at_template
from wordstill.distil.encoder.files import ModelFiles, find_model
from wordstill.distil.encoder.precisions import FASTEST, bits_of
from wordstill.distil.encoder.setup import Setup
from wordstill.distil.mentions import selected
from wordstill.distil.mentions.pooling import list_encoded_words, pool
from wordstill.distil.mentions.selection import Selector
from wordstill.distil.mentions.strategy import load_strategies
from wordstill.distil.mentions.token_vectors import TokenVectors
from wordstill.distil.options import DEFAULT_LAYER, Recipe
from wordstill.distil.steps.cached_prompts import encode_cached_prompts
from wordstill.distil.steps.corpus_step import CorpusStep
from wordstill.distil.steps.run import Run
from wordstill.distil.vocabulary.candidates import Candidates
from wordstill.distil.vocabulary.focus import frequent_words, key_words
from wordstill.distil.vocabulary.unchanged import Unchanged, find_unchanged
from wordstill.ingest.corpus.topics import current_topic_model
from wordstill.ingest.terms.term import Term


class Encode(Recipe, CorpusStep):
    """Pool one encoding of each word's mentions. Steps that differ only in their encoding share work."""

    kind = method = ENCODE
    why_cannot_add_words = None

    def fill(self, run: Run, draft: Draft) -> None:
        """Select the mentions, encode those that have no token vector yet, and pool them."""
        vectors = self.token_vectors(run, draft.previous)
        if self.encodings(run)[-1].is_cached:
            with self.reading_corpus(run, draft) as corpus:
                terms, unchanged = self.terms(run, corpus), Unchanged()
            run.counts["encoded"] += encode_cached_prompts(run, draft, vectors, terms)
        else:
            with run.stage("select"):
                terms, unchanged = self.select(run, draft, vectors)
            run.counts["encoded"] += vectors.encode(vectors.list_backlog(draft))
            with run.stage("pool"):
                pool(draft, draft.recipe.settings["pooling"], vectors, terms)
        list_encoded_words(draft, terms)
        unchanged.mark(draft)

    def add_words(self, run: Run, draft: Draft, space: Space, words: list[str]) -> None:
        """Run the same step on the new words alone."""
        run.selections.clear()  # An earlier step's draft is gone, and its mentions with it.
        self.for_words(words).fill(run, draft)

    def recipe(self, run: Run, inputs: Sequence[Input]) -> StoredRecipe:
        """Return the recipe, with the revisions of all that it reads. A strategy's faults are found here."""
        stored, model = super().recipe(run, inputs), self.model_files(run)
        selector = Selector(find_corpus(run.connection, stored.corpus), self)
        has_topics, needs = selector.check(run.connection), selector.preparations
        run.once(warn_unless_covered, model, selector.corpus.language)
        settings = dict(stored.settings) | {
            "model": model.name,
            "encoding": self.encodings(run)[-1].name,
            "pooling": self.pooling or ("normsum" if has_topics else "mean"),
            "strategy": "+".join(
                one.name if one.is_built_in else str(one.path) for one in selector.strategies
            ),
            "params": selector.parameters() or None,
            "domain": self.domain if split_at_template(self.encodings(run)[-1].name)[1] else None,
            "varied": self.varied or None,
            "focus": self.focus or None,
            "allow_int8": self.allow_int8 or None,
        }
        if "pmi" not in needs:
            del settings["pmi_floor"], settings["pmi_cap"]
        lexicons = {one.name: one.revision for one in all_corpora(run.connection) if one.kind in needs}
        topics = current_topic_model(run.connection, selector.corpus) if "topics" in needs else None
        return replace(
            stored,
            step=None,
            method=None,
            settings={name: value for name, value in settings.items() if value is not None},
            model_revision=model.revision_for(self.encodings(run)[-1]),
            strategy_sql={one.name: one.sql for one in selector.strategies if not one.is_built_in} or None,
            lexicon_revisions=lexicons or None,
            topic_model=topics.settings if topics else None,
        )

    def accepts(self, run: Run, space: Space) -> bool:
        """Under `replace`, reject a space of too low a precision, or one chosen by the user's own SQL."""
        is_coarse = (space.precision_bits or bits_of("auto")) < self._least_bits(run, space)
        if run.replace and (is_coarse or space.recipe.strategy_sql):  # That SQL may read tables that changed.
            return False
        if is_coarse and space.precision_bits:
            log.info("%s was encoded in a lower precision. --replace encodes it again.", space.name)
        return True

    def summary(self, run: Run) -> str:
        """Say what is encoded, and by which model."""
        model = Path(self.model_files(run).name).name
        is_focused = self.focus and self.min_count and not self.top
        template = self.encodings(run)[-1].template
        words = "each word"
        if is_focused:
            words = "each key term" if template else "each frequent word"
        if template:
            text = template.strip().replace("{}", "WORD")
            return f"Encode the text {text!r} for {words}, with {model}."
        mentions, strategy = counted(self.n, "mention"), Path(self.strategy).name
        return f"Encode {mentions} of {words}, chosen by {strategy}, with {model}."

    def model_files(self, run: Run) -> ModelFiles:
        """Find the model: by default, the one for the corpus's language."""
        name = self.model or default_model(run.once(find_corpus, run.connection, self.corpus).language)
        return run.once(find_model, name, run.revisions.get(name))

    def encodings(self, run: Run) -> list[Encoding]:
        """Parse the setting `encoding`. In a planned step, it names just one."""
        layers = self.model_files(run).layers
        parsed = parse_encodings(self.encoding or f"layer:{min(DEFAULT_LAYER, layers)}", layers)
        return [encoding.in_domain(self.domain) for encoding in parsed]

    def terms(self, run: Run, corpus: Corpus) -> list[Term]:
        """Return the terms to encode. A prompt needs no mention, so it also takes absent listed words."""
        chosen, choice = self.chosen(run, corpus), self.word_choice(run, corpus)
        has_prompt = self.encodings(run)[-1].template is not None
        terms = chosen.with_absent() if has_prompt else super().terms(run, corpus)
        if self.focus and choice.is_whole:
            wanted = choice.listed | (
                key_words(terms, run.once(Candidates, run.reader(corpus)))
                if has_prompt
                else frequent_words(terms, corpus.words)
            )
            return [term for term in terms if not wanted.isdisjoint([term.text, *term.aliases])]
        return terms

    def token_vectors(self, run: Run, previous: Space | None = None) -> TokenVectors:
        """Return the token vectors of this encoding, and of later ones that share its forward pass."""
        encodings = [step.encodings(run)[-1] for step in [self, *self.companions(run)]]
        setup = Setup(
            self.model_files(run), tuple(dict.fromkeys(encodings)), run.device, self._precision(run)
        )
        # A wrong address or device should fail before the selection, which can take long.
        if run.store.ray:
            Cluster(run.store.ray)
        elif run.device not in ("auto", "cpu"):
            from wordstill.distil.encoder.hardware import choose_device

            choose_device(run.device)
        return TokenVectors(run.store, setup, self._least_bits(run, previous))

    def companions(self, run: Run) -> list["Encode"]:
        """Return the waiting steps that give the model the same input as this one."""
        input_for = self.model_files(run).input_for
        model_input = input_for(self.encodings(run)[-1])
        return [
            step
            for step in run.waiting
            if isinstance(step, Encode)
            and step._selection_key == self._selection_key
            and not step.encodings(run)[-1].is_cached  # It stores nothing for a later step.
            and input_for(step.encodings(run)[-1]) == model_input
        ]

    def select(
        self, run: Run, draft: Draft, vectors: TokenVectors, *, dry: bool = False
    ) -> tuple[list[Term], Unchanged]:
        """Give the draft its mentions. Return the vocabulary, and the words that keep their earlier ones."""
        template = self.encodings(run)[-1].template
        with self.reading_corpus(run, draft) as corpus:
            terms = self.terms(run, corpus)
            selector, unchanged = Selector(corpus, self), Unchanged()
            if "topics" in selector.preparations:
                draft.set(topic_model_id=current_topic_model(run.connection, corpus).id)
            key = corpus, template, self._selection_key
            if key in run.selections:
                earlier, unchanged = run.selections[key]
                selected.copy_mentions(earlier, draft)
                return terms, unchanged
            if template is None:
                unchanged = find_unchanged(draft, terms, run.reuse)
                selected.select_mentions(draft, selector, terms, unchanged, vectors, dry=dry)
            else:
                selected.store_mentions(draft, run.connection, selected.prompts(terms, template))
        run.counts.update(selected.count_mentions(draft))
        run.selections[key] = draft.id, unchanged
        return terms, unchanged

    @cached_property
    def _selection_key(self) -> str:
        """The settings that decide the mentions, as text.

        The encoding does only if the strategy reads token vectors.
        """
        reads_vectors = any(one.needs_candidates for one in load_strategies(self.strategy))
        return json.dumps(
            self.values(without=[] if reads_vectors else ["encoding"]), sort_keys=True, default=str
        )

    def _least_bits(self, run: Run, previous: Space | None) -> int:
        """Return the lowest precision that a stored token vector may have.

        An update keeps its earlier work, unless that is known to be below a precision that it was given.
        """
        if run.reuse and previous and (run.precision == "auto" or not previous.precision_bits):
            return min(bits_of(self._precision(run)), previous.precision_bits or bits_of("auto"))
        return bits_of(self._precision(run))

    def _precision(self, run: Run) -> str:
        return FASTEST if self.allow_int8 and run.precision == "auto" else run.precision
