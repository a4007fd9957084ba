"""The command `query evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from wordstill import query
from wordstill.db.connection import Row
from wordstill.db.console.commands import Db, RowFormat
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.store import open_store
from wordstill.query.evaluation.settings import Half, Task


def evaluate(
    task: Annotated[str, typer.Argument(help=f"One of: {', '.join(Task)}.")],
    space: Annotated[
        list[str] | None,
        typer.Option(help="Repeat it to compare with the first. Default: the default space."),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A file or folder. Default: fetch the benchmarks.")
    ] = None,
    dataset: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this one; repeatable.")
    ] = None,
    half: Annotated[
        Half | None, typer.Option(help="Thesaurus, similarity: a fixed half of the items.")
    ] = None,
    grid: Annotated[bool, typer.Option(help="Classifiers: tune the batch and rate on validation.")] = True,
    leak: Annotated[bool, typer.Option(help="Classification: keep words that are in two splits.")] = True,
    mix: Annotated[
        list[str] | None,
        typer.Option(metavar="SPACE", help="Classifiers: learn a mix of these, or of one space's layers."),
    ] = None,
    topic_weights: Annotated[
        bool, typer.Option("--topic-weights", help="Classifiers: also learn a mix of topic vectors.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Substitution: a sample of N questions from each dataset.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Fixes splits, training and intervals.")] = 0,
    list_words: Annotated[
        bool, typer.Option("--list-words", help="Only print the benchmark's words.")
    ] = False,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Score spaces on a benchmark. Example: query evaluate thesaurus --space old --space new"""
    if list_words:
        print("\n".join(map(printable, query.benchmark_words(task, data=data, datasets=dataset or ()))))
        return
    with open_store(db, create=False) as store:
        rows = query.evaluate(
            store,
            task,
            space or (),
            data=data,
            datasets=dataset or (),
            half=half,
            seed=seed,
            grid=grid,
            leak=leak,
            mix=mix or (),
            topic_weights=topic_weights,
            limit=limit,
        )
    if form is Format.TABLE:
        _print_table(rows)
    else:
        print_rows(rows, form)


def _print_table(rows: list[Row]) -> None:
    """A line for each space in each group. The first metric has its interval and its comparison."""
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
    filled = [name for name in table[0] if any(line[name] for line in table)]
    is_grouped = any(line["group"] != "all" for line in table)
    print_rows(table, Format.TABLE, [name for name in filled if name != "group" or is_grouped])
    noted: dict[tuple[str, str], list[str]] = {}
    for space, note, dataset in dict.fromkeys((row["space"], row["note"], row["dataset"]) for row in rows):
        if note:
            noted.setdefault((space, note), []).append(dataset)
    footnotes += [f"{space} on {', '.join(datasets)}: {note}." for (space, note), datasets in noted.items()]
    for footnote in footnotes:
        print(printable(footnote))


def _line(metrics: list[Row], baseline: Row) -> Row:
    main, *others = metrics
    is_compared = main["p"] is not None
    return {
        **{name: main[name] for name in ("dataset", "group", "space")},
        main["metric"]: _figure(main),
        "95% interval": "" if main["low"] is None else f"{main['low']:.1f} to {main['high']:.1f}",
        "change": f"{main['value'] / baseline['value'] - 1:+.1%}"
        if is_compared and baseline["value"] > 0
        else "",
        "p": f"{main['p']:.2g}" if is_compared else "",
        **{row["metric"]: _figure(row) for row in others},
        "items": main["items"],
        "coverage": f"{main['coverage']:.1%}",
    }


def _figure(row: Row) -> str:
    return "" if row["value"] is None else f"{row['value']:5.1f}"
