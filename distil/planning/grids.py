"""Turn a chain's steps into the spaces to build: settings merged, grids spread out, and everything named."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from wordstill.db.connection import Connection
from wordstill.db.corpora import LONGEST_NAME, check_name, find_corpus
from wordstill.db.errors import InputError
from wordstill.db.spaces import words_in
from wordstill.distil.encoder.encodings import Encoding, split_at_template
from wordstill.distil.mentions.strategy import load_strategies
from wordstill.distil.options import GRID_FIELDS, SELECTION_FIELDS, VOCABULARY_FIELDS, Recipe, option_of
from wordstill.distil.outputs import Role
from wordstill.distil.planning.plan import encodings_of, model_for
from wordstill.distil.planning.recipe_file import ENCODE, RUN_FIELDS, Chain, Step
from wordstill.distil.steps.settings import Settings, resolve_settings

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
    own_name = chain.steps[-1].name or chain.name
    stem = name if name is not None else own_name or _default_name(connection, chain, overrides)
    is_copy = own_name not in (None, stem)  # It must leave the inputs of the original alone.
    _check_overrides(chain, overrides)
    steps = [replace(step, settings=_with_words(connection, step.settings)) for step in chain.steps]
    chain = replace(chain, steps=steps, shared=_with_words(connection, chain.shared))
    is_read = {key for step in chain.steps for key in step.inputs}
    by_step: dict[str, list[Build]] = {}
    for step in chain.steps:
        if step.kind == ENCODE:
            builds = list(_encodings(connection, step, chain.shared, overrides))
        else:
            builds = _joined(step, _settings(step, chain.shared, overrides), by_step)
        inner = (not is_copy and step.name) or f"{stem}.{step.key}"[-LONGEST_NAME:]
        base = stem if step is chain.steps[-1] else inner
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


def first_selection(chain: Chain, overrides: Settings) -> Recipe:
    """The settings of a chain's first step, which must be one encoding."""
    return Recipe(**_merged(chain.shared, chain.steps[0].settings, overrides))


def _default_name(connection: Connection, chain: Chain, overrides: Settings) -> str:
    given = [overrides, *(step.settings for step in chain.steps), chain.shared]
    if all(step.inputs for step in chain.steps):
        return chain.title
    corpus = find_corpus(connection, next((part["corpus"] for part in given if "corpus" in part), None))
    return f"{corpus.name}-{chain.title}"[-LONGEST_NAME // 2 - 10 :]


def _settings(step: Step, shared: Settings, overrides: Settings) -> Settings:
    return _merged(_only(shared, _takes(step)), step.settings, _only(overrides, _takes(step)))


def _takes(step: Step) -> set[str]:
    """Which options of `distil run` the step has."""
    if step.kind == ENCODE:
        given = _listed(step.settings.get("encoding", ""))
        is_prompt = all(name.startswith(("prompt:", "sentence:")) for name in given)
        return set(RUN_FIELDS) - ({"encoding", *SELECTION_FIELDS} if is_prompt else set())
    seed = {"seed"} & resolve_settings(step.kind, step.method, {}).keys()
    return seed | set(VOCABULARY_FIELDS if step.kind == "baseline" else ())


def _check_overrides(chain: Chain, overrides: Settings) -> None:
    for unused in sorted(overrides.keys() - {key for step in chain.steps for key in _takes(step)}):
        raise InputError(f"No step of the recipe {chain.title} takes {option_of(unused)}. Leave it out.")


def _with_words(connection: Connection, settings: Settings) -> Settings:
    if "words_of" not in settings:
        return settings
    words = [*settings.get("words", ()), *words_in(connection, settings["words_of"])]
    return _without(settings, ["words_of"]) | {"words": words}


def _merged(*layers: Settings) -> Settings:
    """Later layers win. Included words and parameters add up."""
    merged: Settings = {}
    for layer in layers:
        for given, outdone in (("words", "top"), ("top", "words")):
            if given in layer:
                merged.pop(outdone, None)
        if layer.get("strategy", merged.get("strategy")) != merged.get("strategy", layer.get("strategy")):
            merged.pop("varied", None)  # It would change what the other strategy was asked to choose.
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
            if "params" in chosen and ("strategy" in cell or "strategy" in overrides):
                insisted = set() if "strategy" in cell else set(overrides.get("params", ()))
                chosen["params"] = _only(chosen["params"], _parameters_of(chosen["strategy"]) | insisted)
            for label, encoding in _labelled(encodings).items():
                yield Build(
                    step, chosen, cell | ({"encoding": label} if len(encodings) > 1 else {}), [], encoding
                )


def _parameters_of(strategy: str) -> set[str]:
    parts = load_strategies(strategy)
    parts += load_strategies("pool") if any("token_pool" in part.preparations for part in parts) else []
    return {name for part in parts for name in part.parameters}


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
    prompts = [encoding for encoding in distinct if split_at_template(encoding.name)[1]]
    return {f"prompt{prompts.index(e) + 1}" if e in prompts else e.label: e for e in distinct}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _only(settings: Settings, keys: set[str]) -> Settings:
    return {key: value for key, value in settings.items() if key in keys}


def _without(settings: Settings, keys: Collection[str]) -> Settings:
    return {key: value for key, value in settings.items() if key not in keys}
