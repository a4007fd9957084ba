"""The `distil` executable."""

import dataclasses
from typing import Annotated, Any

import typer

from wordstill import distil
from wordstill.db.console.commands import (
    CorpusName,
    Db,
    Jobs,
    Ray,
    RowFormat,
    SpaceName,
    log,
    new_app,
    run_app,
)
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.console.progress import counted, duration
from wordstill.db.errors import InputError
from wordstill.db.spaces import find_space, words_in
from wordstill.db.store import open_store
from wordstill.distil.cli import steps
from wordstill.distil.cli import upkeep as upkeep_commands
from wordstill.distil.cli.options import (
    Device,
    Encodings,
    Forms,
    Include,
    MaxWords,
    Mentions,
    MinWords,
    Model,
    OrdinaryCase,
    Pad,
    Params,
    Phrases,
    Plurals,
    PmiCap,
    PmiFloor,
    Pool,
    Precision,
    Replace,
    Seed,
    Strategy,
    Support,
    Top,
    Varied,
    Words,
    WordsOf,
)
from wordstill.distil.cli.reports import report_space, suggest_look_up
from wordstill.distil.encoder.encodings import split_at_template
from wordstill.distil.mentions.strategy import load_strategy, parse_parameter
from wordstill.distil.options import Recipe
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH

app = new_app("Turn a corpus into word vectors and a thesaurus.")


@app.command()
def run(
    context: typer.Context,
    recipe: Annotated[
        str | None, typer.Option(metavar="NAME|FILE.toml", help="A chain of steps. See `distil recipes`.")
    ] = None,
    recipe_of: Annotated[
        str | None, typer.Option(metavar="SPACE", help="Take the recipe of this space.")
    ] = None,
    corpus: CorpusName = None,
    name: Annotated[str | None, typer.Option(help="The space's name. Default: CORPUS-STRATEGY.")] = None,
    words: Words = None,
    top: Top = None,
    words_of: WordsOf = None,
    phrases: Phrases = False,
    include: Include = None,
    forms: Forms = None,
    plurals: Plurals = Recipe.plurals,
    ordinary_case: OrdinaryCase = Recipe.ordinary_case,
    strategy: Strategy = Recipe.strategy,
    params: Params = None,
    pool: Pool = None,
    n: Mentions = Recipe.n,
    seed: Seed = Recipe.seed,
    min_words: MinWords = Recipe.min_words,
    max_words: MaxWords = Recipe.max_words,
    pmi_floor: PmiFloor = Recipe.pmi_floor,
    pmi_cap: PmiCap = Recipe.pmi_cap,
    pad: Pad = Recipe.pad,
    varied: Varied = None,
    support: Support = None,
    model: Model = None,
    encodings: Encodings = None,
    pooling: Annotated[
        str | None, typer.Option(help="mean, normsum or pc1. Default: mean; for topics, normsum.")
    ] = None,
    device: Device = "auto",
    precision: Precision = "auto",
    replace: Replace = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the work, time and disk.")] = False,
    form: RowFormat = Format.TABLE,
    db: Db = None,
    jobs: Jobs = None,
    ray: Ray = None,
) -> None:
    """Build a space and its thesaurus. Example: distil run --strategy pmi --top 2000"""
    if recipe and recipe_of:
        raise InputError("--recipe and --recipe-of both choose the recipe. Give one of them.")
    given = _given(context)
    options: dict[str, Any] = {"name": name, "replace": replace, "device": device, "precision": precision}
    with open_store(db, jobs=jobs, ray=ray, create=False) as store:
        if words_of:
            given["words"] = [*given.get("words", ()), *words_in(store.connection, words_of)]
        chain = distil.recipe_of(store, recipe_of) if recipe_of else recipe
        if dry_run:
            work = (
                distil.estimate_recipe(store, chain, **options, **given)
                if chain
                else distil.estimate(store, Recipe(**given), **options)
            )
            _report_estimate(work, form)
            return
        report = (
            distil.run_recipe(store, chain, **options, **given)
            if chain
            else distil.run(store, Recipe(**given), **options)
        )
        if len(results := [space for space in report.spaces if not space.startswith(f"{report.space}.")]) > 1:
            log.info("The run's spaces are: %s.", ", ".join(results))
        report_space(
            store, report.space, report.words, sum(report.seconds.values()) if report.built else None
        )


