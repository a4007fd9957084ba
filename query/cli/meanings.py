"""Define the commands that show a word's senses, and its meaning in another corpus or language."""

from typing import Annotated, Any

import typer
from rich.markup import escape

from wordstill import query
from wordstill.db.connection import Row
from wordstill.db.console.commands import SPACE, RowFormat, command, option
from wordstill.db.console.messages import log
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.query.cli.looking_up import COUNT, MIN_FREQUENCY, Count, app

NEIGHBOURS_SHOWN = 6


@command(app, SPACE)
def senses(
    store: Store, word: str, k: Count = 5, output_format: RowFormat = Format.TABLE, **options: Any
) -> None:
    """Show the senses of WORD, with typical sentences. Example: query senses bank"""
    listed = query.senses(store, word, k, **options)
    if output_format is not Format.TABLE:
        print_rows(listed, output_format)
        return
    for row in listed:
        interval = f", {row['share_low']:.0%} to {row['share_high']:.0%}" if row["mentions"] else ""
        share = "" if row["share"] is None else f" ({row['share']:.0%}{interval})"
        topic = f"topic {row['topic']}{share}: {', '.join(row['topic_words'] or [])}"
        print(printable(topic if row["topic_words"] else f"sense {row['topic']}{share}"))
        print(printable(f"  near: {', '.join(row['neighbours'])}"))
        if row["collocates"]:
            print(printable(f"  with: {', '.join(row['collocates'][:k])}"))
        for mention in row["examples"]:
            print(printable(f"  e.g.: {mention['sentence']}"))
    if listed[0]["share"] is None and listed[0]["examples"]:
        log.info("This is a guess from the word's neighbours. `distil senses WORD` reads its sentences.")


@command(app, option("k", int, 10, "How many neighbours to compare."), MIN_FREQUENCY)
def compare(
    store: Store,
    word: Annotated[str | None, typer.Argument(help="Default: list the words that differ most.")] = None,
    space: Annotated[list[str] | None, typer.Option(help="Give this twice.")] = None,
    n: Annotated[int, typer.Option("-n", help="How many words to list, if no WORD is given.")] = 20,
    output_format: RowFormat = Format.TABLE,
    **options: Any,
) -> None:
    """Compare meanings in two spaces. Example: query compare --space news --space biology"""
    if space is None or len(space) != 2 or space[0] == space[1]:
        raise InputError("Name two spaces, as in --space news --space biology. `query spaces` lists them.")
    first, second = space
    if word is None:
        found = query.most_changed(store, first, second, n=n, **options)
    else:
        found = query.compare(store, word, first, second, **options)
    if output_format is not Format.TABLE:
        print_rows(found, output_format)
    elif word is None:
        _print_changes(found, {"first": first, "second": second})
    else:
        headings = {"first": f"in {first}", "first_score": f"{first} score"}
        headings |= {"second": f"in {second}", "second_score": f"{second} score"}
        # A table's headings are read as markup.
        headed = [{escape(headings.get(key, key)): cell for key, cell in row.items()} for row in found]
        print_rows(headed, output_format)


def _print_changes(found: list[Row], names: dict[str, str]) -> None:
    for rank, row in enumerate(found, 1):
        figure = (
            f"overlap {row['overlap']:.2f}" if row["distance"] is None else f"distance {row['distance']:.2f}"
        )
        if row["expected"] is not None:
            figure += f", usually {row['expected']:.2f}: {'beyond' if row['is_changed'] else 'within'} chance"
        print(printable(f"{rank}. {row['word']} ({figure})"))
        for side, name in names.items():
            print(printable(f"   only in {name}: {', '.join(row[f'only_{side}'][:NEIGHBOURS_SHOWN])}"))
            if sentence := row[f"{side}_sentence"]:
                print(printable(f"     {sentence}"))


@command(app, SPACE, COUNT)
def counterparts(
    store: Store,
    word: str,
    other: Annotated[str, typer.Option(metavar="SPACE", help="The aligned space to answer from.")],
    output_format: RowFormat = Format.TABLE,
    **options: Any,
) -> None:
    """List WORD's equivalents in another space. Example: query counterparts table --space en --other de"""
    found = query.counterparts(store, word, other=other, **options)
    print_rows(found, output_format, [name for name in found[0] if any(row[name] for row in found)])
