"""Build the spaces of a plan. Every command that makes a space from a recipe ends up in `build`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted
from wordstill.db.drafts import Draft, claim_spaces, draft_space, update_space
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.search import prepare_search
from wordstill.db.spaces import Space, current_thesaurus, find_space, has_new_inputs, space_or_none
from wordstill.db.vector_tables import FEWEST_WORDS_FOR_INDEX
from wordstill.distil.alignment.aligning import update_alignments
from wordstill.distil.alignment.steadying import reporting_movement, rotate_as_before, rotate_onto_previous
from wordstill.distil.judging import judge_entries
from wordstill.distil.marking import mark_words
from wordstill.distil.options import Judging
from wordstill.distil.planning.plan import Node, Search
from wordstill.distil.relations.context import judging_context
from wordstill.distil.relations.entailment import require_model
from wordstill.distil.revising import is_small_change, revise
from wordstill.distil.senses.finding import update_senses
from wordstill.distil.steps.run import Run
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH, fill_thesaurus

MOST_STEPS_SHOWN = 8


@dataclass(frozen=True)
class RunReport:
    """What a run did. `space` is the last of its `spaces`, and `built` is false if all were up to date."""

    space: str
    spaces: list[str]
    built: bool
    words: int
    mentions: int
    padding: int
    encoded: int
    seconds: dict[str, float]  # By stage.


def build(run: Run, nodes: Sequence[Node]) -> RunReport:
    """Build each space of a plan in order, skipping those that are up to date."""
    connection, names = run.connection, [node.name for node in nodes]
    with claim_outdated(run, nodes) as outdated:
        for node in outdated.values():
            if judging := _judging(node, space_or_none(connection, node.name)):
                require_model(run, node.recipe, judging)
        _announce(run, nodes, outdated)
        built = bool(outdated)
        for node in nodes:
            if node.name not in outdated:
                built |= _complete(run, node)
                continue
            run.waiting.pop(0)
            is_input = any(node.name in other.inputs for other in nodes)
            with nullcontext() if is_input else reporting_movement(run, node.name):
                _build_space(run, node)
        for name in names:  # Even if it was up to date, since a run may have been killed here.
            update_senses(run, find_space(connection, name))
            update_alignments(run, name)
        words = find_space(connection, names[-1]).words
    totals = {name: run.counts[name] for name in ("mentions", "padding", "encoded")}
    return RunReport(names[-1], names, built, words, seconds=dict(run.seconds), **totals)


def _build_space(run: Run, node: Node) -> None:
    """Fill a draft, and publish it or put its changes into the space that it would replace."""
    inputs = [find_space(run.connection, name) for name in node.inputs]
    recipe = node.recipe
    if inputs:  # An ingest during the run can have given them a later revision than was planned.
        recipe = node.step.recipe(run, [Input(one.name, one.recipe) for one in inputs])
    with draft_space(run.connection, node.name, recipe, inputs) as draft:
        with run.stage(node.step.kind):
            node.step.fill(run, draft)
            if draft.kept and draft.previous:
                rotate_as_before(draft, draft.previous)
            elif node.step.has_arbitrary_axes:
                rotate_onto_previous(draft)
        with run.stage("vocabulary"):
            mark_words(run, draft, inputs)
        if draft.previous and is_small_change(draft):
            revise(run, draft, draft.previous)
            return
        draft.copy_kept()
        with run.stage("thesaurus"):
            _make_searchable(run, draft, node)
        if node.built_by:
            draft.set(recipe_name=node.built_by.name, recipe_edition=node.built_by.edition)
        draft.publish(default_if_first=node.search is not Search.AS_BEFORE)


@contextmanager
def claim_outdated(run: Run, nodes: Sequence[Node]) -> Iterator[dict[str, Node]]:
    """Lock the plan's spaces and their inputs, and yield those that must be built, by name."""
    changed_inputs = [name for node in nodes if node.step.changes_inputs for name in node.inputs]
    inputs = [name for node in nodes for name in node.inputs]
    with claim_spaces(run.connection, {*(node.name for node in nodes), *changed_inputs}, inputs):
        # From the last, so that an error names the result before its inputs.
        is_current = {node.name: _is_up_to_date(run, node) for node in reversed(nodes)}
        outdated: dict[str, Node] = {}
        for node in nodes:
            if not is_current[node.name] or outdated.keys() & node.inputs:
                outdated[node.name] = node
        run.waiting = [node.step for node in outdated.values()]
        yield outdated


