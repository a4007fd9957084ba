"""Provide the Python functions that build spaces. Each makes a plan, and hands it to `build`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from wordstill.db.drafts import set_default
from wordstill.db.errors import NotFound
from wordstill.db.lineage import IMPORT
from wordstill.db.settings import Values
from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.distil.build import RunReport, build
from wordstill.distil.methods.linear import LinearMap
from wordstill.distil.options import Recipe
from wordstill.distil.planning.plan import Search, Source, plan
from wordstill.distil.planning.recipe_file import WrittenStep
from wordstill.distil.preview import Estimate, estimate_plan
from wordstill.distil.steps.registry import step_of
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.transforms import ROTATION, Transform, TransformStep, load_arrays
from wordstill.ingest.files.word_lists import read_words as read_words


@dataclass(frozen=True)
class StepReport:
    """What one step did. `built` is false if the space had this recipe already."""

    space: str
    built: bool
    words: int


def run(
    store: Store,
    recipe: Source | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    device: str = "auto",
    precision: str = "auto",
    **overrides: Any,
) -> RunReport:
    """Run a named recipe or a file. `overrides`, fields of `Recipe`, apply to each step that has them.

    A `Recipe`, or none, runs the default recipe, or one encoding if it names a model, encoding or pooling.
    """
    run = Run(store, replace, device, precision)
    report = build(run, plan(run, recipe or Recipe(), overrides, name))
    set_default(store.connection, report.space)
    return report


def estimate(
    store: Store,
    recipe: Source | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    device: str = "auto",
    precision: str = "auto",
    **overrides: Any,
) -> Estimate:
    """Estimate the work of `run`. Sentences that several steps share are counted in each.

    It selects the mentions and times a sample, but stores no vector or space.
    """
    run = Run(store, replace, device, precision)
    return estimate_plan(run, plan(run, recipe or Recipe(), overrides, name))


run_recipe, estimate_recipe = run, estimate


def refine(
    store: Store,
    space: str | None = None,
    method: str | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    thesaurus: bool = True,
    words_of: str | None = None,
    **settings: Any,
) -> StepReport:
    """Make a space from one other. `settings` are the method's own, named as in `distil refine`."""
    inputs = [find_space(store.connection, space).name, *filter(None, [words_of])]
    return _run_step(Run(store, replace), "refine", inputs, method, settings, name, thesaurus)


def combine(
    store: Store,
    spaces: Sequence[str],
    method: str | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    thesaurus: bool = True,
    **settings: Any,
) -> StepReport:
    """Make one space from several. `settings` are the method's own, named as in `distil combine`."""
    return _run_step(Run(store, replace), "combine", spaces, method, settings, name, thesaurus)


def baseline(
    store: Store,
    method: str | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    thesaurus: bool = True,
    **settings: Any,
) -> StepReport:
    """Make a space from the corpus alone. `settings` are the method's own, and those that choose words."""
    return _run_step(Run(store, replace), "baseline", [], method, settings, name, thesaurus)


def fuse(
    store: Store,
    spaces: Sequence[str],
    method: str | None = None,
    *,
    depth: int | None = None,
    name: str | None = None,
    replace: bool = False,
    **settings: Any,
) -> StepReport:
    """Merge thesauri into one with no vectors. An input that lacks a thesaurus of that depth is given one."""
    return _run_step(Run(store, replace), "fuse", spaces, method, settings | {"depth": depth}, name, True)


def _run_step(
    run: Run,
    kind: str,
    inputs: Sequence[str],
    method: str | None,
    settings: Values,
    name: str | None,
    thesaurus: bool,
) -> StepReport:
    names = [inputs] if isinstance(inputs, str) else list(inputs)
    (node,) = plan(run, WrittenStep(kind, kind, names, method, settings), name=name)
    report = build(run, [node if thesaurus else replace(node, search=Search.NOTHING)])
    return StepReport(report.space, report.built, report.words)


def load_transform(store: Store, space: str | None = None) -> Transform:
    """Return what a space's step learned: a function from one matrix for each input to rows of the space."""
    found = find_space(store.connection, space)
    if found.recipe.kind == IMPORT or not isinstance(step := step_of(found.recipe), TransformStep):
        raise NotFound(
            f"The space {found.name} has no transform. Only `distil combine` and the linear methods of "
            "`distil refine` learn one."
        )
    transform = step.load_transform(found)
    rotation = LinearMap(matrix=load_arrays(found, [ROTATION]).get(ROTATION))
    return lambda inputs, *more: rotation([transform(inputs, *more)])
