"""Define the commands of `db`."""

from pathlib import Path
from typing import Any

import typer

from wordstill import db as library
from wordstill.db.console.commands import JOBS, Db, RowFormat, Yes, command, new_app, option
from wordstill.db.console.messages import confirm_deletion, log, suggest
from wordstill.db.console.output import Format, print_rows
from wordstill.db.store import Store

app = new_app("Look after the store and its server.")


@app.command()
def status(db: Db = None, output_format: RowFormat = Format.TABLE) -> None:
    """Show the server's state and what the store holds. Starts nothing."""
    print_rows([library.status(db)], output_format)


@app.command()
def start(db: Db = None) -> None:
    """Start the embedded server. Other commands do this themselves."""
    library.start(db)
    log.info("The store is ready.")
    suggest("ingest", "list" if library.status(db)["corpora"] else "wikipedia")


@app.command()
def stop(db: Db = None) -> None:
    """Stop the embedded server."""
    log.info("The server has stopped." if library.stop(db) else "The server was not running.")


@app.command()
def url(db: Db = None) -> None:
    """Print the store's URL, less any password. Example: psql "$(db url)" """
    print(library.url(db))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def psql(context: typer.Context, db: Db = None) -> None:
    """Open psql on the store; other arguments go to psql. Example: db psql -c 'TABLE wordstill.spaces'"""
    raise typer.Exit(library.psql(db, context.args))


@app.command()
def upgrade(db: Db = None) -> None:
    """Migrate the store to this release's format."""
    log.info("The store has the latest format, %s.", library.upgrade(db))


@app.command()
def backup(file: Path, db: Db = None) -> None:
    """Save the whole store in one file, while it is in use. Example: db backup store.backup"""
    log.info("Saved the store in %s (%.1f MB).", file, library.backup(db, file) / 1e6)


@command(app, option("replace", bool, False, "Delete all that the store holds now."), JOBS)
def restore(file: Path, db: Db = None, **options: Any) -> None:
    """Load a backup into an empty store. Example: db restore store.backup --db postgresql://ada@host/name"""
    library.restore(db, file, **options)
    log.info("Restored the store from %s.", file)
    suggest("query", "spaces")


@command(app)
def prune(store: Store, yes: Yes = False) -> None:
    """Delete unused token vectors, replaced sentences that no space cites, and leftovers of killed runs."""
    if not any((counts := library.prune(store, dry_run=True).counts).values()):
        from wordstill.db.maintenance.vacuuming import vacuum  # The other commands start without it.

        vacuum(store.connection)  # A killed erasure may have left its words in the planner's statistics.
        log.info("There is nothing to prune.")
        return
    confirm_deletion(counts, "No space depends on them. A later run encodes again what it needs.", yes=yes)
    library.prune(store)
    log.info("Pruned. New rows will reuse the room.")
