"""Write a space's stored recipe as the TOML that rebuilds it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from itertools import count

import tomli_w

from wordstill.db.connection import Connection
from wordstill.db.console.output import printable
from wordstill.db.spaces import Space, all_spaces
from wordstill.distil.options import VOCABULARY_FIELDS, Recipe
from wordstill.distil.steps.settings import METHODS, Settings


def recipe_table(connection: Connection, space: Space, planned: Mapping[str, Settings]) -> Settings:
    """Empty for vectors that came from outside. `planned` recipes stand in for those of their spaces."""
    if _is_imported(space.recipe):
        return {}
    current = {other.name: other.recipe for other in all_spaces(connection)} | dict(planned)
    writer = _Writer(space.name, current)
    writer.add(space.name, current[space.name])
    steps = writer.steps
    if len(steps) == 1 and "step" not in space.recipe:
        return {"name": space.name} | steps.popitem()[1]
    readers = [step for step in steps.values() if not step.keys() & (METHODS.keys() - {"baseline"})]
    shared = {
        key: readers[0][key]
        for key in VOCABULARY_FIELDS
        if readers and all(key in step and step[key] == readers[0][key] for step in readers)
    }
    for step in readers:
        for key in shared:
            del step[key]
    return {"name": space.name} | shared | {"steps": steps}


def recipe_text(connection: Connection, space: Space) -> str:
    notes = dict.fromkeys(_notes(space.name, space.recipe))
    comments = "".join(f"# {printable(note)}".replace("\n", " ") + "\n" for note in notes)
    # `printable` writes the escapes that TOML has too.
    return comments + printable(tomli_w.dumps(recipe_table(connection, space, {})))


class _Writer:
    def __init__(self, result: str, current: dict[str, Settings]) -> None:
        self.steps: dict[str, Settings] = {}
        self._result, self._current = result, current
        self._written: list[tuple[str, Settings, str]] = []

    def add(self, name: str, recipe: Settings) -> str:
        """Write a space's steps, and return what later steps call it."""
        if _is_imported(recipe):
            return name
        for earlier_name, earlier_recipe, key in self._written:
            if (earlier_name, earlier_recipe) == (name, recipe):
                return key
        inputs = [self.add(parent["space"], parent["recipe"]) for parent in recipe.get("from", [])]
        is_result = name == self._result and self._current[name] == recipe
        key = self._free_key("result" if is_result else name.removeprefix(f"{self._result}."))
        # A space made by a command of its own keeps its name, unless another has taken that since.
        keeps_name = (
            not is_result and name != f"{self._result}.{key}" and self._current.get(name, recipe) == recipe
        )
        self.steps[key] = ({"name": name} if keeps_name else {}) | choices_of(recipe, inputs)
        self._written.append((name, recipe, key))
        return key

    def _free_key(self, wanted: str) -> str:
        stem = re.sub(r"[^\w+-]", "-", wanted)[-35:]
        taken = self.steps.keys() | {name for name, recipe in self._current.items() if _is_imported(recipe)}
        return next(
            key for number in count(1) if (key := stem if number == 1 else f"{stem}-{number}") not in taken
        )


def choices_of(recipe: Settings, inputs: list[str]) -> Settings:
    """The choices that matter most, and those that differ from their default."""
    kind = recipe.get("step")
    defaults = {field.name: field.default for field in fields(Recipe)}
    if kind is None:
        table, always = {}, {"strategy", "n"}
    else:
        own = METHODS[kind][recipe["method"]]
        defaults, always = (
            {key: defaults[key] for key in VOCABULARY_FIELDS if kind == "baseline"} | own,
            set(),
        )
        subject = recipe["method"] if kind == "baseline" else inputs if len(inputs) > 1 else inputs[0]
        table = {kind: subject} | ({} if kind == "baseline" else {"method": recipe["method"]})
    return table | {
        key: recipe[key]
        for key, default in defaults.items()
        if key in recipe and (recipe[key] != default or key in always)
    }


def _notes(name: str, recipe: Settings) -> Iterator[str]:
    """What a rebuild depends on, but cannot choose."""
    if _is_imported(recipe):
        origin = f"imported from {recipe['path']}" if "path" in recipe else "added ready-made"
        yield f"The vectors of {name} were {origin}."
    if "corpus_revision" in recipe:
        yield f"Built from revision {recipe['corpus_revision']} of the corpus {recipe['corpus']}."
    if "model_revision" in recipe:
        yield f"Built with revision {recipe['model_revision']} of {recipe['model']}."
    if "topic_model" in recipe:
        yield "Topics: " + ", ".join(f"{key}={value}" for key, value in recipe["topic_model"].items()) + "."
    for parent in recipe.get("from", []):
        yield from _notes(parent["space"], parent["recipe"])


def _is_imported(recipe: Settings) -> bool:
    return "source" in recipe
