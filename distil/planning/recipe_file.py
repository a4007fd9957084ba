"""Find and read recipe files: TOML that lists one or more steps."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wordstill.db.connection import Row
from wordstill.db.errors import InputError
from wordstill.db.lineage import ENCODE, NamedRecipe
from wordstill.db.settings import Setting, Values, settings_of
from wordstill.distil.options import Recipe
from wordstill.distil.steps.registry import KINDS, METHODS
from wordstill.ingest.files.decoding import read_short_text
from wordstill.ingest.files.word_lists import read_words
from wordstill.ingest.terms.spelling import did_you_mean, near_spellings

BUILT_IN = Path(__file__).parent.parent / "recipes"
LONGEST_RECIPE = 50_000_000  # A printed one lists its words.
DEFAULT = "default"
# Raise one when that recipe changes. The spaces of an earlier edition then keep their own steps.
EDITIONS = {DEFAULT: 5, "fast": 4}
GRID_KEYS = ("model", "strategy", "n", "pooling", "encoding")  # A file may list several values for each.

_RUN_KEYS = settings_of(Recipe) | {
    "words_of": Setting("", type=str),
    "include_words": settings_of(Recipe)["words"],
}


@dataclass(frozen=True)
class WrittenStep:
    """A step as the user wrote it, before defaults, shared settings and grids are applied."""

    key: str  # Its name within the file.
    kind: str
    inputs: list[str]  # Keys of earlier steps, or else names of spaces.
    method: str | None
    settings: Values
    name: str | None = None  # Of its space.


@dataclass(frozen=True)
class RecipeFile:
    """A recipe as a list of steps, of which the last is the result."""

    title: str
    steps: list[WrittenStep]
    shared: Values  # Settings for every step that has them.
    name: str | None = None
    named: NamedRecipe | None = None  # If it is one that comes with Wordstill.
    model_revisions: Mapping[str, str] = field(default_factory=dict)  # If it was read from a space.

    @property
    def result_name(self) -> str | None:
        """The name that it gives its last space, if it gives one."""
        return self.steps[-1].name or self.name


def named_recipes() -> dict[str, Path]:
    """Return the files of the recipes that come with Wordstill, by name."""
    return {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"), key=lambda path: path.stem)}


def list_recipes(name: str | None = None) -> list[Row]:
    """List the named recipes, or just one, each with its summary and its TOML."""
    named = named_recipes()
    if name is not None and name not in named:
        raise InputError(f"There is no recipe {name!r}. Choose from: {', '.join(named)}.")
    texts = {key: path.read_text(encoding="utf-8") for key, path in named.items() if name in (None, key)}
    return [
        {"recipe": name, "summary": text.partition("\n")[0].removeprefix("# "), "toml": text}
        for name, text in texts.items()
    ]


def read_recipe(given: str | os.PathLike[str]) -> RecipeFile:
    """Read a named recipe, or a file. Paths in a file count from its folder."""
    named, path = named_recipes(), Path(given).expanduser()
    if isinstance(given, str) and given.lower() in named:
        path = named[given.lower()]
    elif path.suffix.lower() != ".toml" and not path.exists():
        raise InputError(
            f"There is no recipe {str(given)!r}. Give a .toml file, or one of: {', '.join(named)}."
        )
    text = read_short_text(path, LONGEST_RECIPE, "List its words in a file of their own.")
    try:
        recipe = parse_recipe(tomllib.loads(text), path.stem, path.parent)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. `distil recipes ferret` prints an example."
        ) from None
    except InputError as error:
        raise InputError(f"In {path}: {error}") from None
    name = path.stem.removesuffix("-multilingual").removesuffix("-western")
    edition = NamedRecipe(name, EDITIONS.get(name, 1))
    return replace(recipe, named=edition) if path.parent == BUILT_IN else recipe


def parse_recipe(table: Mapping[str, Any], title: str, folder: Path) -> RecipeFile:
    """Check the table that a recipe file holds, and return its steps."""
    if not table:
        raise InputError("there is no setting and no step. `distil recipes ferret` prints an example.")
    top = _plain_keys(table)
    tables, name = top.pop("steps", None), _pop_name(top)
    if tables is None:
        return RecipeFile(title, [_parse_step("space", top, folder)], {}, name)
    if not (isinstance(tables, dict) and tables and all(isinstance(step, dict) for step in tables.values())):
        raise InputError("each step is a table under a name of your choice, such as [steps.tokens].")
    steps: list[WrittenStep] = []
    for key, step in tables.items():
        try:
            steps.append(_parse_step(key, _plain_keys(step), folder))
        except InputError as error:
            raise InputError(f"step {key}: {error}") from None
        if later := set(steps[-1].inputs) & set(list(tables)[len(steps) - 1 :]):
            raise InputError(
                f"step {key} reads {min(later)}, which does not come before it. Reorder the steps."
            )
    return RecipeFile(title, steps, _run_options(top, folder), name)


def _parse_step(key: str, table: Values, folder: Path) -> WrittenStep:
    if not re.fullmatch(r"[\w+-]{1,40}", key):
        raise InputError("a step's name is up to 40 letters, digits and hyphens.")
    name, kinds = _pop_name(table), [kind for kind in KINDS if kind in table]
    if len(kinds) > 1:
        raise InputError(f"it has both `{kinds[0]}` and `{kinds[1]}`. Make them two steps.")
    if not kinds:
        return WrittenStep(key, ENCODE, [], None, _run_options(table, folder), name)
    kind, value = kinds[0], table.pop(kinds[0])
    inputs = value if isinstance(value, list) else [value]
    if not all(isinstance(one, str) for one in inputs) or (kind == "baseline" and len(inputs) != 1):
        what = "a method" if kind == "baseline" else "steps or spaces"
        raise InputError(f"`{kind}` must name {what}, not {value!r}.")
    table |= _run_options({key: table.pop(key) for key in list(table) if key in _RUN_KEYS}, folder)
    if kind == "refine" and "words_of" in table:
        inputs = [*inputs, table.pop("words_of")]
    if kind == "baseline":
        return WrittenStep(key, kind, [], inputs[0], table, name)
    return WrittenStep(key, kind, inputs, table.pop("method", None), table, name)


def _run_options(table: Values, folder: Path) -> Values:
    """Check options of `distil run`, and find the files that they name."""
    checked = {}
    for key, value in table.items():
        if key not in _RUN_KEYS:
            raise InputError(_unknown(key))
        if key in ("words", "include_words") and isinstance(value, str):
            value = read_words(folder / Path(value).expanduser())
        is_axis = key in GRID_KEYS and isinstance(value, list) and value
        items = [_RUN_KEYS[key].checked(item, f"`{key}`") for item in (value if is_axis else [value])]
        located = [_located(key, item, folder) for item in items]
        checked[key] = located if is_axis else located[0]
    if "include_words" in checked:
        checked["include"] = [*checked.get("include", ()), *checked.pop("include_words")]
    return checked


def _unknown(key: str) -> str:
    if key == "method" or any(key in settings_of(step) for step in METHODS):
        return f'`{key}` belongs in a step that has one of {", ".join(KINDS)}, as in refine = "tokens".'
    near = near_spellings(key, [*_RUN_KEYS, *KINDS, "steps", "name"])
    return (
        f"there is no setting {key!r}.{did_you_mean(near) if near else ' Use the options of `distil run`.'}"
    )


def _located(key: str, value: Any, folder: Path) -> Any:
    """Make any path in a value count from the recipe's folder."""
    if key == "forms" or (key == "model" and value.startswith(".")):
        return str((folder / Path(value).expanduser()).resolve())
    if key == "strategy" and ".sql" in value.lower():
        parts = [value] if (folder / value).is_file() else [part.strip() for part in value.split("+")]
        return "+".join(
            str(folder / Path(p).expanduser()) if p.lower().endswith(".sql") else p for p in parts
        )
    return value


def _pop_name(table: Values) -> str | None:
    if not isinstance(name := table.pop("name", None), str | None):
        raise InputError(f"`name` must be text in quotes, not {name!r:.60}.")
    return name


def _plain_keys(table: Mapping[str, Any]) -> Values:
    """Accept a key that is spelt as its option is, such as pmi-floor."""
    plain = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(plain) < len(table):
        raise InputError("a setting is given twice, in two spellings. Remove one.")
    return plain
