"""The commands `distil update`, `add` and `remove`."""

from collections import Counter
from typing import Annotated

import typer

from wordstill import distil
from wordstill.db.console.commands import (
    Db,
    Jobs,
    Ray,
    RowFormat,
    SpaceName,
    Yes,
    confirm_deletion,
    log,
    suggest,
)
from wordstill.db.console.output import Format, print_rows
from wordstill.db.console.progress import counted, some_of
from wordstill.db.spaces import find_space
from wordstill.db.store import open_store
from wordstill.distil.cli.options import Device, Precision, Top

CHANGES_IN_A_TABLE = 20


def update(
    space: Annotated[str | None, typer.Argument(help="Default: the default space.")] = None,
    top: Top = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Choose every word's mentions again.")] = False,
    device: Device = "auto",
    precision: Precision = "auto",
    form: RowFormat = Format.TABLE,
    db: Db = None,
    jobs: Jobs = None,
    ray: Ray = None,
) -> None:
    """Bring a space up to date with its corpus, and list what changed. Example: distil update wiki-pmi"""
    with open_store(db, jobs=jobs, ray=ray, create=False) as store:
        report = distil.update(store, space, top=top, fresh=fresh, device=device, precision=precision)
    print_rows(report.changes[: CHANGES_IN_A_TABLE if form is Format.TABLE else None], form)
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
    if form is Format.TABLE and len(report.changes) > CHANGES_IN_A_TABLE:
        log.info(
            "The table shows the first %d. With --format csv or json, an update lists all.",
            CHANGES_IN_A_TABLE,
        )


def add(
    words: Annotated[list[str], typer.Argument(help="Words, or phrases in quotation marks.")],
    space: SpaceName = None,
    device: Device = "auto",
    precision: Precision = "auto",
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Place new words in a space, with no rebuild. Example: distil add anarchist 'civil war'"""
    with open_store(db, jobs=jobs, create=False) as store:
        name = find_space(store.connection, space).name
        added = distil.add_words(store, words, name, device=device, precision=precision)
    if not added:
        log.info("The space %s already has %s. There is nothing to do.", name, some_of(words))
        return
    log.info("Added %s to %s: %s.", counted(len(added), "word"), name, some_of(added))
    suggest("query", "thesaurus", added[0], "--space", name)


def remove(space: str, yes: Yes = False, db: Db = None) -> None:
    """Delete a space, with its thesaurus and its own inputs. Example: distil remove sample-pmi"""
    with open_store(db, create=False) as store:
        plan = distil.remove_space(store, space, dry_run=True)
        dependents = ", ".join(plan.dependent_spaces)
        confirm_deletion(
            plan.counts,
            f"The spaces that go are: {', '.join(plan.removed_spaces)}.",
            f"These were made from it, and go on answering: {dependents}."
            if dependents
            else "No space depends on it.",
            yes=yes,
        )
        distil.remove_space(store, space)
    log.info("Removed %s. Its token vectors stay for other runs, until `db prune`.", space)
