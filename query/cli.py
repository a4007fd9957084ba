"""The `query` executable."""

from typing import Annotated

import typer

from wordstill import query
from wordstill.db.commands import CorpusName, Db, RowFormat, SpaceName, log, new_app, run_app
from wordstill.db.output import Format, print_rows, printable
from wordstill.db.store import open_store
from wordstill.distil.options import PmiCap, PmiFloor
from wordstill.distil.recipe import Recipe

app = new_app("Look words up.")

Count = Annotated[int, typer.Option("-k", help="How many words to list.")]


@app.command()
def thesaurus(
    word: str,
    space: SpaceName = None,
    k: Count = 10,
    why: Annotated[bool, typer.Option("--why", help="Show the closest pair of sentences for each.")] = False,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Show the thesaurus entry for WORD. Example: query thesaurus music --why"""
    with open_store(db, create=False) as store:
        entry = query.thesaurus(store, word, k, space=space, why=why)
    if not why or form is not Format.TABLE:
        print_rows(entry, form)
        return
    for row in entry:
        frequency = "" if row["frequency"] is None else f", frequency {row['frequency']:,}"
        print(printable(f"{row['rank']}. {row['neighbour']} ({row['score']:.3f}{frequency})"))
        for sentence in filter(None, (row["sentence"], row["neighbour_sentence"])):
            print("   " + printable(sentence))


@app.command()
def neighbours(
    word: str, space: SpaceName = None, k: Count = 10, form: RowFormat = Format.TABLE, db: Db = None
) -> None:
    """List the words nearest to WORD. Example: query neighbours music -k 500"""
    with open_store(db, create=False) as store:
        print_rows(query.neighbours(store, word, k, space=space), form)


@app.command()
def similarity(
    first: str, second: str, space: SpaceName = None, form: RowFormat = Format.TABLE, db: Db = None
) -> None:
    """Give the cosine of two words. Example: query similarity music art"""
    with open_store(db, create=False) as store:
        score = query.similarity(store, first, second, space=space)
    print_rows([{"first": first, "second": second, "score": score}], form)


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
    name: Annotated[str | None, typer.Argument(help="Show this space's recipe.")] = None,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the spaces, or show the recipe of one."""
    with open_store(db) as store:
        found = query.spaces(store, name)
    if name is not None and form is Format.TABLE:
        print_rows(
            [{"setting": key, "value": str(value)} for key, value in sorted(found[0]["recipe"].items())], form
        )
    else:
        print_rows(found, form, ["space", "is_default", "corpus", "words", "dimensions", "thesaurus_depth"])
    if not found:
        log.info("The store has no space yet. Build one with `distil run`.")


def main() -> None:
    run_app(app)
