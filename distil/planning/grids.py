"""Merge a step's own settings with shared ones and overrides, and spread lists of values into a grid."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from wordstill.db.lineage import ENCODE
from wordstill.db.settings import Values, settings_of
from wordstill.distil.encoder.encodings import PROMPTS, Encoding, split_at_template
from wordstill.distil.mentions.strategy import load_strategies, with_candidates
from wordstill.distil.options import MentionOptions, Recipe, word_options_of
from wordstill.distil.planning.recipe_file import GRID_KEYS, WrittenStep
from wordstill.distil.steps.encode import Encode
from wordstill.distil.steps.registry import find_method
from wordstill.distil.steps.run import Run


@dataclass(frozen=True)
class Cell:
    """One space of a step. A step that is no grid has one cell, with no labels."""

    settings: Values
    labels: dict[str, str] = field(default_factory=dict)  # By axis, such as {"n": "n5"}.
    inputs: list[str] = field(default_factory=list)


def options_taken(step: WrittenStep) -> set[str]:
    """Return the options of `distil run` that apply to a step."""
    if step.kind == ENCODE:
        is_prompt = all(name.startswith(PROMPTS) for name in _listed(step.settings.get("encoding", "")))
        return set(settings_of(Recipe)) - ({"encoding", *settings_of(MentionOptions)} if is_prompt else set())
    method = find_method(step.kind, step.method)
    return ({"seed"} & settings_of(method).keys()) | word_options_of(method)


def merged(*layers: Values) -> Values:
    """Merge layers of settings. Later ones win, except that included words and parameters add up."""
    result: Values = {}
    for layer in layers:
        if layer.keys() & {"words", "top"} and not result.keys() & {"words", "top"}:
            result.pop("multiword", None)  # The user has said which words there are.
        for given, outdone in (("words", "top"), ("words", "min_count"), ("top", "words")):
            if given in layer:
                result.pop(outdone, None)
        if "strategy" in layer and result.get("strategy", layer["strategy"]) != layer["strategy"]:
            result.pop("varied", None)  # It would change what the other strategy was asked to choose.
        summed = {"include": [*result["include"], *layer.get("include", ())]} if "include" in result else {}
        joined = {"params": {**result["params"], **layer.get("params", {})}} if "params" in result else {}
        result |= layer | summed | joined
    return result


def encoding_cells(run: Run, step: WrittenStep, shared: Values, overrides: Values) -> Iterator[Cell]:
    """Yield a cell for each combination of the step's models, strategies, sizes, poolings and encodings."""
    whole = merged(shared, step.settings, overrides)
    for model_label, model in _axis(whole, "model"):
        base = {"corpus": whole.get("corpus"), "model": model}
        given = merged(shared, step.settings).get("encoding")
        encodings = _encodings(run, base, given)
        reads_sentences = any(encoding.template is None for encoding in encodings.values())
        if reads_sentences and "encoding" in overrides:
            encodings = _encodings(run, base, given := overrides["encoding"])
        is_grid = max(len(encodings), len(_listed(given))) > 1  # Two names may be one encoding.
        # A step of prompts has no selection to change, and so no grid of selections either.
        ignored = () if reads_sentences else settings_of(MentionOptions)
        settings = merged(_without(shared, ignored), step.settings, _without(overrides, ignored)) | base
        axes = [key for key in GRID_KEYS if key in settings and key not in ("model", "encoding")]
        for choices in product(*(_axis(settings, key) for key in axes)):
            labels = model_label | {key: label for part, _ in choices for key, label in part.items()}
            chosen = settings | {key: value for key, (_, value) in zip(axes, choices, strict=True)}
            if "params" in chosen and ("strategy" in labels or "strategy" in overrides):
                insisted = set() if "strategy" in labels else set(overrides.get("params", ()))
                used = with_candidates(load_strategies(chosen["strategy"]))
                chosen["params"] = _only(chosen["params"], insisted.union(*(one.parameters for one in used)))
            for label, encoding in encodings.items():
                own_label = {"encoding": label} if is_grid else {}
                yield Cell(chosen | {"encoding": encoding.name}, labels | own_label)


def joined_cells(
    step: WrittenStep, shared: Values, overrides: Values, earlier: dict[str, dict[str, Cell]]
) -> Iterator[Cell]:
    """Yield the cells of a step that reads others. If those are grids, it pairs the cells whose labels agree.

    `earlier` has the cells of each earlier step, by the name of their space.
    """
    taken = options_taken(step)
    options = merged(*(_only(layer, taken) for layer in (shared, step.settings, overrides)))
    settings = options | _without(step.settings, taken)

    def extended(labels: dict[str, str], inputs: list[str]) -> Iterator[Cell]:
        if len(inputs) == len(step.inputs):
            yield Cell(settings, labels, inputs)
            return
        key = step.inputs[len(inputs)]
        for name, cell in earlier.get(key, {key: Cell({})}).items():
            if all(labels.get(axis, label) == label for axis, label in cell.labels.items()):
                yield from extended(labels | cell.labels, [*inputs, name])

    return extended({}, [])


def _encodings(run: Run, base: Values, given: str | list[str] | None) -> dict[str, Encoding]:
    """Parse a step's encodings, and return them by label. Prompts are told apart by number."""
    parsed = (Encode(**base, encoding=one).encodings(run) for one in _listed(given))
    distinct = list(dict.fromkeys(encoding for encodings in parsed for encoding in encodings))
    prompts = [encoding for encoding in distinct if split_at_template(encoding.name)[1]]
    return {f"prompt{prompts.index(one) + 1}" if one in prompts else one.label: one for one in distinct}


def _axis(settings: Values, key: str) -> list[tuple[dict[str, str], Any]]:
    """Return each value of a setting with its label. A single value needs none."""
    values = _listed(settings.get(key))
    return [({key: _label(key, value)} if len(values) > 1 else {}, value) for value in values]


def _label(key: str, value: Any) -> str:
    if key == "strategy":
        return "+".join(strategy.name for strategy in load_strategies(value))
    return f"n{value}" if key == "n" else Path(value).name


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _only(settings: Values, keys: Collection[str]) -> Values:
    return {key: value for key, value in settings.items() if key in keys}


def _without(settings: Values, keys: Collection[str]) -> Values:
    return {key: value for key, value in settings.items() if key not in keys}
