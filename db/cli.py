"""The `db` executable."""

import typer

from wordstill.db import admin
from wordstill.db.commands import Db, RowFormat, log, new_app, run_app, suggest
from wordstill.db.output import Format, print_rows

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


def main() -> None:
    run_app(app)
