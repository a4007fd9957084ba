"""The `query` executable."""

from pathlib import Path
from typing import Annotated

import typer
from rich.markup import escape

from wordstill import distil, query
from wordstill.db.console.commands import CorpusName, Db, RowFormat, SpaceName, log, new_app, run_app
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.errors import InputError
from wordstill.db.store import open_store
from wordstill.distil.cli.options import PmiCap, PmiFloor
from wordstill.distil.options import Recipe
from wordstill.query.cli.evaluating import evaluate
from wordstill.query.cli.exporting import export
from wordstill.query.cli.visual import plot, serve

app = new_app("Look words up.")

Count = Annotated[int, typer.Option("-k", help="How many words to list.")]
Among = Annotated[Path | None, typer.Option(metavar="FILE", help="List only words that are in this file.")]
MinFrequency = Annotated[
    int | None, typer.Option(metavar="N", help="List only words that occur at least N times in the corpus.")
]


def _listed(among: Path | None) -> list[str] | None:
    return None if among is None else distil.read_words(among)


@app.command()
def thesaurus(
    word: str,
    space: SpaceName = None,
    k: Count = 10,
    why: Annotated[bool, typer.Option("--why", help="Show the closest pair of sentences for each.")] = False,
    among: Among = None,
    min_frequency: MinFrequency = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Show the thesaurus entry for WORD. Example: query thesaurus music --why"""
    with open_store(db, create=False) as store:
        entry = query.thesaurus(
            store, word, k, space=space, why=why, among=_listed(among), min_frequency=min_frequency
        )
    if not why or form is not Format.TABLE:
        print_rows(entry, form)
        return
    for row in entry:
        frequency = "" if row["frequency"] is None else f", frequency {row['frequency']:,}"
        print(printable(f"{row['rank']}. {row['neighbour']} ({row['score']:.3f}{frequency})"))
        for sentence in filter(None, (row["sentence"], row["neighbour_sentence"])):
            print("   " + printable(sentence))
    if entry and not any(row["sentence"] for row in entry):
        log.info("There are no sentences to show, because none was encoded for this word in this space.")


@app.command()
def neighbours(
    word: str,
    space: SpaceName = None,
    k: Count = 10,
    among: Among = None,
    min_frequency: MinFrequency = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the words nearest to WORD. Example: query neighbours music -k 500"""
    with open_store(db, create=False) as store:
        found = query.neighbours(
            store, word, k, space=space, among=_listed(among), min_frequency=min_frequency
        )
    print_rows(found, form)


@app.command()
def similarity(
    first: str, second: str, space: SpaceName = None, form: RowFormat = Format.TABLE, db: Db = None
) -> None:
    """Give the cosine of two words. Example: query similarity music art"""
    with open_store(db, create=False) as store:
        score = query.similarity(store, first, second, space=space)
    print_rows([{"first": first, "second": second, "score": score}], form)


@app.command()
def analogy(
    a: str,
    b: str,
    c: str,
    space: SpaceName = None,
    k: Count = 10,
    among: Among = None,
    min_frequency: MinFrequency = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """A is to B as C is to what? Example: query analogy man king woman"""
    with open_store(db, create=False) as store:
        found = query.analogy(
            store, a, b, c, k, space=space, among=_listed(among), min_frequency=min_frequency
        )
    print_rows(found, form)


@app.command()
def compare(
    word: Annotated[str | None, typer.Argument(help="Default: list the words that differ most.")] = None,
    space: Annotated[list[str] | None, typer.Option(help="Give this twice.")] = None,
    k: Annotated[int, typer.Option("-k", help="How many neighbours to compare.")] = 10,
    n: Annotated[int, typer.Option("-n", help="How many words to list, if no WORD is given.")] = 20,
    min_frequency: MinFrequency = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Compare neighbours in two spaces. Example: query compare cell --space news --space biology"""
    if space is None or len(space) != 2 or space[0] == space[1]:
        raise InputError("Name two spaces, as in --space news --space biology. `query spaces` lists them.")
    first, second = space
    with open_store(db, create=False) as store:
        if word is None:
            found = query.most_changed(store, first, second, k, n=n, min_frequency=min_frequency)
        else:
            found = query.compare(store, word, first, second, k, min_frequency=min_frequency)
    if form is Format.TABLE:
        headings: dict[str, str] = {}
        for side, name in [("first", first), ("second", second)]:
            headings |= {
                side: f"in {name}",
                f"{side}_score": f"{name} score",
                f"only_{side}": f"only in {name}",
            }
        # A table's headings are read as markup.
        found = [{escape(headings.get(key, key)): cell for key, cell in row.items()} for row in found]
    print_rows(found, form)


app.command()(export)
app.command()(evaluate)
app.command()(plot)
app.command()(serve)


@app.command()
def senses(
    word: str, space: SpaceName = None, k: Count = 5, form: RowFormat = Format.TABLE, db: Db = None
) -> None:
    """Show the topics of WORD, in a space built with --strategy topic. Example: query senses bank"""
    with open_store(db, create=False) as store:
        listed = query.senses(store, word, k, space=space)
    if form is not Format.TABLE:
        print_rows(listed, form)
        return
    for row in listed:
        share = "" if row["share"] is None else f" ({row['share']:.0%})"
        print(printable(f"topic {row['topic']}{share}: {', '.join(row['topic_words'] or [])}"))
        print(printable(f"  near: {', '.join(row['neighbours'])}\n  e.g.: {row['example']}"))


@app.command()
def mentions(
    word: str,
    corpus: CorpusName = None,
    n: Annotated[int, typer.Option("-n", help="How many sentences to show.")] = 10,
    seed: Annotated[int, typer.Option(help="Another seed gives another sample.")] = 0,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Show sentences that hold WORD. Example: query mentions "solar system" """
    with open_store(db, create=False) as store:
        print_rows(query.mentions(store, word, n, corpus=corpus, seed=seed), form, ["source", "sentence"])


@app.command()
def collocates(
    word: str,
    corpus: CorpusName = None,
    k: Count = 20,
    pmi_floor: PmiFloor = Recipe.pmi_floor,
    pmi_cap: PmiCap = Recipe.pmi_cap,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the words most tied to WORD by PMI. Example: query collocates acid"""
    with open_store(db, create=False) as store:
        partners = query.collocates(store, word, k, corpus=corpus, pmi_floor=pmi_floor, pmi_cap=pmi_cap)
    print_rows(partners, form)
    if not partners:
        log.info("No word shares %d sentences with %r. Try a lower --pmi-floor.", pmi_floor, word)


@app.command()
def spaces(
    name: Annotated[str | None, typer.Argument(help="Print the recipe that rebuilds this space.")] = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the spaces, or print the recipe of one. Example: query spaces sample-pmi > mine.toml"""
    with open_store(db) as store:
        found = query.spaces(store, name)
        if name is not None and form is Format.TABLE:
            print(query.recipe(store, name), end="")
            return
    print_rows(found, form, ["space", "is_default", "corpus", "words", "dimensions", "thesaurus_depth"])
    if not found:
        log.info("The store has no space yet. Build one with `distil run`.")


def main() -> None:
    run_app(app)
