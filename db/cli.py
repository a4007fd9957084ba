"""The `db` executable."""

from pathlib import Path
from typing import Annotated

import typer

from wordstill.db.console.commands import (
    Db,
    Jobs,
    RowFormat,
    Yes,
    confirm_deletion,
    log,
    new_app,
    run_app,
    suggest,
)
from wordstill.db.console.output import Format, print_rows
from wordstill.db.maintenance import admin, pruning
from wordstill.db.store import open_store

app = new_app("Look after the store and its server.")


@app.command()
def status(db: Db = None, form: RowFormat = Format.TABLE) -> None:
    """Show the server's state and what the store holds. Starts nothing."""
    print_rows([admin.status(db)], form)


@app.command()
def start(db: Db = None) -> None:
    """Start the embedded server. Other commands do this themselves."""
    admin.start(db)
    log.info("The store is ready.")
    suggest("ingest", "list" if admin.status(db)["corpora"] else "wikipedia")


@app.command()
def stop(db: Db = None) -> None:
    """Stop the embedded server."""
    log.info("The server has stopped." if admin.stop(db) else "The server was not running.")


@app.command()
def url(db: Db = None) -> None:
    """Print the store's URL, less any password. Example: psql "$(db url)" """
    print(admin.url(db))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def psql(context: typer.Context, db: Db = None) -> None:
    """Open psql on the store; other arguments go to psql. Example: db psql -c 'TABLE wordstill.spaces'"""
    raise typer.Exit(admin.psql(db, context.args))


@app.command()
def upgrade(db: Db = None) -> None:
    """Migrate the store to this release's format."""
    log.info("The store has the latest format, %s.", admin.upgrade(db))


@app.command()
def backup(file: Path, db: Db = None) -> None:
    """Save the whole store in one file, while it is in use. Example: db backup store.backup"""
    from wordstill.db.maintenance.backups import backup

    log.info("Saved the store in %s (%.1f MB).", file, backup(db, file) / 1e6)


@app.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Delete all that the store holds now.")] = False,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Load a backup into an empty store. Example: db restore store.backup --db postgresql://ada@host/name"""
    from wordstill.db.maintenance.restoring import restore

    restore(db, file, replace=replace, jobs=jobs)
    log.info("Restored the store from %s.", file)
    suggest("query", "spaces")


@app.command()
def prune(yes: Yes = False, db: Db = None) -> None:
    """Delete unused token vectors, replaced sentences that no space cites, and leftovers of killed runs."""
    with open_store(db, create=False) as store:
        if not any((counts := pruning.prune(store, dry_run=True).counts).values()):
            log.info("There is nothing to prune.")
            return
        kept = "No space depends on them. A later run encodes again what it needs."
        confirm_deletion(counts, kept, yes=yes)
        pruning.prune(store)
    log.info("Pruned. New rows will reuse the room.")


def main() -> None:
    run_app(app)
