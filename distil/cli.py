"""The `distil` executable."""

import dataclasses
from typing import Annotated, Any, Literal

import typer

from wordstill import distil
from wordstill.db.commands import CorpusName, Db, Jobs, RowFormat, SpaceName, log, new_app, run_app, suggest
from wordstill.db.errors import InputError
from wordstill.db.output import Format, print_rows, printable
from wordstill.db.progress import counted, duration
from wordstill.db.spaces import find_space, words_in
from wordstill.db.store import Store, open_store
from wordstill.distil.options import (
    Encodings,
    Forms,
    MaxWords,
    Mentions,
    MinWords,
    Model,
    OrdinaryCase,
    Pad,
    Params,
    Plurals,
    PmiCap,
    PmiFloor,
    Pool,
    Seed,
    Strategy,
    Top,
    Words,
)
from wordstill.distil.recipe import Recipe
from wordstill.distil.strategy import load_strategy, parse_parameter
from wordstill.distil.thesaurus import DEFAULT_DEPTH

app = new_app("Turn a corpus into word vectors and a thesaurus.")


@app.command()
def run(
    corpus: CorpusName = None,
    name: Annotated[str | None, typer.Option(help="The space's name. Default: CORPUS-STRATEGY.")] = None,
    words: Words = None,
    top: Top = None,
    words_of: Annotated[
        str | None, typer.Option(metavar="SPACE", help="Take the words of this space.")
    ] = None,
    phrases: Annotated[bool, typer.Option("--phrases", help="Add the corpus's own collocations.")] = False,
    include: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="One more word. Repeatable.")
    ] = None,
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
    model: Model = None,
    encodings: Encodings = None,
    pooling: Annotated[
        str | None, typer.Option(help="mean, normsum or pc1. Default: mean; for topics, normsum.")
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")] = "auto",
    precision: Annotated[
        Literal["auto", "fp32", "bf16", "fp16"], typer.Option(help="auto: the fastest that is accurate.")
    ] = "auto",
    replace: Annotated[
        bool, typer.Option("--replace", help="Rebuild a space that has another recipe.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the work, time and disk.")] = False,
    form: RowFormat = Format.TABLE,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Build a space and its thesaurus. Example: distil run --strategy pmi --top 2000"""
    recipe = Recipe(
        corpus=corpus,
        words=distil.read_words(words) if words else None,
        top=top,
        phrases=phrases,
        include=include or (),
        forms=forms,
        plurals=plurals,
        ordinary_case=ordinary_case,
        strategy=strategy,
        params=_parameters(params, pool),
        n=n,
        seed=seed,
        min_words=min_words,
        max_words=max_words,
        pmi_floor=pmi_floor,
        pmi_cap=pmi_cap,
        pad=pad,
        model=model,
        encoding=_joined(encodings),
        pooling=pooling,
    )
    with open_store(db, jobs=jobs, create=False) as store:
        if words_of:
            listed = [*(recipe.words or ()), *words_in(store.connection, words_of)]
            recipe = dataclasses.replace(recipe, words=listed)
        if dry_run:
            work = distil.estimate(
                store, recipe, name=name, replace=replace, device=device, precision=precision
            )
            print_rows([dataclasses.asdict(work)], form)
            time, megabytes = duration(work.encoding_seconds), work.disk_bytes / 1e6
            if not work.mentions:
                log.info("The space %s already has this recipe. There is nothing to do.", work.space)
                return
            log.info(
                "About %s of encoding and %.1f MB of disk. Next: the same without --dry-run.", time, megabytes
            )
            return
        report = distil.run(store, recipe, name=name, replace=replace, device=device, precision=precision)
        if report.built:
            time = duration(sum(report.seconds.values()))
            log.info("Built the space %s, with %s, in %s.", report.space, counted(report.words, "word"), time)
        else:
            log.info("The space %s already has this recipe. There is nothing to do.", report.space)
        if len(report.spaces) > 1:
            log.info("The run's spaces are: %s.", ", ".join(report.spaces))
        _suggest_look_up(store, report.space)


@app.command()
def select(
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
    words: Words = None,
    top: Top = None,
    model: Model = None,
    encodings: Encodings = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Show the sentences that a run would use for WORD. Example: distil select music --strategy pmi"""
    recipe = Recipe(
        corpus=corpus,
        forms=forms,
        plurals=plurals,
        ordinary_case=ordinary_case,
        strategy=strategy,
        params=_parameters(params, pool),
        n=n,
        seed=seed,
        min_words=min_words,
        max_words=max_words,
        pmi_floor=pmi_floor,
        pmi_cap=pmi_cap,
        pad=pad,
        words=distil.read_words(words) if words else None,
        top=top,
        model=model,
        encoding=_joined(encodings),
    )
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
        _suggest_look_up(store, built.name)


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


def _parameters(given: list[str] | None, pool: int | None) -> dict[str, Any]:
    return dict(map(parse_parameter, given or [])) | ({"pool": pool} if pool else {})


def _joined(encodings: list[str] | None) -> str | None:
    if sum("prompt:" in name for name in encodings or []) > 1:
        raise InputError("A run takes one prompt. Run it once for each.")
    return ",".join(sorted(encodings, key=lambda name: "prompt:" in name)) if encodings else None


def _suggest_look_up(store: Store, space: str) -> None:
    has_topics = "topic_model" in find_space(store.connection, space).recipe
    suggest(
        "query",
        "senses" if has_topics else "thesaurus",
        *words_in(store.connection, space, 1),
        "--space",
        space,
    )


def main() -> None:
    run_app(app)
