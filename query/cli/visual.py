"""Define the commands `query plot` and `query serve`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from wordstill import query
from wordstill.db.console.commands import Db, command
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


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further name to answer to, as behind a proxy.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(help="What a visitor must have. Default: WORDSTILL_TOKEN, else a random one."),
    ] = None,
    no_token: Annotated[bool, typer.Option("--no-token", help="Admit whoever can reach the port.")] = False,
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="With --no-token, store verdicts from other machines too.")
    ] = False,
    read_only: Annotated[bool, typer.Option("--read-only", help="Keep verdicts in the browser.")] = False,
    db: Db = None,
) -> None:
    """Explore and review in a browser, and answer in JSON. Example: query serve --port 8080"""
    query.serve(
        db,
        host=host,
        port=port,
        allow_hosts=allow_host or (),
        allow_writes=allow_writes,
        read_only=read_only,
        token=token,
        no_token=no_token,
    )
