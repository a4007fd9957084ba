"""Show the mentions that a run would use for one word, for `distil select`."""

from wordstill.db import locks
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import steady_corpus
from wordstill.db.store import Store
from wordstill.distil.mentions.selected import run_selector
from wordstill.distil.mentions.selection import Mention, Selector
from wordstill.distil.options import Recipe
from wordstill.distil.planning.grids import merged
from wordstill.distil.planning.plan import load_recipe
from wordstill.distil.planning.recipe_file import DEFAULT
from wordstill.distil.steps.encode import Encode
from wordstill.distil.steps.run import Run
from wordstill.ingest.terms.spelling import require_term

_HIDDEN = ("sentence_id", "sentence_hash")


def select(store: Store, word: str, recipe: Recipe | None = None) -> list[Row]:
    """Return the mentions of `word` that a run of `recipe` would encode, best first."""
    run, recipe = Run(store), recipe or Recipe()
    mentions: list[Mention] = []
    with locks.writing(store.connection), steady_corpus(store.connection, recipe.corpus) as corpus:
        settings = recipe.changes()
        if not recipe.is_one_step:  # The default recipe's first step is the one that selects sentences.
            default = load_recipe(run, DEFAULT, settings)
            settings = merged(default.shared, default.steps[0].settings, settings)
        step = Encode(**settings)
        selector = Selector(corpus, step)
        selector.check(store.connection)
        term = require_term(store.connection, corpus, word, step.matching(run, corpus))

        def keep(_: Connection, batch: list[Mention]) -> None:
            mentions.extend(mention for mention in batch if mention.word == term.text)

        if selector.needs_candidates:
            run_selector(selector, [term], keep, step.token_vectors(run))
        else:
            needs_all = any(strategy.needs_whole_vocabulary for strategy in selector.strategies)
            terms = [*step.terms(run, corpus), term] if needs_all else [term]
            selector.select(store, list({one.text: one for one in terms}.values()), keep)
    return [{key: value for key, value in one._asdict().items() if key not in _HIDDEN} for one in mentions]
