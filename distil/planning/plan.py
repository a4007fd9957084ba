"""Plan a command: name each space that it builds, check its step, and work out the recipe to store."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice

from wordstill.db.console.messages import log
from wordstill.db.corpora import LONGEST_NAME, check_name, find_corpus
from wordstill.db.errors import InputError
from wordstill.db.lineage import ENCODE, Input, NamedRecipe, StoredRecipe
from wordstill.db.settings import Values, flag_of
from wordstill.db.spaces import all_spaces, find_space, space_or_none, words_in
from wordstill.distil.encoder.coverage import WESTERN
from wordstill.distil.encoder.encodings import split_at_template
from wordstill.distil.mentions.selection import Selector
from wordstill.distil.options import Recipe
from wordstill.distil.planning.grids import Cell, encoding_cells, joined_cells, options_taken
from wordstill.distil.planning.printing import recipe_of
from wordstill.distil.planning.recipe_file import DEFAULT, RecipeFile, WrittenStep, named_recipes, read_recipe
from wordstill.distil.steps.encode import Encode
from wordstill.distil.steps.registry import make_step
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Step

MOST_SPACES = 1000

# The options of `distil run`, one step, or a recipe file: read already, or given by its name or path.
Source = Recipe | WrittenStep | RecipeFile | str | os.PathLike[str]


class Search(Enum):
    """What a space is given so that it can be searched."""

    THESAURUS = auto()  # And an index.
    INDEX = auto()
    NOTHING = auto()
    AS_BEFORE = auto()  # Whatever the space that it replaces had. A new one gets nothing.


@dataclass(frozen=True)
class Node:
    """One space to build."""

    name: str
    step: Step
    recipe: StoredRecipe
    search: Search
    built_by: NamedRecipe | None = None

    @property
    def inputs(self) -> list[str]:
        """The names of the spaces that it reads."""
        return [name for name, _ in self.recipe.inputs]


def plan(run: Run, source: Source, overrides: Values | None = None, name: str | None = None) -> list[Node]:
    """Return the spaces to build, in order. The last is the result, and gets `name`.

    `overrides` are options of `distil run`, for each step of a file that takes them. Every step is checked
    here, so that a fault in the last stops the command before the first.
    """
    planner = _Planner(run)
    given = {key: value for key, value in (overrides or {}).items() if value is not None}
    if isinstance(source, Recipe):
        planner.add_options(replace(source, **given), name)
    elif isinstance(source, WrittenStep):
        planner.add_step(source, name)
    else:
        recipe = source if isinstance(source, RecipeFile) else load_recipe(run, source, given)
        planner.add_file(recipe, given, name)
    return list(planner.nodes.values())


def load_recipe(run: Run, source: str | os.PathLike[str], overrides: Values) -> RecipeFile:
    """Read a recipe file, or the version of a named recipe that suits the corpus's language."""
    recipe, named = read_recipe(source), named_recipes()
    if not (isinstance(source, str) and f"{source}-multilingual".lower() in named):
        return recipe
    language = find_corpus(run.connection, overrides.get("corpus")).language
    if language == "en":
        return recipe
    has_western = language in WESTERN and f"{source}-western".lower() in named
    twin = f"{source}-western" if has_western else f"{source}-multilingual"
    return replace(read_recipe(twin), title=recipe.title)


