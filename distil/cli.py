"""The `distil` executable."""

import dataclasses
from pathlib import Path
from typing import Annotated, Literal

import typer

from wordstill import distil
from wordstill.db.commands import CorpusName, Db, Jobs, RowFormat, SpaceName, log, new_app, run_app, suggest
from wordstill.db.output import Format, print_rows
from wordstill.db.progress import counted, duration
from wordstill.db.spaces import words_in
from wordstill.db.store import Store, open_store
from wordstill.distil.options import (
    Forms,
    MaxWords,
    Mentions,
    MinWords,
    OrdinaryCase,
    Pad,
    Plurals,
    PmiCap,
    PmiFloor,
    Seed,
    Strategy,
)
from wordstill.distil.recipe import Recipe
from wordstill.distil.thesaurus import DEFAULT_DEPTH

app = new_app("Turn a corpus into word vectors and a thesaurus.")


@app.command()
def run(
    corpus: CorpusName = None,
    name: Annotated[str | None, typer.Option(help="The space's name. Default: CORPUS-STRATEGY.")] = None,
    words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The words and phrases, one to a line.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(help="Take this many of the most frequent content words.")
    ] = None,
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
    n: Mentions = Recipe.n,
    seed: Seed = Recipe.seed,
    min_words: MinWords = Recipe.min_words,
    max_words: MaxWords = Recipe.max_words,
    pmi_floor: PmiFloor = Recipe.pmi_floor,
    pmi_cap: PmiCap = Recipe.pmi_cap,
    pad: Pad = Recipe.pad,
    model: Annotated[str | None, typer.Option(help="A Hugging Face name, or a folder.")] = None,
    encoding: Annotated[str | None, typer.Option(help="mask, last or layer:N. Default: layer:5.")] = None,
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
        n=n,
        seed=seed,
        min_words=min_words,
        max_words=max_words,
        pmi_floor=pmi_floor,
        pmi_cap=pmi_cap,
        pad=pad,
        model=model,
        encoding=encoding,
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
        _suggest_look_up(store, report.space)


@app.command()
def select(
    word: str,
    corpus: CorpusName = None,
    forms: Forms = None,
    plurals: Plurals = Recipe.plurals,
    ordinary_case: OrdinaryCase = Recipe.ordinary_case,
    strategy: Strategy = Recipe.strategy,
    n: Mentions = Recipe.n,
    seed: Seed = Recipe.seed,
    min_words: MinWords = Recipe.min_words,
    max_words: MaxWords = Recipe.max_words,
    pmi_floor: PmiFloor = Recipe.pmi_floor,
    pmi_cap: PmiCap = Recipe.pmi_cap,
    pad: Pad = Recipe.pad,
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
        n=n,
        seed=seed,
        min_words=min_words,
        max_words=max_words,
        pmi_floor=pmi_floor,
        pmi_cap=pmi_cap,
        pad=pad,
    )
    with open_store(db, create=False) as store:
        mentions = distil.select(store, word, recipe)
    print_rows(mentions, form, ["rank", "strategy", "start", "end", "source", "sentence"])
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


def _suggest_look_up(store: Store, space: str) -> None:
    suggest("query", "thesaurus", *words_in(store.connection, space, 1), "--space", space)


def main() -> None:
    run_app(app)