@app.command()
def select(
    context: typer.Context,
    word: str,
    corpus: CorpusName = None,
    forms: Forms = None,
    plurals: Plurals = Recipe.plurals,
    ordinary_case: OrdinaryCase = Recipe.ordinary_case,
    strategy: Strategy = Recipe.strategy,
    params: Params = None,
    pool: Pool = None,
    n: Mentions = Recipe.n,
    seed: Seed = Recipe.seed,
    min_words: MinWords = Recipe.min_words,
    max_words: MaxWords = Recipe.max_words,
    pmi_floor: PmiFloor = Recipe.pmi_floor,
    pmi_cap: PmiCap = Recipe.pmi_cap,
    pad: Pad = Recipe.pad,
    varied: Varied = None,
    support: Support = None,
    words: Words = None,
    top: Top = None,
    model: Model = None,
    encodings: Encodings = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Show the sentences that a run would use for WORD. Example: distil select music --strategy pmi"""
    recipe = Recipe(**_given(context))
    with open_store(db, create=False) as store:
        mentions = distil.select(store, word, recipe)
    topic = ["topic"] if any(row["topic"] is not None for row in mentions) else []
    print_rows(mentions, form, ["rank", "strategy", *topic, "start", "end", "source", "sentence"])
    if not mentions:
        log.info("The strategy finds no sentence for %r.", word)


@app.command()
def thesaurus(
    space: SpaceName = None,
    k: Annotated[int, typer.Option("-k", help="Neighbours to keep for each word.")] = DEFAULT_DEPTH,
    exact: Annotated[
        bool, typer.Option("--exact", help="Compare all pairs, however large the space.")
    ] = False,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Build a space's thesaurus again. Example: distil thesaurus -k 200"""
    with open_store(db, jobs=jobs, create=False) as store:
        built = distil.build_thesaurus(store, space, k, exact=exact)
        log.info("The thesaurus of %s has up to %s for each word.", built.name, counted(k, "neighbour"))
        suggest_look_up(store, built.name)


@app.command()
def strategies(
    name: Annotated[str | None, typer.Argument(help="Print this one's SQL.")] = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the strategies, or print one. Example: distil strategies pmi > mine.sql"""
    listed = distil.list_strategies()
    if name is not None:
        listed = [row for row in listed if row["strategy"] == name] or [{"sql": load_strategy(name).sql}]
    if name is not None and form is Format.TABLE:
        print(printable(listed[0]["sql"]), end="")
    else:
        print_rows(listed, form, ["strategy", "parameters", "summary"])


@app.command()
def recipes(
    name: Annotated[str | None, typer.Argument(help="Print this one's TOML.")] = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the named recipes, or print one. Example: distil recipes ferret > mine.toml"""
    listed = distil.list_recipes(name)
    if name is not None and form is Format.TABLE:
        print(listed[0]["toml"], end="")
    else:
        print_rows(listed, form, ["recipe", "summary"])


@app.command()
def default(
    space: Annotated[
        str | None, typer.Argument(help="Keep this as the default, whatever is built later.")
    ] = None,
    unpin: Annotated[
        bool, typer.Option("--unpin", help="Let each run make its space the default again.")
    ] = False,
    db: Db = None,
) -> None:
    """Pin the default space, or show it. Example: distil default sample-pmi"""
    if space is not None and unpin:
        raise InputError("Give a space to pin, or --unpin, but not both.")
    with open_store(db, create=False) as store:
        print(
            printable(
                find_space(store.connection).name
                if space is None and not unpin
                else distil.pin_default(store, space)
            )
        )


for command in (
    *(steps.refine, steps.combine, steps.baseline, steps.fuse),
    *(upkeep_commands.update, upkeep_commands.add, upkeep_commands.remove),
):
    app.command()(command)


def _given(context: typer.Context) -> dict[str, Any]:
    """The fields of `Recipe` that the command line sets. Only those override a recipe's own."""
    sources = {option: context.get_parameter_source(option) for option in context.params}
    typed = {
        option: context.params[option]
        for option, source in sources.items()
        if source and source.name != "DEFAULT"
    }
    given = {field.name: typed[field.name] for field in dataclasses.fields(Recipe) if field.name in typed}
    if "words" in typed:
        given["words"] = distil.read_words(typed["words"])
    if "params" in typed or "pool" in typed:
        pool = {"pool": typed["pool"]} if "pool" in typed else {}
        given["params"] = dict(map(parse_parameter, typed.get("params", ()))) | pool
    if "encodings" in typed:
        given["encoding"] = _joined(typed["encodings"])
    Recipe(**given)  # Checks them, before any store is opened.
    return given


def _report_estimate(work: "distil.Estimate", form: Format) -> None:
    print_rows([dataclasses.asdict(work)], form)
    if not work.mentions:
        log.info("There is nothing to encode for %s.", work.space)
        return
    time, megabytes = duration(work.encoding_seconds), work.disk_bytes / 1e6
    log.info("About %s of encoding and %.1f MB of disk. Next: the same without --dry-run.", time, megabytes)


def _joined(encodings: list[str] | None) -> str | None:
    if sum(bool(split_at_template(name)[1]) for name in encodings or []) > 1:
        raise InputError("A run takes one prompt. Run it once for each.")
    return (
        ",".join(sorted(encodings, key=lambda name: bool(split_at_template(name)[1]))) if encodings else None
    )


def main() -> None:
    run_app(app)
