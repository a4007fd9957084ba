"""Run strategies: find spans, drop repeats, cut to n and pad."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from wordstill.db import requirements, sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus, steady_corpus
from wordstill.db.progress import progress
from wordstill.db.store import Store
from wordstill.distil.recipe import MOST_WORDS_IN_A_SENTENCE, Recipe
from wordstill.distil.strategy import Strategy, load_strategy
from wordstill.distil.vocabulary import store_terms
from wordstill.distil.word_lists import read_forms
from wordstill.ingest.spelling import require_term
from wordstill.ingest.terms import Matching, Term

TERMS_PER_BATCH = 100
FEWEST_PARTNERS = 50


class Mention(NamedTuple):
    word: str
    rank: int
    sentence: str
    start: int
    end: int
    source: str
    strategy: str
    padding: bool
    sentence_id: int
    sentence_hash: int


def select(store: Store, word: str, recipe: Recipe | None = None) -> list[Row]:
    """The mentions of `word` that a run of `recipe` would encode, best first."""
    recipe = recipe or Recipe()
    requirements.check_right_to_write(store.connection)
    with steady_corpus(store.connection, recipe.corpus) as corpus:
        selector = Selector(corpus, recipe)
        mentions: list[Mention] = []
        term = require_term(store.connection, corpus, word, selector.matching)
        selector.select(store, [term], lambda _, batch: mentions.extend(batch))
    hidden = ("sentence_id", "sentence_hash")
    return [
        {key: value for key, value in mention._asdict().items() if key not in hidden} for mention in mentions
    ]


class Selector:
    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        self.corpus, self.recipe = corpus, recipe
        lemmas = read_forms(recipe.forms) if recipe.forms else None
        self.matching = Matching(recipe.plurals, recipe.ordinary_case, lemmas)
        self.strategy = load_strategy(recipe.strategy)
        self._random = load_strategy("random")

    def select(
        self, store: Store, terms: Sequence[Term], keep: Callable[[Connection, list[Mention]], None]
    ) -> None:
        """Hand `keep` the mentions of a batch of terms at a time, with a connection that it may use."""
        stored = list(store_terms(store.connection, self.corpus, terms).items())
        batches = [
            dict(stored[start : start + TERMS_PER_BATCH]) for start in range(0, len(stored), TERMS_PER_BATCH)
        ]

        def work(connection: Connection, batch: dict[int, Term]) -> int:
            keep(connection, self._select_batch(connection, batch))
            return len(batch)

        with progress("Selecting", len(terms), "words") as advance:
            for done in store.in_parallel(work, batches):
                advance(done)

    def _select_batch(self, connection: Connection, terms: dict[int, Term]) -> list[Mention]:
        recipe = self.recipe
        chosen: dict[int, dict[int, Mention]] = {term_id: {} for term_id in terms}

        def top_up(strategy: Strategy, recipe: Recipe, below: int, *, padding: bool) -> None:
            short = [term_id for term_id in terms if len(chosen[term_id]) < below]
            for row in self._rank(connection, strategy, recipe, short) if short else ():
                term, mentions = terms[row["term_id"]], chosen[row["term_id"]]
                wanted = len(mentions) < recipe.n and row["hash"] not in mentions
                if wanted and (span := term.find_in(row["text"], self.corpus.language)):
                    place = term.text, len(mentions) + 1, row["text"], *span, row["source"]
                    mentions[row["hash"]] = Mention(
                        *place, strategy.name, padding, row["sentence_id"], row["hash"]
                    )

        top_up(self.strategy, recipe, recipe.n, padding=False)
        if recipe.pad:
            if self.strategy != self._random:
                top_up(self._random, recipe, recipe.n, padding=True)
            # A vector from sentences of the wrong length is better than none.
            any_length = replace(recipe, min_words=0, max_words=MOST_WORDS_IN_A_SENTENCE)
            top_up(self._random, any_length, 1, padding=True)
        return [mention for mentions in chosen.values() for mention in mentions.values()]

    def _rank(
        self, connection: Connection, strategy: Strategy, recipe: Recipe, term_ids: list[int]
    ) -> list[Row]:
        values: dict[str, Any] = {
            "terms": term_ids,
            "corpus": self.corpus.name,
            "pmi_depth": max(FEWEST_PARTNERS, 2 * recipe.n),
            **{
                name: getattr(recipe, name)
                for name in ("n", "seed", "min_words", "max_words", "pmi_floor", "pmi_cap")
            },
        }
        if "pmi" in strategy.preparations:
            sqlfile.load(__file__, "store_pmi").run(connection, values)
        return strategy.rank(connection, values)
