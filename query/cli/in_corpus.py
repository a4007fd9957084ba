"""Define the commands that look words up in a corpus, or search its index."""

import shlex
import shutil
from pathlib import Path
from typing import Any

from rich.cells import cell_len, set_cell_size

from wordstill import ingest, query
from wordstill.db.connection import Row
from wordstill.db.console.commands import CORPUS, RowFormat, command, option
from wordstill.db.console.messages import log
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError
from wordstill.db.settings import settings_of
from wordstill.db.spaces import space_or_none
from wordstill.db.store import Store
from wordstill.distil.options import Recipe
from wordstill.query.cli.looking_up import COUNT, MIN_FREQUENCY, Count, app
from wordstill.query.lookups import concordances
from wordstill.query.lookups.concordances import Measure, Position, Sort

LEMMAS = option("lemmas", bool, False, "Count all forms of its lemma: build, builds and built.")
PMI = [option(name, int, one.default, one.help) for name, one in settings_of(Recipe).items() if "pmi" in name]
POOLING_SPACE = option("space", str, None, "Count the forms that this space pools, in its corpus.")
PLACING = [
    option("position", Position, None, "Where the other word stands. Default: anywhere in the sentence."),
    option("window", int, concordances.DEFAULT_WINDOW, "How many tokens before or after."),
]
SEARCHING = [
    option("corpus", str, None, "Default: the last corpus ingested that has an index."),
    option("k", int, 10, "How many rows to list."),
]


@command(
    app,
    CORPUS,
    option("n", int, 10, "How many sentences to show."),
    option("seed", int, 0, "Another seed gives another sample."),
    LEMMAS,
)
def mentions(store: Store, word: str, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Show sentences that hold WORD. Example: query mentions "solar system" """
    _name_the_corpus(store, options)
    print_rows(query.mentions(store, word, **options), output_format, ["source", "sentence"])


@command(
    app,
    CORPUS,
    POOLING_SPACE,
    option("n", int, 20, "How many lines to show."),
    option("offset", int, 0, "How many lines to skip."),
    option("sort", Sort, "random", "By the words to the left or to the right, or in the corpus's order."),
    option("sample", int, concordances.SORTED_SAMPLE, "Sort a random sample of so many lines. 0: all."),
    option("containing", str, None, "List only lines with this word too.", metavar="WORD"),
    *PLACING,
    option("exact", bool, False, "List only this form of the word."),
    option("sense", int, None, "List only the sampled lines of this sense. See `query senses`.", metavar="N"),
)
def concordance(store: Store, word: str, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Show WORD in the middle of its lines. Example: query concordance table --sort left"""
    _name_the_corpus(store, options)
    if options.keys() & {"position", "window"} and not options.get("containing"):
        raise InputError("--position and --window say where another word stands. Name it with --containing.")
    if "window" in options and options.get("position", "sentence") == "sentence":
        raise InputError("--window counts tokens on one side. Add --position before or --position after.")
    lines = query.concordance(store, word, **options)
    if output_format is Format.TABLE:
        _print_aligned(lines)
    else:
        print_rows(lines, output_format)
    is_sorted = options.get("sort", "random") != "random"
    if not lines:
        hint = " Only a sample is sorted; --sample 0 sorts all."
        log.info("No line matches.%s", hint if is_sorted and options.get("offset") else "")
    elif len(lines) < (total := lines[0]["total"]):
        log.info("There are %s%s lines. -n shows more.", "about " * lines[0]["is_estimate"], f"{total:,}")
        if is_sorted and 0 < (sample := options.get("sample", concordances.SORTED_SAMPLE)) < total:
            log.info("A random %s of them were sorted. --sample 0 sorts all.", f"{sample:,}")


@command(
    app,
    CORPUS,
    LEMMAS,
    *PMI,
    *PLACING,
    option("measure", Measure, None, "Default: logdice with --position, --window or --space, and else pmi."),
    POOLING_SPACE,
)
def collocates(
    store: Store, word: str, k: Count = 20, output_format: RowFormat = Format.TABLE, **options: Any
) -> None:
    """List the words most tied to WORD. Example: query collocates acid --position before"""
    _name_the_corpus(store, options)
    print_rows(partners := query.collocates(store, word, k, **options), output_format)
    if not partners:
        log.info("No word shares enough sentences with %r. Try a lower --pmi-floor.", word)


@command(
    app,
    CORPUS,
    POOLING_SPACE,
    *PLACING,
    COUNT,
    option("sample", int, concordances.COLLOCATE_SAMPLE, "Count so many mentions of each word. 0: all."),
)
def contrast(
    store: Store, first: str, second: str, output_format: RowFormat = Format.TABLE, **options: Any
) -> None:
    """List the collocates that tell two words apart. Example: query contrast strong powerful"""
    _name_the_corpus(store, options)
    print_rows(found := query.contrast(store, first, second, **options), output_format)
    if not found:
        log.info("No collocate tells them apart. They may be forms of one word, or one may be too rare.")


@command(
    app,
    CORPUS,
    option("reference", str, None, "Compare with this corpus. Default: general language.", metavar="CORPUS"),
    MIN_FREQUENCY,
)
def terms(store: Store, k: Count = 20, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """List a corpus's key terms, best first. Example: query terms --corpus manual -k 100"""
    _name_the_corpus(store, options)
    print_rows(found := query.terms(store, k, **options), output_format)
    if not found:
        log.info("No term is both frequent enough and typical of this corpus. Try a lower --min-frequency.")


def _print_aligned(lines: list[Row]) -> None:
    """Print lines with their keywords in one column, cut to the terminal's width."""
    widest = max((cell_len(row["keyword"]) for row in lines), default=0)
    side = max((shutil.get_terminal_size((120, 0)).columns - widest) // 2 - 2, 20)
    for row in lines:
        before = set_cell_size(printable(row["before"].rstrip())[::-1], side)[::-1]
        after = set_cell_size(printable(row["after"].lstrip()), side)
        print(f"{before}  {printable(row['keyword'])}  {after}".rstrip())


def _name_the_corpus(store: Store, options: dict[str, Any]) -> None:
    """Say which corpus answers by default, if it is not the one that the other look-ups answer from."""
    if options.keys() & {"corpus", "space", "sense"}:
        return
    space, corpus = space_or_none(store.connection, None), find_corpus(store.connection)
    if space and space.corpus not in (None, corpus.name):
        log.info(
            "This looks in %s, the last corpus ingested. For that of the default space, add --corpus %s.",
            corpus.name,
            shlex.quote(space.corpus or ""),
        )


@command(app, *SEARCHING, option("among", Path, None, "Search only the ids in this file.", metavar="FILE"))
def search(store: Store, text: list[str], output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Find the documents that best answer TEXT. Example: query search storm door -white"""
    if "among" in options:
        options["among"] = ingest.read_ids(options["among"])
    _print_results(query.search(store, " ".join(text), **options), output_format)


@command(app, *SEARCHING)
def similar_documents(store: Store, id: str, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """List the documents that are most like the one with this ID. Example: query similar-documents 42"""
    _print_results(query.similar_documents(store, id, **options), output_format)


@command(app, *SEARCHING)
def suggest(store: Store, text: list[str], output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Complete a search that is being typed. Example: query suggest storm do"""
    print_rows(query.suggest(store, " ".join(text), **options), output_format)


def _print_results(found: list[Row], output_format: Format) -> None:
    titled = ["title"] * any(row["title"] for row in found)
    print_rows(found, output_format, ["rank", "document_id", "score", *titled, "snippet"])
    if not found:
        log.info("No document was found.")
