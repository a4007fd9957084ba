"""Turn a space's stored recipe back into the recipe file that rebuilds it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

import tomli_w

from wordstill.db.console.output import printable
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError
from wordstill.db.lineage import ENCODE, IMPORT, SEARCH_INDEX, StoredRecipe
from wordstill.db.settings import Values, settings_of
from wordstill.db.spaces import Space, find_space, space_or_none
from wordstill.db.store import Store
from wordstill.distil.options import WordOptions, word_options_of
from wordstill.distil.planning.recipe_file import RecipeFile, parse_recipe
from wordstill.distil.steps.registry import find_method
from wordstill.distil.vocabulary.words import default_size


def recipe_of(store: Store, space: str | None = None) -> RecipeFile:
    """Return the recipe that rebuilds a space, for `run_recipe`."""
    found = find_space(store.connection, space)
    # A vocabulary that has the default size goes on following its corpus.
    is_sized_by_corpus = found.corpus and found.corpus_words
    usual_top = (
        default_size(find_corpus(store.connection, found.corpus).words) if is_sized_by_corpus else None
    )
    return recipe_file_of(found, {}, usual_top)


def recipe_file_of(
    space: Space, planned: Mapping[str, StoredRecipe], usual_top: int | None = None
) -> RecipeFile:
    """Return a space's steps. `planned` recipes stand in for stored ones, and `usual_top` is left out."""
    if space.recipe.source == SEARCH_INDEX:
        raise InputError(f"{space.name} is a search index, and has no recipe. `distil index` updates it.")
    if space.recipe.kind == IMPORT:
        raise InputError(f"The vectors of {space.name} came from outside, so no recipe rebuilds them.")
    recipe = parse_recipe(_Writer(space, planned, usual_top).table(), space.name, Path())
    return replace(recipe, named=space.built_by, model_revisions=space.recipe.model_revisions)


def recipe_text(space: Space) -> str:
    """Return the TOML that rebuilds a space, under comments on the revisions that it was built from."""
    notes = dict.fromkeys(_notes(space.name, space.recipe))
    comments = "".join(f"# {printable(note)}".replace("\n", " ") + "\n" for note in notes)
    table = {} if space.recipe.kind == IMPORT else _Writer(space, {}, None).table()
    return comments + printable(tomli_w.dumps(table))  # `printable` writes escapes that TOML has too.


def choices_of(recipe: StoredRecipe) -> Values:
    """Return a step's settings that differ from their defaults, and always an encoding's strategy and n."""
    always = ("strategy", "n") if recipe.kind == ENCODE else ()
    return {
        name: recipe.settings[name]
        for name, setting in settings_of(find_method(recipe.kind, recipe.method)).items()
        if name in recipe.settings and (recipe.settings[name] != setting.default or name in always)
    }


class _Writer:
    """Writes the steps of one space's recipe, inputs first."""

    def __init__(self, result: Space, planned: Mapping[str, StoredRecipe], usual_top: int | None) -> None:
        self._result, self._planned, self._usual_top = result, planned, usual_top
        self._steps: dict[str, Values] = {}
        self._written: list[tuple[str, StoredRecipe, str]] = []

    def table(self) -> Values:
        name = self._result.name
        self._add(name, self._planned.get(name, self._result.recipe))
        if self._result.recipe.kind == ENCODE:
            return {"name": name} | self._steps.popitem()[1]
        # A choice of words on which all the steps that read a corpus agree is written once, at the top.
        readers = [
            (self._steps[key], word_options_of(find_method(recipe.kind, recipe.method)))
            for _, recipe, key in self._written
            if recipe.corpus
        ]
        shared = {}
        for key in settings_of(WordOptions):
            values = [step.get(key) if key in taken else None for step, taken in readers]
            if values and all(value is not None and value == values[0] for value in values):
                shared[key] = values[0]
                for step, _ in readers:
                    del step[key]
        return {"name": name} | shared | {"steps": self._steps}

    def _add(self, name: str, recipe: StoredRecipe) -> str:
        """Write the steps of a space, and return what later steps call it."""
        if recipe.kind == IMPORT:
            return name
        for earlier_name, earlier_recipe, key in self._written:
            if (earlier_name, earlier_recipe) == (name, recipe):
                return key
        inputs = [self._add(*one) for one in recipe.inputs]
        space = space_or_none(self._result.connection, name)
        is_current = self._planned.get(name, space.recipe if space else None) in (None, recipe)
        is_result = is_current and name == self._result.name
        key = self._free_key("result" if is_result else name.removeprefix(f"{self._result.name}."))
        # A space made by a command of its own keeps its name, unless another has taken that since.
        keeps_name = is_current and not is_result and name != f"{self._result.name}.{key}"
        step: Values = {"name": name} if keeps_name else {}
        if inputs:
            step |= {recipe.kind: inputs if len(inputs) > 1 else inputs[0], "method": recipe.method}
        elif recipe.method:
            step[recipe.kind] = recipe.method
        self._steps[key] = step | {
            key: value
            for key, value in choices_of(recipe).items()
            if (key, value) != ("top", self._usual_top)
        }
        self._written.append((name, recipe, key))
        return key

    def _free_key(self, wanted: str) -> str:
        """Return a key that no other step has, and that is not the name of an imported space."""
        stem = re.sub(r"[^\w+-]", "-", wanted)[-35:]
        imported = {
            name for step in self._result.recipe.steps() for name, one in step.inputs if one.kind == IMPORT
        }
        keys = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return next(key for key in keys if key not in self._steps and key not in imported)


def _notes(name: str, recipe: StoredRecipe) -> Iterator[str]:
    if recipe.source == SEARCH_INDEX:
        yield f"The vectors of {name} were made by `distil index`, with {recipe.settings['model']}."
    elif recipe.kind == IMPORT:
        origin = f"imported from {recipe.path}" if recipe.path else "added ready-made"
        yield f"The vectors of {name} were {origin}."
    if recipe.corpus_revision:
        yield f"Built from revision {recipe.corpus_revision} of the corpus {recipe.settings['corpus']}."
    if recipe.model_revision:
        yield f"Built with revision {recipe.model_revision} of {recipe.settings['model']}."
    if recipe.topic_model:
        yield "Topics: " + ", ".join(f"{key}={value}" for key, value in recipe.topic_model.items()) + "."
    for one in recipe.inputs:
        yield from _notes(*one)
