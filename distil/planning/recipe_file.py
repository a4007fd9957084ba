"""Read a recipe of one or more steps from TOML."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from wordstill.db.connection import Connection, Row
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.distil.options import GRID_FIELDS, Recipe
from wordstill.distil.planning.printing import recipe_table
from wordstill.distil.steps.settings import METHODS, Settings
from wordstill.ingest.files.decoding import peek, read_text
from wordstill.ingest.files.word_lists import read_words
from wordstill.ingest.words.spelling import did_you_mean, near_spellings

BUILT_IN = Path(__file__).parent.parent / "recipes"
LONGEST_RECIPE = 50_000_000  # A printed one lists its words.
ENCODE = "encode"
DEFAULT = "default"

RUN_FIELDS = [field.name for field in fields(Recipe)]
_RUN_KEYS = [*RUN_FIELDS, "words_of"]
_TEXTS = ("corpus", "words_of", "forms", "strategy", "model", "encoding", "pooling")
_LISTS = ("words", "include")


@dataclass(frozen=True)
class Step:
    key: str
    kind: str  # encode, refine, combine, baseline or fuse
    inputs: list[str]  # Keys of earlier steps, or else names of spaces.
    method: str | None
    settings: Settings
    name: str | None = None


@dataclass(frozen=True)
class Chain:
    """The last step is the result. `shared` are settings for every step that has them."""

    title: str
    steps: list[Step]
    shared: Settings
    name: str | None = None


def named_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"), key=lambda path: path.stem)}


def list_recipes(name: str | None = None) -> list[Row]:
    """The named recipes, or just one, each with its summary and its TOML."""
    named = named_recipes()
    if name is not None and name not in named:
        raise InputError(f"There is no recipe {name!r}. Choose from: {', '.join(named)}.")
    texts = {key: path.read_text(encoding="utf-8") for key, path in named.items() if name in (None, key)}
    return [
        {"recipe": name, "summary": text.partition("\n")[0].removeprefix("# "), "toml": text}
        for name, text in texts.items()
    ]


def for_language(name: str, language: str) -> str:
    """A named recipe whose prompt is English has a twin for the other languages."""
    twin = f"{name.lower()}-multilingual"
    return twin if language != "en" and twin in named_recipes() else name


def find_recipe(given: str | os.PathLike[str]) -> Path:
    named, path = named_recipes(), Path(given).expanduser()
    if isinstance(given, str) and given.lower() in named:
        return named[given.lower()]
    if path.suffix.lower() != ".toml" and not path.exists():
        raise InputError(
            f"There is no recipe {str(given)!r}. Give a .toml file, or one of: {', '.join(named)}."
        )
    return path


def read_chain(given: str | os.PathLike[str]) -> Chain:
    """A named recipe, or a file. Paths in a file count from its folder."""
    path = find_recipe(given)
    text, _ = peek(read_text(path), LONGEST_RECIPE)
    try:
        if len(text) >= LONGEST_RECIPE:
            raise InputError(
                f"it has over {LONGEST_RECIPE:,} characters. List its words in a file of their own."
            )
        return parse_chain(tomllib.loads(text), path.stem, path.parent)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. `distil recipes ferret` prints an example."
        ) from None
    except InputError as error:
        raise InputError(f"In {path}: {error}") from None


def recipe_of(store: Store, space: str | None = None) -> Chain:
    """The chain that rebuilds a space."""
    return chain_of_space(store.connection, find_space(store.connection, space), {})


def chain_of_space(connection: Connection, space: Space, planned: Mapping[str, Settings]) -> Chain:
    if not (table := recipe_table(connection, space, planned)):
        raise InputError(f"The vectors of {space.name} came from outside, so no recipe rebuilds them.")
    return parse_chain(table, space.name, Path())


def parse_chain(table: Mapping[str, Any], title: str, folder: Path) -> Chain:
    if not table:
        raise InputError("there is no setting and no step. `distil recipes ferret` prints an example.")
    top = _plain_keys(table)
    tables, name = top.pop("steps", None), _name_in(top)
    if tables is None:
        step = _parse_step("space", top, folder)
        return Chain(title, [step], {}, name)
    if (
        not isinstance(tables, dict)
        or not tables
        or not all(isinstance(step, dict) for step in tables.values())
    ):
        raise InputError("each step is a table under a name of your choice, such as [steps.tokens].")
    steps: list[Step] = []
    for key, step in tables.items():
        try:
            steps.append(_parse_step(key, _plain_keys(step), folder))
        except InputError as error:
            raise InputError(f"step {key}: {error}") from None
        if later := set(steps[-1].inputs) & set(list(tables)[len(steps) - 1 :]):
            raise InputError(
                f"step {key} reads {min(later)}, which does not come before it. Reorder the steps."
            )
    return Chain(title, steps, check_run_settings(top, folder), name)


def _parse_step(key: str, table: Settings, folder: Path) -> Step:
    if not re.fullmatch(r"[\w+-]{1,40}", key):
        raise InputError("a step's name is up to 40 letters, digits and hyphens.")
    name, kinds = _name_in(table), [kind for kind in METHODS if kind in table]
    if len(kinds) > 1:
        raise InputError(f"it has both `{kinds[0]}` and `{kinds[1]}`. Make them two steps.")
    if not kinds:
        return Step(key, ENCODE, [], None, check_run_settings(table, folder), name)
    kind, subject = kinds[0], table.pop(kinds[0])
    inputs = [subject] if isinstance(subject, str) else subject
    if not _is_list_of(inputs, str) or (kind == "baseline" and len(inputs) != 1):
        what = "a method" if kind == "baseline" else "steps or spaces"
        raise InputError(f"`{kind}` must name {what}, not {subject!r}.")
    of_run = check_run_settings({field: table.pop(field) for field in _RUN_KEYS if field in table}, folder)
    if kind == "refine" and "words_of" in of_run:
        inputs = [*inputs, of_run.pop("words_of")]
    if kind == "baseline":
        return Step(key, kind, [], inputs[0], table | of_run, name)
    return Step(key, kind, inputs, table.pop("method", None), table | of_run, name)


def check_run_settings(table: Settings, folder: Path) -> Settings:
    """The options of `distil run`, with their types checked and their files found."""
    checked = {}
    for key, value in table.items():
        if key not in _RUN_KEYS:
            raise InputError(_unknown(key))
        if key == "words" and isinstance(value, str):
            value = read_words(folder / Path(value).expanduser())
        is_axis = key in GRID_FIELDS and isinstance(value, list) and value
        values = [_located(key, _typed(key, item), folder) for item in (value if is_axis else [value])]
        checked[key] = values if is_axis else values[0]
    return checked


def _unknown(key: str) -> str:
    if key == "method" or any(key in known for methods in METHODS.values() for known in methods.values()):
        return f'`{key}` belongs in a step that has one of {", ".join(METHODS)}, as in refine = "tokens".'
    near = near_spellings(key, [*_RUN_KEYS, *METHODS, "steps", "name"])
    return (
        f"there is no setting {key!r}.{did_you_mean(near) if near else ' Use the options of `distil run`.'}"
    )


def _typed(key: str, value: Any) -> Any:
    if key in _LISTS:
        fits, kind = _is_list_of(value, str), "a list of words"
    elif key == "params":
        fits = isinstance(value, dict) and _is_list_of(list(value.values()), str, int, float)
        kind = "a table such as { pool = 500 }"
    elif key in _TEXTS:
        fits, kind = isinstance(value, str) and "\0" not in value, "text in quotes"
    elif key == "varied" or isinstance(getattr(Recipe, key), bool):
        fits, kind = isinstance(value, bool), "true or false"
    else:
        fits, kind = type(value) is int, "a whole number"
    if not fits:
        raise InputError(f"`{key}` must be {kind}, not {value!r:.60}.")
    return value


def _located(key: str, value: Any, folder: Path) -> Any:
    if key == "forms" or (key == "model" and value.startswith(".")):
        return str((folder / Path(value).expanduser()).resolve())
    if key == "strategy" and ".sql" in value.lower():
        parts = [value] if (folder / value).is_file() else [part.strip() for part in value.split("+")]
        return "+".join(
            str(folder / Path(p).expanduser()) if p.lower().endswith(".sql") else p for p in parts
        )
    return value


def _is_list_of(value: Any, *kinds: type) -> bool:
    return isinstance(value, list) and all(type(item) in kinds for item in value)


def _name_in(table: Settings) -> str | None:
    if not isinstance(name := table.pop("name", None), str | None):
        raise InputError(f"`name` must be text in quotes, not {name!r:.60}.")
    return name


def _plain_keys(table: Mapping[str, Any]) -> Settings:
    """A setting may be spelt as its option is: pmi-floor."""
    plain = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(plain) < len(table):
        raise InputError("a setting is given twice, in two spellings. Remove one.")
    return plain
