"""Run a chain, skipping the spaces that are built already."""

import dataclasses
import logging
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from wordstill.db import locks
from wordstill.db.connection import Connection
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError
from wordstill.db.spaces import all_spaces, find_space, set_default
from wordstill.db.store import Store
from wordstill.distil.encoder.keeping import keeping_models
from wordstill.distil.mentions import word_choice
from wordstill.distil.mentions.strategy import load_strategies
from wordstill.distil.options import Recipe
from wordstill.distil.outputs import Output, Role
from wordstill.distil.planning.grids import Build, expand
from wordstill.distil.planning.plan import Wanted, describe, make_plan
from wordstill.distil.planning.recipe_file import ENCODE, Chain, for_language, read_chain
from wordstill.distil.pooled import Estimate, RunReport, build_pooled, estimate_pooled
from wordstill.distil.steps.baseline import build_baseline, resolve_baseline
from wordstill.distil.steps.combine import build_combination, resolve_combination
from wordstill.distil.steps.derived import StepReport, with_parents
from wordstill.distil.steps.fuse import build_fusion, resolve_fusion
from wordstill.distil.steps.refine import build_refinement, resolve_refinement
from wordstill.distil.steps.settings import Settings

Source = str | os.PathLike[str] | Chain

_DERIVED: dict[str, tuple[Callable[[int, str | None, Settings], Settings], Callable[..., StepReport]]] = {
    "refine": (resolve_refinement, build_refinement),
    "combine": (resolve_combination, build_combination),
    "fuse": (resolve_fusion, build_fusion),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Pass:
    """Spaces that differ only in their encoding, and so share a selection."""

    recipe: Recipe
    wanted: list[Wanted]


def run_recipe(
    store: Store,
    recipe: Source,
    *,
    name: str | None = None,
    replace: bool = False,
    device: str = "auto",
    precision: str = "auto",
    **overrides: Any,
) -> RunReport:
    """Run a named recipe or a file. `overrides`, fields of `Recipe`, apply to each step that has them."""
    report = run_chain(store, recipe, name, replace, device, precision, overrides)
    set_default(store.connection, report.space)
    return report


def run_chain(
    store: Store,
    recipe: Source,
    name: str | None,
    replace: bool,
    device: str,
    precision: str,
    overrides: Settings,
    role: Role | None = None,
) -> RunReport:
    """With a `role`, every space has that one."""
    seconds: defaultdict[str, float] = defaultdict(float)
    with locks.share_store(store.connection):
        builds, passes = _prepare(store.connection, recipe, name, replace, overrides, role)
        with word_choice.saying_each_thing_once():
            with keeping_models():
                reports = [
                    build_pooled(store, one.recipe, one.wanted, replace, device, precision) for one in passes
                ]
            built = any(report.built for report in reports)
            for build in (build for build in builds if build.step.kind != ENCODE):
                began = time.perf_counter()
                built |= _build_step(store, build, replace).built
                seconds[build.step.kind] += time.perf_counter() - began
        words = find_space(store.connection, builds[-1].name).words
    for stage, spent in (item for report in reports for item in report.seconds.items()):
        seconds[stage] += spent
    names = [build.name for build in builds]
    totals = (
        sum(getattr(report, field) for report in reports) for field in ("mentions", "padding", "encoded")
    )
    mentions, padding, encoded = totals
    return RunReport(names[-1], names, built, words, mentions, padding, encoded, dict(seconds))


def estimate_recipe(
    store: Store,
    recipe: Source,
    *,
    name: str | None = None,
    replace: bool = False,
    device: str = "auto",
    precision: str = "auto",
    **overrides: Any,
) -> Estimate:
    """The work of the steps that encode. Sentences that several of them share are counted in each."""
    builds, passes = _prepare(store.connection, recipe, name, replace, overrides)
    work: Counter[str] = Counter()
    for one in passes:
        found = asdict(estimate_pooled(store, one.recipe, one.wanted, replace, device, precision))
        work["words"] = max(work["words"], found["words"])
        work.update({key: value for key, value in found.items() if key not in ("space", "words")})
    if others := sum(build.step.kind != ENCODE for build in builds):
        log.info("This leaves out the time and disk of the steps that encode nothing (%d).", others)
    return Estimate(builds[-1].name, **work)


def _prepare(
    connection: Connection,
    source: Source,
    name: str | None,
    replace: bool,
    overrides: Settings,
    role: Role | None = None,
) -> tuple[list[Build], list[_Pass]]:
    """Resolve and announce every step, so that a fault in the last one stops the run before the first."""
    chain = _chain_of(connection, source, overrides)
    builds = expand(
        connection, chain, name, {key: value for key, value in overrides.items() if value is not None}
    )
    if role is not None:
        builds = [dataclasses.replace(build, role=role) for build in builds]
    passes = _passes(builds)
    resolved: dict[str, Settings] = {}
    for one in passes:
        plan = make_plan(connection, find_corpus(connection, one.recipe.corpus), one.recipe, one.wanted)
        resolved |= {output.name: output.resolved for output in plan.outputs}
    for build in builds:
        if build.step.kind != ENCODE:
            resolved[build.name] = _resolve_step(connection, build, resolved)
    for build in builds:
        inputs = f" (from {', '.join(build.inputs)})" if build.inputs else ""
        log.info("Recipe of %s%s: %s", build.name, inputs, describe(resolved[build.name]))
    for build in reversed(builds):
        Output(build.name, resolved[build.name], build.role).is_built(connection, replace=replace)
    return builds, passes


def _chain_of(connection: Connection, source: Source, overrides: Settings) -> Chain:
    if isinstance(source, Chain):
        return source
    chain = read_chain(source)
    if isinstance(source, str) and for_language(source, "") != source:
        twin = read_chain(for_language(source, find_corpus(connection, overrides.get("corpus")).language))
        return Chain(chain.title, twin.steps, twin.shared)
    return chain


def _passes(builds: Sequence[Build]) -> list[_Pass]:
    passes: dict[object, _Pass] = {}
    for build in builds:
        if build.encoding is not None:
            recipe = Recipe(**build.settings)
            is_alone = any("token_pool" in part.preparations for part in load_strategies(recipe.strategy))
            key = build.name if is_alone else (repr(recipe), build.encoding.template is None)
            passes.setdefault(key, _Pass(recipe, [])).wanted.append(
                Wanted(build.name, build.encoding, build.role)
            )
    return list(passes.values())


def _resolve_step(connection: Connection, build: Build, resolved: dict[str, Settings]) -> Settings:
    step = build.step
    try:
        if step.kind == "baseline":
            corpus = find_corpus(connection, build.settings.get("corpus"))
            return resolve_baseline(corpus, step.method, build.settings)
        settings = _DERIVED[step.kind][0](len(build.inputs), step.method, build.settings)
    except InputError as error:
        raise InputError(f"In the step {step.key}: {error}") from None
    recipes = {space.name: space.recipe for space in all_spaces(connection)} | resolved
    for absent in [name for name in build.inputs if name not in recipes]:
        raise InputError(
            f"The step {step.key} reads {absent!r}, which is neither a step nor a space. "
            "Correct the name, or build or import that space first."
        )
    return with_parents(settings, [(name, recipes[name]) for name in build.inputs])


def _build_step(store: Store, build: Build, replace: bool) -> StepReport:
    step = build.step
    if step.kind == "baseline":
        return build_baseline(store, build.name, step.method, build.settings, build.role, replace=replace)
    resolve, make = _DERIVED[step.kind]
    settings = resolve(len(build.inputs), step.method, build.settings)
    return make(store, build.name, build.inputs, settings, build.role, replace=replace)
