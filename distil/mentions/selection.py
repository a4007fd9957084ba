"""Run strategies to select mentions: find their spans, drop repeats, compose a+b, cut to n and pad."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.console.progress import progress
from wordstill.db.corpora import Corpus, all_corpora
from wordstill.db.errors import InputError, NotFound
from wordstill.db.store import Store
from wordstill.distil.mentions.strategy import Strategy, load_strategies, load_strategy, with_candidates
from wordstill.distil.options import LONGEST_SENTENCE, Recipe
from wordstill.distil.vocabulary.words import store_terms
from wordstill.ingest.corpus.topics import current_topic_model
from wordstill.ingest.terms.term import Term

TERMS_PER_BATCH = 100
FEWEST_PARTNERS = 50
MOST_OF_ONE_TEMPLATE = 2
SEARCHED_FOR_VARIETY = 500

_FROM_RECIPE = ("n", "seed", "min_words", "max_words", "pmi_floor", "pmi_cap")


class Mention(NamedTuple):
    """One use of a word in a sentence, as a strategy selected it."""

    word: str
    rank: int
    sentence: str
    start: int
    end: int
    source: str = ""
    strategy: str = "prompt"
    padding: bool = False
    topic: int | None = None
    share: float | None = None
    sentence_id: int | None = None  # None for a prompt.
    sentence_hash: int = 0


Keep = Callable[[Connection, list[Mention]], None]


class Selector:
    """Selects mentions in a corpus, by the strategies and options of a recipe."""

    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        self.corpus, self.recipe = corpus, recipe
        self.strategies = load_strategies(recipe.strategy)
        self.preparations = {name for strategy in self.strategies for name in strategy.preparations}
        self.needs_candidates = any(strategy.needs_candidates for strategy in self.strategies)
        self.candidates = 0  # The id of the draft that holds the candidate mentions, once there is one.
        self._random = load_strategy("random")
        self._ranked_for_all: dict[Strategy, dict[int, list[Row]]] = {}

    @property
    def name(self) -> str:
        """The strategies' names, with + between."""
        return "+".join(strategy.name for strategy in self.strategies)

    def parameters(self) -> dict[str, Any]:
        """Return the strategies' own parameters, with their defaults filled in.

        A default on which two strategies differ is left out, so that each keeps its own.
        """
        used = with_candidates(self.strategies)
        known = {name for strategy in used for name in strategy.parameters} - set(self._given([]))
        if unused := set(self.recipe.params) - known:
            raise InputError(
                f"The strategy {self.name} has no parameter {min(unused)!r} of its own. "
                f"It has: {', '.join(sorted(known)) or 'none'}."
            )
        defaults = {pair for strategy in used for pair in strategy.defaults.items()}
        names = Counter(name for name, _ in defaults)
        agreed = {name: value for name, value in sorted(defaults, key=str) if names[name] == 1}
        return agreed | dict(self.recipe.params)

    def check(self, connection: Connection) -> bool:
        """Fail before any work if something is missing. Return whether the mentions will have topics."""
        self.parameters()
        kinds = {corpus.kind for corpus in all_corpora(connection) if corpus.language == self.corpus.language}
        for kind in sorted(self.preparations & {"definitions", "generics"} - kinds):
            raise NotFound(f"The store has no {kind} in this language. Load some with `ingest {kind} PATH`.")
        if "topics" in self.preparations:
            current_topic_model(connection, self.corpus)
        columns = [strategy.columns(connection, self._values(strategy, [0])) for strategy in self.strategies]
        has_topics = any("topic" in given for given in columns)
        if has_topics and len(columns) > 1:
            raise InputError(
                f"{self.name} mixes mentions with and without a topic. Use a strategy with topics alone."
            )
        return has_topics

    def select(self, store: Store, terms: Sequence[Term], keep: Keep) -> None:
        """Select the terms' mentions, and hand each batch to `keep` with a connection that it may use."""
        stored = list(store_terms(store.connection, self.corpus, terms).items())
        for strategy in self.strategies:
            if strategy.needs_whole_vocabulary:
                by_term: dict[int, list[Row]] = {}
                for row in self._run(store.connection, strategy, [term_id for term_id, _ in stored]):
                    by_term.setdefault(row["term_id"], []).append(row)
                self._ranked_for_all[strategy] = by_term
        # Each batch takes every nth word, so that all have their share of frequent words and take as long.
        count = -(-len(stored) // TERMS_PER_BATCH)
        batches = [dict(stored[start::count]) for start in range(count)]

        def work(connection: Connection, batch: dict[int, Term]) -> int:
            keep(connection, self._select_batch(connection, batch))
            return len(batch)

        with progress("Selecting", len(terms), "words") as advance:
            for done in store.in_parallel(work, batches):
                advance(done)

    def _select_batch(self, connection: Connection, terms: dict[int, Term]) -> list[Mention]:
        chosen = {term_id: _WordMentions(term, self.recipe) for term_id, term in terms.items()}

        def top_up(strategy: Strategy, short: list[int], *, padding: bool, **changes: int) -> None:
            if strategy in self._ranked_for_all:
                rows = [row for term_id in short for row in self._ranked_for_all[strategy].get(term_id, [])]
            else:
                rows = self._run(connection, strategy, short, **changes) if short else []
            for row in rows:
                chosen[row["term_id"]].offer(row, strategy.name, padding)

        for strategy in self.strategies:
            top_up(strategy, [key for key, word in chosen.items() if word.is_short], padding=False)
        if self.recipe.pad:
            if all(one.path != self._random.path for one in self.strategies):
                top_up(self._random, [key for key, word in chosen.items() if word.is_short], padding=True)
            swamped = [key for key, word in chosen.items() if word.is_short and word.set_aside]
            top_up(self._random, swamped, padding=True, n=self.recipe.n + SEARCHED_FOR_VARIETY)
            # A vector from sentences of the wrong length is better than none.
            empty = [key for key, word in chosen.items() if not word.mentions]
            top_up(self._random, empty, padding=True, min_words=0, max_words=LONGEST_SENTENCE)
        return [mention for word in chosen.values() for mention in word.finish()]

    def _run(
        self, connection: Connection, strategy: Strategy, term_ids: list[int], **changes: int
    ) -> list[Row]:
        values = self._values(strategy, term_ids) | changes
        if "pmi" in strategy.preparations:
            sqlfile.load(__file__, "store_pmi").run(connection, values)
        return strategy.rank(connection, values)

    def _values(self, strategy: Strategy, term_ids: list[int]) -> dict[str, Any]:
        return strategy.defaults | dict(self.recipe.params) | self._given(term_ids)

    def _given(self, term_ids: list[int]) -> dict[str, Any]:
        """Return the values that every strategy is given."""
        return {
            "terms": term_ids,
            "corpus": self.corpus.name,
            "pmi_depth": max(FEWEST_PARTNERS, 2 * self.recipe.n),
            "token_pool": self.candidates,
            **{name: getattr(self.recipe, name) for name in _FROM_RECIPE},
        }


class _WordMentions:
    """The mentions chosen so far for one word: at most n, or n for each topic."""

    def __init__(self, term: Term, recipe: Recipe) -> None:
        self.mentions: dict[tuple[int | None, int], Mention] = {}
        self._term, self._n = term, recipe.n
        self.set_aside: list[tuple[Row, str, bool]] = []
        self._structure: list[tuple[Row, str, bool]] | None = []  # Headings and the like, kept for last.
        self._templates: Counter[str] | None = Counter() if recipe.varied else None
        self._by_topic: Counter[int | None] = Counter()

    @property
    def is_short(self) -> bool:
        """Whether the word needs more mentions. One with topics never does: padding has no topic."""
        return self._by_topic[None] < self._n and self._by_topic.keys() <= {None}

    def offer(self, row: Row, strategy: str, padding: bool) -> None:
        """Take a strategy's sentence, unless there are enough, or it repeats an earlier one."""
        topic = row["topic"]
        if self._by_topic[topic] >= self._n or (topic, row["hash"]) in self.mentions:
            return
        if self._structure is not None and row["kind"] != "sentence":
            self._structure.append((row, strategy, padding))
            return
        if self._templates is not None:
            self._templates[template := _template(row["text"])] += 1
            if self._templates[template] > MOST_OF_ONE_TEMPLATE:
                self.set_aside.append((row, strategy, padding))
                return
        if span := self._term.find_in(row["text"], row["first_token"]):
            self._by_topic[topic] += 1
            start, end = span
            place = (self._term.text, len(self.mentions) + 1, row["text"], start, end, row["source"])
            origin = (strategy, padding, topic, row["share"], row["sentence_id"], row["hash"])
            self.mentions[topic, row["hash"]] = Mention(*place, *origin)

    def finish(self) -> list[Mention]:
        """Return the mentions. Sentences of a repeated template fill any gap, and then headings."""
        last_resort = [*self.set_aside, *(self._structure or [])]
        self._templates = self._structure = None
        for offered in last_resort:
            self.offer(*offered)
        return list(self.mentions.values())


def _template(sentence: str) -> str:
    """Return a sentence without its names and numbers, which are all that tells generated stubs apart."""
    return " ".join(word for word in re.findall(r"\w+", sentence) if word.isalpha() and not word[0].isupper())
