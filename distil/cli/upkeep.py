"""Define the commands that change a published space, or choose the default one."""

from collections import Counter
from typing import Annotated, Any

import typer

from wordstill import distil
from wordstill.db.console.commands import JOBS, RAY, SPACE, VERBOSE, RowFormat, Yes, command, option
from wordstill.db.console.messages import confirm_deletion, log, suggest
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.console.progress import counted, some_of
from wordstill.db.errors import InputError
from wordstill.db.settings import settings_of
from wordstill.db.spaces import find_space, words_in
from wordstill.db.store import Store
from wordstill.db.verdicts import has_verdicts
from wordstill.distil.cli.shared import HARDWARE, app, option_for, suggest_look_up
from wordstill.distil.options import Judging, Recipe
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH

CHANGES_IN_A_TABLE = 20

FRESH = option("fresh", bool, False, "Choose and encode every word's mentions as a new build would.")


@command(app, option_for(settings_of(Recipe)["top"]), FRESH, *HARDWARE, JOBS, RAY, VERBOSE)
def update(
    store: Store,
    space: Annotated[str | None, typer.Argument(help="Default: the default space.")] = None,
    output_format: RowFormat = Format.TABLE,
    **options: Any,
) -> None:
    """Bring a space up to date with its corpus, and list what changed. Example: distil update wiki-pmi"""
    report = distil.update(store, space, **options)
    shown = report.changes[:CHANGES_IN_A_TABLE] if output_format is Format.TABLE else report.changes
    print_rows(shown, output_format)
    if not report.built:
        log.info("The space %s is up to date.", report.space)
        return
    kinds = Counter(row["change"] for row in report.changes)
    log.info(
        "Updated %s: %s, %s added, %s removed, %s with other words among their 10 nearest. Encoded %s.",
        report.space,
        counted(report.words, "word"),
        *(f"{kinds[kind]:,}" for kind in ("added", "removed", "changed")),
        counted(report.encoded, "mention"),
    )
    if len(shown) < len(report.changes):
        log.info("The table shows the first %d. With --format csv or json, an update lists all.", len(shown))


@command(
    app,
    option("corpus", str, None, "Default: the last to be ingested."),
    option(
        "model",
        str,
        None,
        "A Sentence-BERT model's name or folder. Default: the index's own.",
    ),
    *HARDWARE,
    JOBS,
    RAY,
    VERBOSE,
)
def index(store: Store, **options: Any) -> None:
    """Build a corpus's search index, or bring it up to date. Example: distil index --corpus articles"""
    report = distil.index(store, **options)
    log.info(
        "The search index of %s has %s: %s added, %s removed. Encoded %s.",
        report.corpus,
        counted(report.documents, "document"),
        *(f"{count:,}" for count in (report.added, report.removed)),
        counted(report.encoded, "passage"),
    )
    suggest("query", "search", *words_in(store.connection, report.space, 1), "--corpus", report.corpus)


@command(app, SPACE, *HARDWARE, JOBS, VERBOSE)
def add(
    store: Store,
    words: Annotated[list[str], typer.Argument(help="Words, or phrases in quotation marks.")],
    **options: Any,
) -> None:
    """Place new words in a space, with no rebuild. Example: distil add anarchist 'civil war'"""
    name = find_space(store.connection, options.pop("space", None)).name
    if not (added := distil.add_words(store, words, name, **options)):
        log.info("The space %s already has %s. There is nothing to do.", name, some_of(words))
        return
    log.info("Added %s to %s: %s.", counted(len(added), "word"), name, some_of(added))
    suggest("query", "thesaurus", added[0], "--space", name)


@command(app)
def remove(store: Store, space: str, yes: Yes = False) -> None:
    """Delete a space, with its thesaurus and its own inputs. Example: distil remove sample-pmi"""
    plan = distil.remove_space(store, space, dry_run=True)
    dependents = ", ".join(plan.dependent_spaces)
    fate = (
        f"These were made from it, and go on answering: {dependents}."
        if dependents
        else "No space depends on it."
    )
    confirm_deletion(plan.counts, f"The spaces that go are: {', '.join(plan.removed_spaces)}.", fate, yes=yes)
    distil.remove_space(store, space)
    log.info("Removed %s. Its token vectors stay for other runs, until `db prune`.", space)
    if has_verdicts(store.connection, space):
        log.info("So do its verdicts, which a new space of that name would obey.")


@command(
    app,
    SPACE,
    option("k", int, DEFAULT_DEPTH, "Neighbours to keep for each word."),
    option("exact", bool, False, "Compare all pairs, however large the space."),
    JOBS,
)
def thesaurus(store: Store, **options: Any) -> None:
    """Build a space's thesaurus again. Example: distil thesaurus -k 200"""
    built = distil.build_thesaurus(store, **options)
    depth = counted(built.thesaurus_depth or 0, "neighbour")
    log.info("The thesaurus of %s has up to %s for each word.", built.name, depth)
    suggest_look_up(store, built.name)


@command(app, SPACE, *map(option_for, settings_of(Judging).values()), *HARDWARE, JOBS, RAY, VERBOSE)
def judge(store: Store, **options: Any) -> None:
    """Reorder a space's entries, and give each pair a relation. Example: distil judge --pairs 50000"""
    report = distil.judge(store, **options)
    log.info(
        "Judged %s of %s, %s of them with the entailment model: %s.",
        counted(sum(report.relations.values()), "pair"),
        report.space,
        f"{report.with_model:,}",
        ", ".join(f"{count:,} {relation}" for relation, count in report.relations.items()) or "none",
    )
    suggest_look_up(store, report.space)


@command(app)
def default(
    store: Store,
    space: Annotated[
        str | None, typer.Argument(help="Keep this as the default, whatever is built later.")
    ] = None,
    unpin: Annotated[
        bool, typer.Option("--unpin", help="Let each run make its space the default again.")
    ] = False,
) -> None:
    """Pin the default space, or show it. Example: distil default sample-pmi"""
    if space is not None and unpin:
        raise InputError("Give a space to pin, or --unpin, but not both.")
    if space is not None or unpin:
        distil.pin_default(store, space)
    print(printable(find_space(store.connection).name))
