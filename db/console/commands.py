"""What the four executables share: options, messages and the handling of errors."""

import atexit
import errno
import gc
import io
import logging
import os
import shlex
import signal
import sys
import tempfile
import threading
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated

import psycopg
import typer

from wordstill.db.console.output import Format, printable
from wordstill.db.errors import WordstillError, explain_database_error
from wordstill.db.server import location

Db = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="FOLDER|URL",
        help="The store: a folder, or a postgresql:// URL. Default: WORDSTILL_DB, else your data folder.",
    ),
]
RowFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", min=1, help="Most workers and connections. Default: one for each core."),
]
Ray = Annotated[
    str | None,
    typer.Option("--ray", metavar="ADDRESS", help="Parse or encode on this Ray cluster: HOST:PORT, or auto."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]
CorpusName = Annotated[str | None, typer.Option("--corpus", help="Default: the last corpus ingested.")]
SpaceName = Annotated[str | None, typer.Option("--space", help="Default: the space of the last run.")]

log = logging.getLogger("wordstill")


def new_app(purpose: str) -> typer.Typer:
    app = typer.Typer(
        help=purpose,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # They print local variables, and so passwords.
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)
    return app


def suggest(*command: str) -> None:
    """Name the command that usually comes next, ready to paste."""
    log.info("Next: %s%s", shlex.join(command), _same_store())


def confirm_deletion(counts: Mapping[str, int], *consequences: str, yes: bool) -> None:
    """Say what will go, and end the command unless the user agrees."""
    log.info("This deletes, for good:")
    for label, number in counts.items():
        if number:
            log.info("  %s: %s", label, f"{number:,}")
    for consequence in consequences:
        log.info("%s", consequence)
    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise WordstillError("Nothing was deleted. Add --yes to go ahead.")
    if not typer.confirm("Go ahead?", err=True):
        raise WordstillError("Nothing was deleted.")


def _same_store() -> str:
    """This command's --db option, less any password."""
    for option, value in pairwise([*sys.argv, ""]):
        if option.partition("=")[0] == "--db":
            return " --db " + shlex.quote(
                location.describe(location.resolve(option.partition("=")[2] or value))
            )
    return ""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        clear_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        print(clear_progress_bar + prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def run_app(app: typer.Typer) -> None:
    """Run a command. Results go to stdout, messages to stderr, and a user's mistake has no traceback."""
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # The collector would otherwise walk torch's million objects again and again while they are imported,
    # and once more at exit: seconds in all.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.unraisablehook = _interrupt_again
    try:
        _check_arguments()
        app()
    except SystemExit as ending:
        if ending.code == 128 + signal.SIGINT:
            log.info("Stopped. Nothing is lost, and the same command finishes the job.")
        raise
    except WordstillError as error:
        _fail(str(error) + (_same_store() if error.command else ""))
    except psycopg.Error as error:
        if (explained := explain_database_error(error)) is None:
            raise
        _fail(str(explained))
    except OSError as error:
        if error.errno == errno.ENOSPC:
            _fail(
                f"The disk of {error.filename or tempfile.gettempdir()} is full. Free some space, "
                f"or set TMPDIR "
                "for temporary files, and run the command again. Finished work is kept."
            )
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")


def _interrupt_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a destructor."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(unraisable)


def _check_arguments() -> None:
    """Python keeps undecodable bytes as lone surrogates, which suit a path but not the database."""
    for argument in sys.argv[1:]:
        if printable(argument) != argument and not os.path.lexists(argument):
            try:
                argument.encode()
            except UnicodeEncodeError:
                _fail("An argument is not valid UTF-8. Set the terminal's encoding to UTF-8.")


def _fail(message: str) -> None:
    log.error("%s", message)
    sys.exit(1)
