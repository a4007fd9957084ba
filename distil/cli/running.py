"""Define `distil run`, and the commands that show what it would use: mentions, recipes and the device."""

import dataclasses
from typing import Annotated, Any

import typer

from wordstill import distil
from wordstill.db.console.commands import JOBS, RAY, VERBOSE, Db, Option, RowFormat, command, option
from wordstill.db.console.messages import log
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.console.progress import duration
from wordstill.db.errors import InputError, ModelError
from wordstill.db.settings import Settings, settings_of
from wordstill.db.spaces import words_in
from wordstill.db.store import Store
from wordstill.distil.cli.shared import HARDWARE, INCLUDE_WORDS, app, as_settings, option_for, report_space
from wordstill.distil.mentions.strategy import load_strategy
from wordstill.distil.options import MentionOptions, Recipe, WordOptions

_EVERYDAY = ("corpus", "words", "top", "min_count", "strategy")
_SETTINGS = settings_of(Recipe)


def _options(owner: type[Settings], group: str) -> list[Option]:
    return [
        option_for(setting, group) for name, setting in settings_of(owner).items() if name not in _EVERYDAY
    ]


RECIPE = [
    *(option_for(_SETTINGS[name]) for name in _EVERYDAY),
    *_options(WordOptions, "Words"),
    INCLUDE_WORDS,
    option("words_of", str, None, "Take the words of this space.", group="Words", metavar="SPACE"),
    *_options(MentionOptions, "Mentions"),
    option_for(_SETTINGS["ordinary_case"], "Mentions"),
    option(
        "pool", int, None, "Short for --param pool=N: the mentions to choose among.", group="Mentions", min=1
    ),
    *(option_for(_SETTINGS[name], "The model") for name in ("model", "domain", "encoding", "pooling")),
]


@command(
    app,
    option("name", str, None, "The space's name. Default: CORPUS-STRATEGY."),
    option("recipe", str, None, "The steps to run. See `distil recipes`.", metavar="NAME|FILE.toml"),
    option("recipe_of", str, None, "Take the recipe of this space.", metavar="SPACE"),
    option("replace", bool, False, "Rebuild a space that has another recipe."),
    option("dry_run", bool, False, "Only show the work, time and disk."),
    option(
        "output_format", Format, Format.TABLE, "How to print a dry run.", "--format", case_sensitive=False
    ),
    *RECIPE,
    *HARDWARE,
    *(JOBS, RAY, VERBOSE),
)
def run(store: Store, **options: Any) -> None:
    """Build a space and its thesaurus. Example: distil run --top 2000"""
    if "recipe" in options and "recipe_of" in options:
        raise InputError("--recipe and --recipe-of both choose the recipe. Give one of them.")
    settings = _recipe_settings(store, options)
    how = {name: options[name] for name in ("name", "replace", "device", "precision") if name in options}
    recipe = (
        distil.recipe_of(store, options["recipe_of"]) if "recipe_of" in options else options.get("recipe")
    )
    if options.get("dry_run"):
        work = distil.estimate(store, recipe, **how, **settings)
        _report_estimate(work, options.get("output_format", Format.TABLE))
        return
    report = distil.run(store, recipe, **how, **settings)
    if len(results := [space for space in report.spaces if not space.startswith(f"{report.space}.")]) > 1:
        log.info("The run's spaces are: %s.", ", ".join(results))
    report_space(store, report.space, report.built, sum(report.seconds.values()))


@command(app, *RECIPE)
def select(store: Store, word: str, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Show the sentences that a run would use for WORD. Example: distil select music --strategy pmi"""
    mentions = distil.select(store, word, Recipe(**_recipe_settings(store, options)))
    topic = ["topic"] if any(row["topic"] is not None for row in mentions) else []
    print_rows(mentions, output_format, ["rank", "strategy", *topic, "start", "end", "source", "sentence"])
    if not mentions:
        log.info("The strategy finds no sentence for %r.", word)


@app.command()
def strategies(
    name: Annotated[str | None, typer.Argument(help="Print this one's SQL.")] = None,
    output_format: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the strategies, or print one. Example: distil strategies pmi > mine.sql"""
    listed = distil.list_strategies()
    if name is not None:
        listed = [row for row in listed if row["strategy"] == name] or [{"sql": load_strategy(name).sql}]
    if name is not None and output_format is Format.TABLE:
        print(printable(listed[0]["sql"]), end="")
    else:
        print_rows(listed, output_format, ["strategy", "parameters", "summary"])


@app.command()
def recipes(
    name: Annotated[str | None, typer.Argument(help="Print this one's TOML.")] = None,
    output_format: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the named recipes, or print one. Example: distil recipes ferret > mine.toml"""
    listed = distil.list_recipes(name)
    if name is not None and output_format is Format.TABLE:
        print(listed[0]["toml"], end="")
    else:
        print_rows(listed, output_format, ["recipe", "summary"])


@command(app, *HARDWARE)
def check(output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Check and time the models on this machine, with no store or download. Example: distil check"""
    rows = distil.check(**options)
    print_rows(rows, output_format)
    if wrong := [row["job"] for row in rows if not row["agrees"]]:
        raise ModelError(
            f"This device gives other results than transformers does for: {', '.join(wrong)}. "
            "Run with --precision fp32, or with --device cpu."
        )


def _recipe_settings(store: Store, options: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of `Recipe` that the command line sets. Only those override a recipe file's own."""
    settings = {name: value for name, value in as_settings(options, _SETTINGS).items() if name in _SETTINGS}
    if "words_of" in options:
        settings["words"] = [*settings.get("words", ()), *words_in(store.connection, options["words_of"])]
    Recipe(**settings)  # Checks them together.
    return settings


def _report_estimate(work: "distil.Estimate", output_format: Format) -> None:
    print_rows([dataclasses.asdict(work)], output_format)
    if not work.mentions:
        log.info("There is nothing to encode for %s.", work.space)
        return
    time, megabytes = duration(work.encoding_seconds), work.disk_bytes / 1e6
    log.info("About %s of encoding and %.1f MB of disk. Next: the same without --dry-run.", time, megabytes)
