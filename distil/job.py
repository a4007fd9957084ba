"""One run's state and stages: its drafts, their mentions, and the finishing of each space."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field

from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import steady_corpus
from wordstill.db.errors import InputError
from wordstill.db.spaces import Draft, claim_name, draft_space
from wordstill.db.store import Store
from wordstill.db.workers.cluster import Cluster
from wordstill.distil.encoder.coverage import warn_unless_covered
from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.setup import Setup
from wordstill.distil.mentions import word_choice
from wordstill.distil.mentions.pooling import pool
from wordstill.distil.mentions.selected import DraftMentions, pool_selector, prompts, token_pool
from wordstill.distil.mentions.selection import Keep
from wordstill.distil.mentions.token_vectors import TokenVectors
from wordstill.distil.mentions.unchanged import Unchanged, find_unchanged
from wordstill.distil.options import Recipe
from wordstill.distil.planning.plan import Plan, PooledOutput, Wanted, describe, make_plan
from wordstill.ingest.words.terms import Term

log = logging.getLogger(__name__)


@dataclass
class Job:
    """Made by `started_job`, which fills the drafts."""

    store: Store
    plan: Plan
    device: str
    precision: str
    drafts: dict[str, Draft] = field(default_factory=dict)  # Of the outputs that are not built yet.
    terms: list[Term] = field(default_factory=list)
    unchanged: Unchanged = field(default_factory=Unchanged)
    mentions: int = 0
    padding: int = 0
    encoded: int = 0
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def token_vectors(self, encodings: Sequence[Encoding]) -> TokenVectors:
        return TokenVectors(self.store, Setup(self.plan.model, tuple(encodings), self.device, self.precision))

    def groups(self) -> list[list[PooledOutput]]:
        """The outputs to build, in groups that share their input and so one forward pass."""
        groups: dict[object, list[PooledOutput]] = {}
        for output in self.plan.outputs:
            if output.name in self.drafts:
                encoding = output.encoding
                groups.setdefault((encoding.masked, encoding.template, encoding.window), []).append(output)
        return list(groups.values())

    def fill_drafts(self, *, dry: bool) -> None:
        connection, self.terms = self.store.connection, self.plan.terms(self.store.connection)
        selected: dict[str | None, DraftMentions] = {}
        for output in (output for group in self.groups() for output in group):
            draft, template = self.drafts[output.name], output.encoding.template
            if template in selected:
                selected[template].copy_to(draft)
                continue
            chosen = selected[template] = DraftMentions(draft)
            if template is None:
                self.unchanged = find_unchanged(connection, output, self.terms)
                chosen.take_over(self.unchanged)
                changed = [
                    term for term in self.terms if term.forms and term.text not in self.unchanged.words
                ]
                if changed or not self.unchanged.words:
                    self.select(changed, chosen.keep, dry=dry)
                _report_selection(chosen, self.terms)
            else:
                chosen.keep(connection, prompts(self.terms, template))
            self.mentions, self.padding = self.mentions + chosen.mentions, self.padding + chosen.padding
        connection.execute("ANALYZE wordstill.selection")

    def select(self, terms: list[Term], keep: Keep, *, dry: bool = False) -> None:
        selector = self.plan.selector
        vectors = self.token_vectors([self.plan.outputs[-1].encoding])
        needs_pool = "token_pool" in selector.preparations
        if needs_pool and dry:  # The pool is the work, and choosing from it would mean doing that work.
            selector, needs_pool = pool_selector(selector), False
        preparing = token_pool(self.store, selector, terms, vectors) if needs_pool else nullcontext()
        with preparing, vectors.warming_up() if self.drafts else nullcontext():
            selector.select(self.store, terms, keep)

    def encode(self, group: Sequence[PooledOutput]) -> TokenVectors:
        vectors = self.token_vectors([output.encoding for output in group])
        backlog = vectors.list_backlog(self.drafts[group[0].name])
        log.info("%s to encode for %s.", f"{backlog.missing:,}", some_of([o.name for o in group], 2))
        with self.stage("encode"):
            self.encoded += (encoded := vectors.encode(backlog))
        if unknown := backlog.missing - encoded:
            log.warning(
                "The model knows no piece of the word in %s. They are left out.", counted(unknown, "mention")
            )
        return vectors

    def pool(self, output: PooledOutput, vectors: TokenVectors) -> int:
        """Fill the output's draft, and return its dimensions."""
        draft, dimensions = self.drafts[output.name], vectors.width(output.encoding)
        encoder_id = vectors.encoder_ids[output.encoding]
        with self.stage("pool"):
            draft.set_encoder(encoder_id, self.plan.topic_model_id)
            pooled = (
                pool(draft, output.resolved["pooling"], encoder_id, dimensions, self.terms)
                if dimensions
                else set()
            )
            if not pooled:
                raise InputError(
                    "The model knows no piece of any of the words. Use another --model, or --encoding mask."
                )
            word_choice.report_lost(self.terms, pooled, output.name)
            self.unchanged.mark(draft)
        return dimensions

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[name] += time.perf_counter() - began


@contextmanager
def started_job(
    store: Store,
    recipe: Recipe,
    naming: str | Sequence[Wanted] | None,
    replace: bool,
    device: str,
    precision: str,
    *,
    dry: bool = False,
) -> Iterator[Job]:
    """A job whose drafts hold their mentions. Its spaces' names are claimed until the end."""
    connection = store.connection
    if store.ray:
        Cluster(store.ray)  # A wrong address should fail before the selection, which can take long.
    with ExitStack() as whole_run:
        with steady_corpus(connection, recipe.corpus) as corpus:
            job = Job(store, plan := make_plan(connection, corpus, recipe, naming), device, precision)
            warn_unless_covered(plan.model, corpus.language)
            if isinstance(naming, str | None):  # A chain has announced its own steps.
                _announce(plan)
            for output in sorted(plan.outputs, key=lambda output: output.name):
                whole_run.enter_context(claim_name(connection, output.name))
            for output in [o for o in plan.outputs if not o.is_built(connection, replace=replace)]:
                draft = draft_space(connection, output.name, output.resolved, corpus.id)
                job.drafts[output.name] = whole_run.enter_context(draft)
            if job.drafts:
                with job.stage("select"):
                    job.fill_drafts(dry=dry)
        yield job


def _announce(plan: Plan) -> None:
    encodings = ",".join(output.encoding.name for output in plan.outputs)
    names = some_of([output.name for output in plan.outputs], 3)
    log.info("Recipe of %s: %s", names, describe(plan.resolved | {"encoding": encodings}))


def _report_selection(chosen: DraftMentions, terms: list[Term]) -> None:
    if not chosen.words:
        raise InputError(
            "The strategy selected no sentence for any word. Leave out --no-pad, or choose another."
        )
    if unselected := [term.text for term in terms if term.text not in chosen.words]:
        log.warning(
            "No sentence was selected for %s: %s.", counted(len(unselected), "word"), some_of(unselected)
        )
    sizes = counted(chosen.mentions, "mention"), counted(len(chosen.words), "word")
    log.info("Selected %s of %s (%.0f%% padding).", *sizes, 100 * chosen.padding / chosen.mentions)
    if support := sum(term.is_support for term in terms):
        log.info(
            "%s of those words are there only for a later step to learn from (--support).", f"{support:,}"
        )
    if chosen.padding == chosen.mentions:
        log.warning("The strategy itself chose nothing, so all of these are random mentions.")
