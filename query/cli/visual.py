"""Define the commands `query plot` and `query serve`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from wordstill import query
from wordstill.db.console.commands import Db, command, option
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.query.cli.looking_up import app


@command(app)
def plot(
    store: Store,
    kind: Annotated[
        Literal["neighbours", "tokens", "topics", "evaluations"],
        typer.Argument(metavar="KIND", help="neighbours, tokens, topics or evaluations."),
    ],
    subjects: Annotated[list[str], typer.Argument(metavar="WORD...|TASK", help="What to plot.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .png or .svg. Default: KIND.png.")
    ] = None,
    space: Annotated[str | None, typer.Option(help="Default: the space of the last run.")] = None,
    k: Annotated[int, typer.Option("-k", help="How many neighbours.")] = 20,
    metric: Annotated[str | None, typer.Option(help="For evaluations. Default: the task's main one.")] = None,
) -> None:
    """Draw words or results. Example: query plot neighbours music -o music.svg"""
    path = output or Path(f"{kind}.png")
    if kind in ("neighbours", "evaluations") and len(subjects) > 1:
        raise InputError(
            f"A plot of {kind} has one subject. Put a phrase in quotation marks, and a file after -o."
        )
    if kind == "neighbours":
        query.plot_neighbours(store, subjects[0], path, k, space=space)
    elif kind == "evaluations":
        query.plot_evaluations(store, subjects[0], path, metric=metric)
    else:
        query.plot_vectors(store, subjects, path, topics=kind == "topics", space=space)
    log.info("Wrote %s.", path)


@command(
    app,
    option("port", int, 8000, "0 takes any free port.", min=0, max=65535),
    option("host", str, "127.0.0.1", "The address to listen on."),
    option("allow_host", list[str], None, "Also answer to this name, as behind a proxy.", metavar="NAME"),
    option("token", str, None, "What a visitor must have. Default: WORDSTILL_TOKEN, else a random one."),
    option("no_token", bool, False, "Admit whoever can reach the port."),
    option("allow_writes", bool, False, "With --no-token, store verdicts from other machines too."),
    option("read_only", bool, False, "Store no verdicts."),
)
def serve(db: Db = None, **options: Any) -> None:
    """Explore and review in a browser, and answer in JSON. Example: query serve --port 8080"""
    query.serve(db, allow_hosts=options.pop("allow_host", ()), **options)