def _is_up_to_date(run: Run, node: Node) -> bool:
    """Tell whether the space is there with the planned recipe. One with another recipe needs `replace`."""
    space = space_or_none(run.connection, node.name)
    if space is None or run.fresh:
        return False
    differences = space.recipe.differences(node.recipe)
    if space.recipe.corpus and not space.corpus:  # Its corpus was removed, and another has taken the name.
        differences.add("corpus")
    if differences and not run.replace:
        if differences <= {"corpus_revision", "include"} and "corpus_revision" in differences:
            raise InputError(
                f"The space {node.name} was built before its corpus changed. Add --replace to rebuild it, or "
                "bring it up to date with:",
                command=["distil", "update", node.name],
            )
        listed = ", ".join(sorted(differences))
        raise InputError(
            f"The space {node.name} exists with another recipe (it differs in: {listed}). "
            "Add --replace to rebuild it, or --name NAME to keep both."
        )
    return not differences and not has_new_inputs(run.connection, space) and node.step.accepts(run, space)


def _make_searchable(run: Run, draft: Draft, node: Node) -> None:
    """Give a filled draft its index, and a thesaurus unless its step wrote one. Judge that if asked."""
    connection, judging = run.connection, _judging(node, draft.previous)
    depth = DEFAULT_DEPTH if node.search is Search.THESAURUS else None
    is_indexed, is_exact = node.search in (Search.THESAURUS, Search.INDEX), False
    if node.search is Search.AS_BEFORE and (previous := draft.previous):
        depth, is_indexed = previous.thesaurus_depth, previous.vectors.has_index(connection)
        is_exact = previous.words >= FEWEST_WORDS_FOR_INDEX and not previous.ef_search
    judge = partial(_judge, run, draft, judging) if judging else None
    is_written = current_thesaurus(connection, draft.id)
    if draft.dimensions and depth and not is_written:
        fill_thesaurus(run.store, draft, depth, exact=is_exact, then=judge)
        return
    if draft.dimensions and is_indexed:
        prepare_search(run.store, draft.vectors, draft.dimensions)
    elif draft.dimensions:
        draft.vectors.analyse(connection)
    if judge and is_written:
        judge()


def _judging(node: Node, previous: Space | None) -> Judging | None:
    """Return how a space is to be judged: as its step asks or, in an update, as was done before."""
    if node.search is Search.AS_BEFORE and previous and previous.judging:
        return Judging(**previous.judging)
    pairs = node.step.values().get("judge")
    return None if pairs is None else Judging(pairs=pairs)


def _judge(run: Run, draft: Draft, judging: Judging) -> None:
    inputs = [one for one in draft.inputs if one.dimensions]
    with run.stage("judge"), judging_context(run, draft, inputs, judging) as context:
        judge_entries(context, judging)


def _complete(run: Run, node: Node) -> bool:
    """Give a space that is up to date any thesaurus that it lacks. Return whether it did."""
    space = find_space(run.connection, node.name)
    if node.step.values().get("top") and space.corpus_words:  # Updates must now keep this size.
        update_space(run.connection, space.id, corpus_words=None)
    if node.search is not Search.THESAURUS or space.thesaurus_depth or space.dimensions is None:
        return False
    with run.stage("thesaurus"):
        fill_thesaurus(run.store, space, DEFAULT_DEPTH)
    return True


def _announce(run: Run, nodes: Sequence[Node], outdated: dict[str, Node]) -> None:
    """Say what will be built. Whole recipes are shown only at the level DEBUG."""
    for node in nodes:
        stored = replace(node.recipe, inputs=(), strategy_sql=None).to_json()
        stored |= {"words": f"{len(stored['words']):,} listed"} if "words" in stored else {}
        log.debug("Recipe of %s: %s", node.name, ", ".join(f"{key}={value}" for key, value in stored.items()))
    if not outdated:
        return
    corpora = dict.fromkeys(step.corpus for step in nodes[-1].recipe.steps() if step.corpus)
    source = f" from the corpus {', '.join(corpora)}" if corpora else ""
    log.info("Building %s%s, in %s:", nodes[-1].name, source, counted(len(outdated), "step"))
    for node in list(outdated.values())[:MOST_STEPS_SHOWN]:
        log.info("  %s: %s", node.name, node.step.summary(run))
    if len(outdated) > MOST_STEPS_SHOWN:
        log.info("  and %d more. --verbose lists them all.", len(outdated) - MOST_STEPS_SHOWN)
