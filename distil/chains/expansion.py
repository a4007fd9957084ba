"""Turn a chain's steps into the spaces to build: settings merged, grids spread out, and everything named."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from wordstill.db.connection import Connection
from wordstill.db.corpora import LONGEST_NAME, check_name, find_corpus
from wordstill.db.errors import InputError
from wordstill.distil.chains.reading import ENCODE, Chain, Step
from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.outputs import Role
from wordstill.distil.plan import encodings_of, model_for
from wordstill.distil.recipe import GRID_FIELDS, SELECTION_FIELDS, VOCABULARY_FIELDS, Recipe
from wordstill.distil.steps.settings import Settings, resolve_settings
from wordstill.distil.strategy import load_strategies

MOST_SPACES = 1000


@dataclass(frozen=True)
class Build:
    """One space. `cell` gives its label on each axis of the grid, if there is one."""

    step: Step
    settings: Settings
    cell: dict[str, str]
    inputs: list[str]
    encoding: Encoding | None = None
    name: str = ""
    role: Role = Role.INTERMEDIATE


def expand(connection: Connection, chain: Chain, name: str | None, overrides: Settings) -> list[Build]:
    """`overrides` replace a setting in every step that has it. The last space is the result."""
    stem = name if name is not None else chain.name or _default_name(connection, chain, overrides)
    is_read = {key for step in chain.steps for key in step.inputs}
    by_step: dict[str, list[Build]] = {}
    for step in chain.steps:
        if step.kind == ENCODE:
            builds = list(_encodings(connection, step, chain.shared, overrides))
        else:
            builds = _joined(step, _settings(step, chain.shared, overrides), by_step)
        base = stem if step is chain.steps[-1] else step.name or f"{stem}.{step.key}"
        by_step[step.key] = [
            replace(
                build,
                name=check_name("-".join([base, *build.cell.values()])),
                role=Role.INTERMEDIATE if build.cell or step.key in is_read else Role.RESULT,
            )
            for build in builds
        ]
    builds = [build for group in by_step.values() for build in group]
    for twice in [name for name, uses in Counter(build.name for build in builds).items() if uses > 1]:
        raise InputError(f"The recipe would build two spaces named {twice}. Rename a step, or drop a repeat.")
    return builds


def _default_name(connection: Connection, chain: Chain, overrides: Settings) -> str:
    given = [overrides, *(step.settings for step in chain.steps), chain.shared]
    if all(step.inputs for step in chain.steps):
        return chain.title
    corpus = find_corpus(connection, next((part["corpus"] for part in given if "corpus" in part), None))
    return f"{corpus.name}-{chain.title}"[-LONGEST_NAME // 2 - 10 :]


def _settings(step: Step, shared: Settings, overrides: Settings) -> Settings:
    takes = {"seed"} & resolve_settings(step.kind, step.method, {}).keys()
    takes |= set(VOCABULARY_FIELDS) if step.kind == "baseline" else set()
    return _merged(_only(shared, takes), step.settings, _only(overrides, takes))


def _merged(*layers: Settings) -> Settings:
    """Later layers win. Included words add up, and parameters belong to the strategy beside them."""
    merged: Settings = {}
    for layer in layers:
        for given, outdone in (("words", "top"), ("top", "words"), ("strategy", "params")):
            if given in layer and layer[given] != merged.get(given):
                merged.pop(outdone, None)
        summed = {"include": [*merged["include"], *layer.get("include", ())]} if "include" in merged else {}
        joined = {"params": {**merged["params"], **layer.get("params", {})}} if "params" in merged else {}
        merged |= layer | summed | joined
    return merged


def _encodings(connection: Connection, step: Step, shared: Settings, overrides: Settings) -> Iterator[Build]:
    whole = _merged(shared, step.settings, overrides)
    corpus = find_corpus(connection, whole.get("corpus"))
    for model_cell, model in _axis(whole, "model"):
        files = model_for(corpus, Recipe(model=model))
        own = _listed(_merged(shared, step.settings).get("encoding"))
        encodings = [found for given in own for found in encodings_of(given, files)]
        reads_sentences = any(encoding.template is None for encoding in encodings)
        if reads_sentences and "encoding" in overrides:
            encodings = [
                found for given in _listed(overrides["encoding"]) for found in encodings_of(given, files)
            ]
        # A step of prompts has no selection to change, and so no grid of selections either.
        ignored = () if reads_sentences else SELECTION_FIELDS
        settings = _merged(_without(shared, ignored), step.settings, _without(overrides, ignored))
        axes = [field for field in GRID_FIELDS if field not in ("model", "encoding") and field in settings]
        for choices in product(*(_axis(settings, field) for field in axes)):
            cell = model_cell | {field: label for part, _ in choices for field, label in part.items()}
            chosen = settings | {field: value for field, (_, value) in zip(axes, choices, strict=True)}
            chosen = _without(chosen, ["encoding"]) | {"corpus": corpus.name, "model": files.name}
            if "strategy" in cell and "params" in chosen:
                known = {name for part in load_strategies(chosen["strategy"]) for name in part.parameters}
                chosen["params"] = _only(chosen["params"], known)
            for label, encoding in _labelled(encodings).items():
                yield Build(
                    step, chosen, cell | ({"encoding": label} if len(encodings) > 1 else {}), [], encoding
                )


def _joined(step: Step, settings: Settings, by_step: dict[str, list[Build]]) -> list[Build]:
    """A step that reads grids is a grid too. It pairs the cells that agree on every shared axis."""
    builds = [Build(step, settings, {}, [])]
    for key in step.inputs:
        options = [(parent.name, parent.cell) for parent in by_step[key]] if key in by_step else [(key, {})]
        builds = [
            replace(build, cell=build.cell | cell, inputs=[*build.inputs, name])
            for build in builds
            for name, cell in options
            if all(build.cell.get(axis, label) == label for axis, label in cell.items())
        ]
        if not 0 < len(builds) <= MOST_SPACES:
            raise InputError(
                f"The grids that step {step.key} reads give {len(builds):,} spaces, "
                f"where 1 to {MOST_SPACES:,} "
                "are allowed. List the same values in each."
            )
    return builds


def _axis(settings: Settings, field: str) -> list[tuple[dict[str, str], Any]]:
    values = _listed(settings.get(field))
    return [({field: _label(field, value)} if len(values) > 1 else {}, value) for value in values]


def _label(field: str, value: Any) -> str:
    if field == "strategy":
        return "+".join(strategy.name for strategy in load_strategies(value))
    return f"n{value}" if field == "n" else Path(value).name


def _labelled(encodings: list[Encoding]) -> dict[str, Encoding]:
    """Prompts are told apart by number."""
    distinct = list(dict.fromkeys(encodings))
    prompts = [encoding for encoding in distinct if encoding.name.startswith("prompt:")]
    return {f"prompt{prompts.index(e) + 1}" if e in prompts else e.label: e for e in distinct}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _only(settings: Settings, keys: set[str]) -> Settings:
    return {key: value for key, value in settings.items() if key in keys}


def _without(settings: Settings, keys: Any) -> Settings:
    return {key: value for key, value in settings.items() if key not in keys}
