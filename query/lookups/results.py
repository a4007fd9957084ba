"""Read the evaluations that the store has kept."""

from pathlib import Path

from wordstill.db.connection import Row, column, rows, scalar
from wordstill.db.console.progress import some_of
from wordstill.db.errors import NotFound
from wordstill.db.lineage import ENCODE, StoredRecipe
from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count

# A task's main metric is the first of these that it has.
_MAIN_METRICS = ("f1", "ndcg@10", "map", "spearman", "hit@5", "mrr", "accuracy")
_OVERALL_GROUPS = ("all", "synonym")
_LATEST = """
    SELECT DISTINCT ON (space, task, dataset, "group", metric) * FROM wordstill.evaluations
    WHERE space = coalesce(%(space)s, space) AND task = coalesce(%(task)s, task) AND value IS NOT NULL
    ORDER BY space, task, dataset, "group", metric, evaluated_at DESC
"""


def evaluations(
    store: Store, space: str | None = None, *, task: str | None = None, n: int = 1000, offset: int = 0
) -> list[Row]:
    """Return the latest result for each space, dataset, group and metric.

    One that an earlier build of the space got is not `is_current`.
    """
    has_results = "SELECT true FROM wordstill.evaluation WHERE space = %s LIMIT 1"
    if space is not None and not scalar(store.connection, has_results, [space]):
        find_space(store.connection, space)  # Results outlast their space, but any other name is a mistake.
    return rows(
        store.connection,
        'SELECT space, task, dataset, "group", metric, value, low, high, items, coverage, evaluated_at, '
        "coalesce(recipe = (SELECT recipe FROM wordstill.spaces WHERE space = latest.space), "
        "false) AS is_current "
        f"FROM ({_LATEST}) AS latest ORDER BY 1, 2, 3, 4, 5 LIMIT %(n)s OFFSET %(offset)s",
        {"space": space, "task": task, "n": check_count("n", n), "offset": check_count("offset", offset, 0)},
    )


def headline_results(store: Store) -> dict[str, list[Row]]:
    """Return each current space's main result on each dataset. A mean over datasets stands for them all."""
    main: dict[tuple[str, str, str], Row] = {}
    overall = [
        row for row in evaluations(store, n=10**6) if row["is_current"] and row["group"] in _OVERALL_GROUPS
    ]
    for metric in reversed(_MAIN_METRICS):
        main |= {
            (row["space"], row["task"], row["dataset"]): row for row in overall if row["metric"] == metric
        }
    headlines: dict[str, list[Row]] = {}
    for (space, task, dataset), row in main.items():
        if dataset == "mean" or (space, task, "mean") not in main:
            headlines.setdefault(space, []).append(row)
    return headlines


def by_mentions(store: Store, task: str, metric: str | None) -> list[Row]:
    """Return the latest overall results of a task, each with its space's `n` and the name of its `series`."""
    found = rows(store.connection, _LATEST, {"space": None, "task": task})
    if not found:
        tasks = column(store.connection, "SELECT DISTINCT task FROM wordstill.evaluation")
        raise NotFound(
            f"The store has no results of {task!r}. It has: {some_of(tasks) or 'none'}. Run `query evaluate`."
        )
    metrics = sorted({row["metric"] for row in found})
    metric = metric or next((name for name in _MAIN_METRICS if name in metrics), metrics[0])
    if metric not in metrics:
        raise NotFound(f"{task} has no metric {metric!r}. Choose from: {', '.join(metrics)}.")
    results: list[Row] = [
        row | set_up
        for row in found
        if row["metric"] == metric and row["group"] in _OVERALL_GROUPS
        if (set_up := _set_up(StoredRecipe.from_json(row["recipe"])))
    ]
    if not results:
        raise NotFound(
            f"No space scored on {task} was built from mentions. Build some with several -n, and score them."
        )
    keys = dict.fromkeys(key for row in results for key in row["set_up"])
    varying = [key for key in keys if len({str(row["set_up"].get(key)) for row in results}) > 1]
    telling = varying or ["strategy"]
    latest: dict[tuple[str, str, int], Row] = {}
    for row in sorted(results, key=lambda row: row["evaluated_at"]):
        parts = [(key, row["set_up"][key]) for key in telling if row["set_up"].get(key) is not None]
        series = ", ".join(str(value) if isinstance(value, str) else f"{key} {value}" for key, value in parts)
        latest[row["dataset"], series, row["n"]] = row | {"series": series}
    return [latest[key] for key in sorted(latest)]


def _set_up(recipe: StoredRecipe) -> Row | None:
    """Return the `n` of a space that was built from mentions, and the settings that tell lines apart."""
    encoders = (step.settings for step in recipe.steps() if step.kind == ENCODE and not step.inputs)
    if not (settings := next((one for one in encoders if "{}" not in one["encoding"]), None)):
        return None
    own = {key: settings[key] for key in ("strategy", "encoding", "pooling", "corpus", "seed")}
    # A user's own strategy is stored with its whole path.
    own["strategy"] = "+".join(Path(part).stem for part in own["strategy"].split("+"))
    own |= {"model": settings["model"].rpartition("/")[2], "method": recipe.method}
    return {"n": settings["n"], "set_up": own}