class _Planner:
    def __init__(self, run: Run) -> None:
        self.run, self.connection = run, run.connection
        self.nodes: dict[str, Node] = {}

    def add(self, name: str, step: Step, inputs: list[str], search: Search) -> None:
        if check_name(name) in self.nodes:
            raise InputError(
                f"The recipe would build two spaces named {name}. Rename a step, or drop a repeat."
            )
        if name in inputs:
            raise InputError(f"A step cannot replace its own input, {name}. Give another --name.")
        found = [
            Input(one, (self.nodes.get(one) or find_space(self.connection, one)).recipe) for one in inputs
        ]
        step.check(found)
        self.nodes[name] = Node(name, step, step.recipe(self.run, found), search)

    def add_step(self, written: WrittenStep, name: str | None) -> None:
        """Add the one step of `distil refine`, `combine`, `baseline` or `fuse`."""
        step = make_step(written.kind, written.method, self._with_words(written.settings))
        if name is None:
            inputs = written.inputs[:1] if written.kind == "refine" else written.inputs
            stem = "+".join(inputs) or find_corpus(self.connection, written.settings.get("corpus")).name
            name = f"{stem}-{step.method}"[-LONGEST_NAME:]
        self.add(name, step, written.inputs, Search.THESAURUS)

    def add_options(self, recipe: Recipe, name: str | None) -> None:
        """Add a plain `distil run`: the default recipe, or else the encodings that the options ask for."""
        selector = Selector(find_corpus(self.connection, recipe.corpus), recipe)
        if name is None:
            name = f"{selector.corpus.name}-{selector.name}"[-LONGEST_NAME + 12 :]
        if recipe.is_one_step or selector.check(self.connection):
            self._pin_models(name)
            self._add_encodings(Encode(**recipe.values()), name)
        else:
            self.add_file(load_recipe(self.run, DEFAULT, recipe.changes()), recipe.changes(), name)

    def add_file(self, recipe: RecipeFile, overrides: Values, name: str | None) -> None:
        """Add every step of a recipe file. A space that an earlier edition of it built keeps its own."""
        name = name if name is not None else recipe.result_name or self._default_name(recipe, overrides)
        if self._has_earlier_edition(name, recipe.named):
            log.info("An earlier release built %s. --replace gives it today's recipe.", name)
            recipe = replace(recipe_of(self.run.store, name), title=recipe.title)
            overrides = {"corpus": find_corpus(self.connection, overrides.get("corpus")).name} | overrides
        self._pin_models(name)
        self.run.revisions |= recipe.model_revisions
        self._add_steps(recipe, overrides, name)
        if name in self.nodes:
            self.nodes[name] = replace(self.nodes[name], built_by=recipe.named)

    def _has_earlier_edition(self, name: str, wanted: NamedRecipe | None) -> bool:
        space = None if self.run.replace else space_or_none(self.connection, name)
        if not (wanted and space and space.built_by):
            return False
        return space.built_by.name == wanted.name and space.built_by.edition < wanted.edition

    def _pin_models(self, stem: str) -> None:
        """Pin each model to the revision that built the space `stem`, or else its inputs or its grid."""
        if not self.run.replace:
            for space in all_spaces(self.connection):
                if space.name == stem or space.name.startswith((f"{stem}.", f"{stem}-")):
                    # By order of name, `stem` itself comes first.
                    self.run.revisions = space.recipe.model_revisions | self.run.revisions

    def _add_steps(self, recipe: RecipeFile, overrides: Values, name: str) -> None:
        if unused := overrides.keys() - {key for step in recipe.steps for key in options_taken(step)}:
            raise InputError(
                f"No step of the recipe {recipe.title} takes {flag_of(min(unused))}. Leave it out."
            )
        is_read = {key for step in recipe.steps for key in step.inputs}
        for step, space, cell in list(self._cells(recipe, overrides, name)):
            for one in cell.inputs:
                if one not in self.nodes and not space_or_none(self.connection, one):
                    raise InputError(
                        f"The step {step.key} reads {one!r}, which is neither a step nor a space. "
                        "Correct the name, or build or import that space first."
                    )
            search = Search.AS_BEFORE if cell.labels or step.key in is_read else Search.THESAURUS
            try:
                self.add(space, make_step(step.kind, step.method, cell.settings), cell.inputs, search)
            except InputError as error:
                if step.kind == ENCODE:
                    raise
                raise InputError(f"In the step {step.key}: {error}") from None

    def _cells(
        self, recipe: RecipeFile, overrides: Values, stem: str
    ) -> Iterator[tuple[WrittenStep, str, Cell]]:
        """Yield each space of a recipe file, with its step and its name."""
        # A copy must leave the inputs of the original alone.
        is_copy = recipe.result_name not in (None, stem)
        shared, room = self._with_words(recipe.shared), MOST_SPACES
        earlier: dict[str, dict[str, Cell]] = {}
        for written in recipe.steps:
            step = replace(written, settings=self._with_words(written.settings))
            if step.kind == ENCODE:
                cells = list(islice(encoding_cells(self.run, step, shared, overrides), room + 1))
            else:
                cells = list(islice(joined_cells(step, shared, overrides, earlier), room + 1))
            if not cells:
                raise InputError(
                    f"The grids that step {step.key} reads do not match. List the same values in each."
                )
            if (room := room - len(cells)) < 0:
                raise InputError(f"The recipe would build over {MOST_SPACES:,} spaces. List fewer values.")
            base = step.name if step.name and not is_copy else f"{stem}.{step.key}"[-LONGEST_NAME:]
            names = [
                "-".join([stem if written is recipe.steps[-1] else base, *cell.labels.values()])
                for cell in cells
            ]
            earlier[step.key] = dict(zip(names, cells, strict=True))
            yield from ((step, space, cell) for space, cell in zip(names, cells, strict=True))

    def _add_encodings(self, step: Encode, stem: str) -> None:
        """Add a space for each encoding. With `all`, the layers get no thesaurus and `avg` takes the name."""
        encodings = step.encodings(self.run)
        if step.domain and not split_at_template(encodings[-1].name)[1]:
            raise InputError("--domain goes into a prompt, and this run has none. Leave it out.")
        is_all = "all" in split_at_template(step.encoding or "")[0].lower().replace(" ", "").split(",")
        for encoding in encodings:
            is_main = len(encodings) == 1 or (is_all and encoding.name == "avg")
            search = Search.INDEX if is_all and encoding.name.startswith("layer:") else Search.THESAURUS
            name = stem if is_main else f"{stem}-{encoding.label}"
            self.add(name, replace(step, encoding=encoding.name), [], search)

    def _default_name(self, recipe: RecipeFile, overrides: Values) -> str:
        if all(step.inputs for step in recipe.steps):
            return recipe.title
        given = [overrides, *(step.settings for step in recipe.steps), recipe.shared]
        corpus = find_corpus(
            self.connection, next((part["corpus"] for part in given if "corpus" in part), None)
        )
        return f"{corpus.name}-{recipe.title}"[-LONGEST_NAME // 2 - 10 :]

    def _with_words(self, settings: Values) -> Values:
        """Replace the setting `words_of` with the words of that space."""
        settings = dict(settings)
        if space := settings.pop("words_of", None):
            settings["words"] = [*(settings.get("words") or ()), *words_in(self.connection, space)]
        return settings
