"""Make one space from several (Wang 2023, chapter 5)."""

import logging
from collections.abc import Sequence
from typing import Any

from wordstill.db.errors import InputError
from wordstill.db.spaces import Draft, Space, support_words, words_in
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, Vectors
from wordstill.distil.methods import linear
from wordstill.distil.methods.blend import fit_blend
from wordstill.distil.methods.grounding import fit_grounding
from wordstill.distil.outputs import Role
from wordstill.distil.steps.alignment import align, align_to
from wordstill.distil.steps.derived import StepReport, derive, name_after, store_vectors
from wordstill.distil.steps.settings import Settings, own_settings, resolve_settings
from wordstill.distil.steps.transforms import Transform, store_transform

log = logging.getLogger(__name__)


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
    """`settings` are the method's own, named as the options of `distil combine`."""
    resolved = resolve_combination(len(spaces), method, settings)
    name = name_after(spaces, resolved["method"]) if name is None else name
    return build_combination(store, name, spaces, resolved, Role.of_step(thesaurus), replace=replace)


def resolve_combination(inputs: int, method: str | None, given: Settings) -> Settings:
    settings = resolve_settings("combine", method, given)
    if inputs < 2:
        raise InputError("Combining needs two or more spaces. `query spaces` lists them.")
    weighed, whose = (inputs - 1, "model's ") if settings["method"] == "ground" else (inputs, "")
    if "weights" in settings and (len(settings["weights"]) != weighed or not any(settings["weights"])):
        raise InputError(f"--weights needs one number for each of the {whose}spaces ({weighed}), not all 0.")
    if settings.get("head", 0) > inputs:
        raise InputError(f"--head counts the spaces, so it can be {inputs} at most.")
    if settings["method"] == "blend" and inputs != 2:
        raise InputError(
            "A blend takes two spaces: a language model's, then a corpus's. Join any others first."
        )
    if settings["method"] == "blend" and settings["low"] >= settings["high"]:
        raise InputError(f"--low ({settings['low']}) must be below --high ({settings['high']}).")
    return settings


def build_combination(
    store: Store, name: str, spaces: Sequence[str], settings: Settings, role: Role, *, replace: bool
) -> StepReport:
    return derive(store, name, spaces, settings, _fill, role, replace=replace)


def _fill(store: Store, draft: Draft, parents: Sequence[Space], settings: Settings) -> int:
    if settings["method"] == "ground":
        return _ground(draft, parents, settings)
    aligned = align(store.connection, parents, keep_all=settings.get("missing") == "keep")
    inputs = aligned.vectors(store.connection)
    transform = _fit(inputs, settings)
    store_transform(draft, transform)
    aligned.hand_down(draft)
    return store_vectors(draft, Vectors(aligned.words, transform(inputs)))


def _ground(draft: Draft, parents: Sequence[Space], settings: Settings) -> int:
    """The corpus's space has the say on the words. Those that were only support are left out afterwards."""
    connection = draft.connection
    aligned = align_to(connection, parents, words_in(connection, parents[-1].name))
    weights = settings.get("weights", [1] * (len(parents) - 1))
    transform, values = fit_grounding(
        aligned.vectors(connection), weights, **own_settings(settings, "weights")
    )
    store_transform(draft, transform)
    support = support_words(connection, parents[-1])
    rows = [row for row, word in enumerate(aligned.words) if word not in support]
    (kept := aligned.only(rows)).hand_down(draft)
    return store_vectors(draft, Vectors(kept.words, values[rows]))


def _fit(inputs: list[Matrix], settings: Settings) -> Transform:
    method, widths = settings["method"], {part.shape[1] for part in inputs}
    dimensions = settings.get("dimensions", max(widths))
    if method == "blend":
        return fit_blend(inputs, **own_settings(settings, "missing"))
    if method == "contrastive":
        from wordstill.distil.methods.contrastive import Contrastive

        training = Contrastive(dimensions=dimensions, **own_settings(settings, "dimensions"))
        return training.fit(linear.LinearMap(normalise=True), inputs)
    weights = settings.get("weights", [1] * len(inputs))
    scaling = {"normalise": settings["normalise"], "centre": settings["centre"]}
    if method == "average":
        if len(widths) > 1:
            log.info("The spaces differ in size, so the narrower are padded with zeros to %d.", max(widths))
        return linear.average(inputs, weights, **scaling)
    joining = linear.concatenation(inputs, weights, **scaling)
    if method == "concat":
        return joining
    return linear.projection(joining, inputs, dimensions, centre=True, whitening=settings["whitening"])
