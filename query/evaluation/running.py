"""Run an evaluation task on one or more spaces."""

import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType

from psycopg import errors
from psycopg.types.json import Jsonb

from wordstill.db.bulk import copy_rows
from wordstill.db.connection import Connection, Row, scalar, without_timeouts
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.db.lineage import StoredRecipe
from wordstill.db.settings import settings_of
from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.query.evaluation.contenders import contenders
from wordstill.query.evaluation.datasets import find_datasets
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.tasks import LISTS, TASKS

_NEW = "INSERT INTO wordstill.evaluation (task, space, settings, recipe) VALUES (%s, %s, %s, %s) RETURNING id"
_STORED = ("dataset", "group", "metric", "value", "low", "high", "items", "coverage", "p", "note")


def evaluate(
    store: Store,
    task: str,
    spaces: str | Sequence[str] = (),
    *,
    data: str | os.PathLike[str] | None = None,
    datasets: str | Sequence[str] = (),
    half: str | None = None,
    queries: Sequence[str] | None = None,
    entries: bool = False,
    seed: int = 0,
    grid: bool = True,
    leak: bool = True,
    mix: str | Sequence[str] = (),
    topic_weights: bool = False,
    limit: int | None = None,
    save: bool = True,
) -> list[Row]:
    """Score spaces on a task, using only the words that they share, and compare each with the first.

    With no `spaces`, the default space is scored. The result has a row for each dataset, group of items,
    space and metric. Values are multiplied by 100.
    """
    given: Row = locals() | {"queries": None if queries is None else _names(queries), "mix": _names(mix)}
    (task, module), connection = _load_task(task), store.connection
    settings = Settings(**{name: given[name] for name in settings_of(Settings)})
    used = settings.for_task(task)
    found = [find_space(connection, name) for name in _names(spaces)]
    if not found and not settings.mix:
        found = [find_space(connection)]
    recipes = {contender.name: contender.recipe for contender in contenders(connection, found, settings)}
    with without_timeouts(connection):
        sets = find_datasets(task, data, _names(datasets))
        rows = [{"task": task, **row} for row in module.score(store, found, sets, settings)]
    if all(row["value"] is None for row in rows):
        raise InputError(
            f"Too few words of {', '.join(one.name for one in sets)} are in {' and '.join(recipes)}. "
            "Add --list-words to this command to print them, and build a space with `distil run --words`."
        )
    if save:
        used |= {"spaces": list(recipes), "data": {one.name: str(one.path.resolve()) for one in sets}}
        _save(connection, task, used, recipes, rows)
    return rows


def benchmark_words(
    task: str, *, data: str | os.PathLike[str] | None = None, datasets: str | Sequence[str] = ()
) -> list[str]:
    """Return the words that a space needs to cover the task, in alphabetical order."""
    task, module = _load_task(task)
    sets = find_datasets(task, data, _names(datasets))
    return sorted({word for one in sets for word in module.words(one) if word})


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))


def _load_task(given: str) -> tuple[str, ModuleType]:
    """Return a task's name and its module, which is imported on demand because only some tasks need torch."""
    if (task := given.lower().replace("categoriz", "categoris")) not in TASKS:
        raise InputError(f"There is no task {given!r}. Choose from: {', '.join(TASKS)}.")
    return task, import_module(f"{__package__}.{task}")


def _save(
    connection: Connection, task: str, settings: Row, recipes: Mapping[str, StoredRecipe], rows: Sequence[Row]
) -> None:
    """Store each space's rows of one evaluation with its recipe, unless the role may only read."""
    try:
        with connection.transaction():
            for space, recipe in recipes.items():
                if not (own := [row for row in rows if row["space"] == space and row["group"] not in LISTS]):
                    continue
                saved = scalar(connection, _NEW, [task, space, Jsonb(settings), Jsonb(recipe.to_json())])
                scores = ([saved, *(row[name] for name in _STORED)] for row in own)
                copy_rows(connection, "wordstill.evaluation_score", ["evaluation_id", *_STORED], scores)
    except (errors.InsufficientPrivilege, errors.ReadOnlySqlTransaction):
        log.info("This role cannot write to the store, so the results are not saved.")
