"""Define the commands that tell a word's senses apart, and relate meanings across spaces."""

from typing import Annotated, Any

import typer

from wordstill import distil
from wordstill.db.console.commands import JOBS, RAY, SPACE, VERBOSE, RowFormat, command, option
from wordstill.db.console.messages import log, suggest
from wordstill.db.console.output import Format, print_rows
from wordstill.db.console.progress import counted
from wordstill.db.spaces import find_space, words_in
from wordstill.db.store import Store
from wordstill.distil.cli.shared import HARDWARE, app
from wordstill.distil.options import SENSE_WORDS

TOP = option("top", int, None, f"With no WORDS: how many to take. Default: {SENSE_WORDS}.", min=1)
MODEL = option("model", str, None, "A multilingual Sentence-BERT model, to pair the words of two languages.")


@command(app, SPACE, TOP, *HARDWARE, JOBS, RAY, VERBOSE)
def senses(
    store: Store,
    words: Annotated[list[str] | None, typer.Argument(help="Default: key terms and frequent words.")] = None,
    output_format: RowFormat = Format.TABLE,
    **options: Any,
) -> None:
    """Tell the senses of WORDS apart, by clustering their mentions. Example: distil senses log key"""
    name = find_space(store.connection, options.pop("space", None)).name
    print_rows(found := distil.find_senses(store, words or (), name, **options), output_format)
    several = sum(row["senses"] > 1 for row in found)
    log.info("Stored the senses of %s, %s with more than one.", counted(len(found), "word"), f"{several:,}")
    if found:
        suggest("query", "senses", found[0]["word"], "--space", name)


@command(app, MODEL, *HARDWARE, JOBS, RAY, VERBOSE)
def align(
    store: Store,
    space: str,
    to: Annotated[str, typer.Option(metavar="OTHER", help="The other space.")],
    **options: Any,
) -> None:
    """Fit the map between two spaces, of one language or two. Example: distil align english --to german"""
    report = distil.align(store, space, to, **options)
    pairs = counted(report.pairs, "likely translation" if report.model else "shared word")
    log.info(
        "Aligned %s and %s on %s. Held-out ones have a mean cosine of %.2f.", space, to, pairs, report.cosine
    )
    suggest("query", "counterparts", *words_in(store.connection, space, 1), "--space", space, "--other", to)
