"""Define the command `query evaluate`."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

import typer

from wordstill import query
from wordstill.db.connection import Row
from wordstill.db.console.commands import Db, RowFormat, command, option
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.settings import settings_of
from wordstill.db.store import open_store
from wordstill.query.cli.looking_up import app
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.tasks import LISTS, TASKS

_SETTINGS = settings_of(Settings)
_LAST = ("items", "coverage")


@command(
    app,
    option("space", list[str], None, "Repeat it to compare with the first. Default: the default space."),
    option("data", Path, None, "A file or folder. Default: fetch the benchmarks.", metavar="PATH"),
    option("datasets", list[str], None, "Only this one; repeatable.", "--dataset", metavar="NAME"),
    option("mix", list[str], None, "Classifiers: learn a mix of these, or of one's layers.", metavar="SPACE"),
    *(option(name, one.type, one.default, one.help) for name, one in _SETTINGS.items() if one.help),
    option("list_words", bool, False, "Only print the benchmark's words."),
)
def evaluate(
    task: Annotated[str, typer.Argument(help=f"One of: {', '.join(TASKS)}.")],
    output_format: RowFormat = Format.TABLE,
    db: Db = None,
    **options: Any,
) -> None:
    """Score spaces on a benchmark. Example: query evaluate thesaurus --space old --space new"""
    if options.pop("list_words", False):
        words = query.benchmark_words(task, data=options.get("data"), datasets=options.get("datasets", ()))
        print("\n".join(map(printable, words)))
        return
    with open_store(db, create=False) as store:
        rows = query.evaluate(store, task, options.pop("space", ()), **options)
    if output_format is Format.TABLE:
        _print_table([row for row in rows if row["group"] not in LISTS])
        _print_lists([row for row in rows if row["group"] in LISTS])
    else:
        print_rows(rows, output_format)


def _print_table(rows: list[Row]) -> None:
    """Print a line for each space in each group. The first metric gets its interval and its comparison."""
    lines: dict[tuple[str, str], dict[str, list[Row]]] = {}
    for row in rows:
        lines.setdefault((row["dataset"], row["group"]), {}).setdefault(row["space"], []).append(row)
    table, footnotes = [], []
    for (dataset, group), by_space in lines.items():
        baseline = next(iter(by_space.values()))[0]
        for space, metrics in by_space.items():
            if group == "weights":
                shares = ", ".join(f"{row['metric']} {row['value']:.0f}%" for row in metrics)
                footnotes.append(f"{space} on {dataset} gives weight to {shares}.")
            else:
                table.append(_line(metrics, baseline))
    names = dict.fromkeys([*(name for line in table for name in line if name not in _LAST), *_LAST])
    table = [dict.fromkeys(names, "") | line for line in table]  # Groups may differ in their metrics.
    filled = [name for name in names if any(line[name] for line in table)]
    is_grouped = any(line["group"] != "all" for line in table)
    print_rows(table, Format.TABLE, [name for name in filled if name != "group" or is_grouped])
    noted: dict[tuple[str, str], list[str]] = {}
    for space, note, dataset in dict.fromkeys((row["space"], row["note"], row["dataset"]) for row in rows):
        if note:
            noted.setdefault((space, note), []).append(dataset)
    footnotes += [f"{space} on {', '.join(datasets)}: {note}." for (space, note), datasets in noted.items()]
    for footnote in footnotes:
        print(printable(footnote))


def _print_lists(rows: list[Row]) -> None:
    """Print the items that changed most, each with its change in points."""
    for (space, title), items in groupby(rows, itemgetter("space", "group")):
        print(printable(f"\n{space}: {title}"))
        for row in items:
            print(printable(f"{row['value']:+7.1f}  {row['metric']}: {shorten(row['note'], 90)}"))


def _line(metrics: list[Row], baseline: Row) -> Row:
    main, *others = metrics
    is_compared = main["p"] is not None
    has_change = is_compared and baseline["value"] > 0
    return {
        **{name: main[name] for name in ("dataset", "group", "space")},
        main["metric"]: _figure(main),
        "95% interval": "" if main["low"] is None else f"{main['low']:.1f} to {main['high']:.1f}",
        "change": f"{main['value'] / baseline['value'] - 1:+.1%}" if has_change else "",
        "p": f"{main['p']:.2g}" if is_compared else "",
        **{row["metric"]: _figure(row) for row in others},
        "items": main["items"],
        "coverage": f"{main['coverage']:.1%}",
    }


def _figure(row: Row) -> str:
    return "" if row["value"] is None else f"{row['value']:5.1f}"
