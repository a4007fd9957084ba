"""Define commands: the options that they share, and the opening of the store for them."""

import inspect
import logging
import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from wordstill.db.connection import Row, without_timeouts
from wordstill.db.console.messages import log
from wordstill.db.console.output import Format
from wordstill.db.errors import InputError, NoStore
from wordstill.db.settings import flag_of
from wordstill.db.store import Store, open_store

Option = inspect.Parameter
Command = Callable[..., None]

RUNNING = "Where and how it runs"

Db = Annotated[
    str | None,
    typer.Option(
        metavar="FOLDER|URL",
        help="The store: a folder, or a postgresql:// URL. Default: WORDSTILL_DB, else your data folder.",
        rich_help_panel=RUNNING,
    ),
]
RowFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]


def option(
    name: str, kind: Any, default: Any, help: str, flag: str = "", *, group: str | None = None, **more: Any
) -> Option:
    """Declare an option that a command receives as the keyword `name`. `more` goes to `typer.Option`."""
    if not flag and (kind is not bool or default is False):
        flag = flag_of(name)  # Otherwise Typer makes the pair --name/--no-name.
    declared = typer.Option(*filter(None, [flag]), help=help, rich_help_panel=group, **more)
    annotation = Annotated[kind if default is not None else kind | None, declared]  # type: ignore[valid-type]
    return Option(name, Option.KEYWORD_ONLY, default=default, annotation=annotation)


CORPUS = option("corpus", str, None, "Default: the last corpus ingested.")
SPACE = option("space", str, None, "Default: the space of the last run.")
JOBS = option(
    "jobs", int, None, "Most workers and connections. Default: one for each core.", group=RUNNING, min=1
)
RAY = option(
    "ray",
    str,
    None,
    "Parse or encode on this Ray cluster: HOST:PORT, or auto.",
    group=RUNNING,
    metavar="ADDRESS",
)
VERBOSE = option("verbose", bool, False, "Show each step's full recipe, and more detail.", group=RUNNING)


def new_app(purpose: str, *, keeps_timeouts: bool = False) -> typer.Typer:
    """Return an empty executable. Unless it `keeps_timeouts`, its commands lift those of the server."""
    app = _App(
        help=purpose,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # They print local variables, and so passwords.
        context_settings={"help_option_names": ["-h", "--help"], "obj": {"keeps_timeouts": keeps_timeouts}},
    )
    app.callback()(lambda: None)
    return app


def command(
    app: typer.Typer, *options: Option, name: str | None = None, creates_store: bool = False
) -> Callable[[Command], Command]:
    """Add a function to `app` as a command, with `options` beside the function's own parameters.

    The function receives, as keywords, only those of `options` that the user gave. If its first parameter
    is `store`, the command also takes `--db`, and the store is opened for it.
    """

    def add(function: Command) -> Command:
        parameters = inspect.signature(function).parameters
        own = [one for one in parameters.values() if one.name != "store" and one.kind != one.VAR_KEYWORD]
        db = [Option("db", Option.KEYWORD_ONLY, default=None, annotation=Db)] if "store" in parameters else []
        context = Option("context", Option.KEYWORD_ONLY, annotation=typer.Context)

        @wraps(function)
        def run(context: typer.Context, **given: Any) -> None:
            for one in options:
                if (source := context.get_parameter_source(one.name)) and source.name == "DEFAULT":
                    del given[one.name]
            if given.pop("verbose", False):
                log.setLevel(logging.DEBUG)
            if not db:
                return function(**given)
            place, jobs, ray = given.pop("db"), given.pop("jobs", None), given.pop("ray", None)
            with (
                open_store(place, jobs=jobs, ray=ray, create=creates_store) as store,
                # A writer may download for a long time before it takes its lock.
                nullcontext() if context.obj["keeps_timeouts"] else without_timeouts(store.connection),
            ):
                return function(store, **given)

        # Typer finds in these two which parameters to read from the command line.
        vars(run)["__signature__"] = inspect.Signature(listed := [*own, *options, *db, context])
        run.__annotations__ = {one.name: one.annotation for one in listed}
        app.command(name)(run)
        return function

    return add


def list_contents(db: str | None, list_rows: Callable[[Store], list[Row]]) -> list[Row]:
    """Return a list of what the store holds, which is empty if there is no store yet."""
    try:
        with open_store(db, create=False) as store:
            return list_rows(store)
    except NoStore as error:
        log.info("%s", error)
        return []


class _App(typer.Typer):
    """An executable whose commands are all of the class `_Command`."""

    def command(self, name: str | None = None, **settings: Any) -> Any:
        return super().command(name, cls=_Command, **settings)


class _Command(TyperCommand):
    """A command that refuses a repeated option, and whose help lists each group of options apart."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if any(one.name == "text" and one.nargs == -1 for one in self.params):
            # In a search, -white is text and no option. A space before it tells Typer so.
            args = [re.sub(r"^-(?!-|h$|k\d*$)", " -", one) for one in args]
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for one in given:
            if given.count(one) > 1 and not one.multiple:  # Typer would keep the last value, in silence.
                raise InputError(f"{'/'.join(one.opts + one.secondary_opts)} is given twice. Give it once.")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if line := parameter.get_help_record(ctx):
                groups.setdefault(getattr(parameter, "rich_help_panel", None) or usual, []).append(line)
        for heading, lines in groups.items():
            with formatter.section(heading):
                formatter.write_dl(lines)
