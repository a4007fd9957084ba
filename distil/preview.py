"""Show what a run would do: the mentions of one word, or the work, time and disk of the whole plan."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from wordstill.db import locks
from wordstill.db.connection import Connection, Row
from wordstill.db.console.messages import log
from wordstill.db.corpora import steady_corpus
from wordstill.db.drafts import draft_space
from wordstill.db.store import Store
from wordstill.distil.build import claim_outdated
from wordstill.distil.mentions.selected import count_mentions, run_selector
from wordstill.distil.mentions.selection import Mention, Selector
from wordstill.distil.options import Recipe
from wordstill.distil.planning.grids import merged
from wordstill.distil.planning.plan import Node, load_recipe
from wordstill.distil.planning.recipe_file import DEFAULT
from wordstill.distil.steps.encode import Encode
from wordstill.distil.steps.run import Run
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH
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


@dataclass(frozen=True)
class Estimate:
    """What a run would have to encode, and what that would cost."""

    space: str
    words: int = 0
    mentions: int = 0
    to_encode: int = 0
    forward_passes: int = 0
    encoding_seconds: int = 0
    disk_bytes: int = 0


def estimate_plan(run: Run, nodes: Sequence[Node]) -> Estimate:
    """Select the mentions of the steps that encode, and time a sample of them. Nothing is kept."""
    work: Counter[str] = Counter()
    covered: list[Encode] = []  # By the forward pass of an earlier step.
    with claim_outdated(run, nodes) as outdated, ExitStack() as drafts:
        for node in outdated.values():
            step = run.waiting.pop(0)
            if not isinstance(step, Encode) or step in covered:
                continue
            covered += step.companions(run)
            draft = drafts.enter_context(draft_space(run.connection, node.name, node.recipe))
            vectors = step.token_vectors(run, draft.previous)
            terms, _ = step.select(run, draft, vectors, dry=True)
            backlog = vectors.list_backlog(draft)
            seconds, dimensions = vectors.measure(backlog)
            vector = 2.2 * dimensions + 100  # Bytes. A word's is stored twice: in its table and in the index.
            words = len(terms) * (2.4 * vector + 16 * DEFAULT_DEPTH)
            space = backlog.missing * vector + words + 130 * count_mentions(draft)["mentions"]
            work["words"] = max(work["words"], len(terms))
            work.update(to_encode=backlog.missing, forward_passes=backlog.passes)
            work.update(
                encoding_seconds=round(seconds), disk_bytes=round(len(vectors.setup.encodings) * space)
            )
    if others := sum(not isinstance(node.step, Encode) for node in nodes):
        log.info("This leaves out the time and disk of the steps that encode nothing (%d).", others)
    return Estimate(nodes[-1].name, mentions=run.counts["mentions"], **work)
