"""Run an executable, and write its messages, questions and errors to the terminal."""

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
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import psycopg

from wordstill.db.console.output import printable
from wordstill.db.errors import WordstillError, explain_database_error
from wordstill.db.server import location

log = logging.getLogger("wordstill")


def suggest(*command: str) -> None:
    """Name the command that usually comes next, ready to paste."""
    log.info("Next: %s", _ready_to_paste(command))


def confirm_deletion(counts: Mapping[str, int], *consequences: str, yes: bool) -> None:
    """Say what will go, and end the command unless the user agrees."""
    log.info("This deletes, for good:")
    for label, number in counts.items():
        if number:
            log.info("  %s: %s", label, f"{number:,}")
    for consequence in consequences:
        log.info("%s", consequence)
    if not yes:
        confirm("Nothing was deleted.")


def confirm(otherwise: str) -> None:
    """End the command with the message `otherwise`, unless the user is at a terminal and agrees to go on."""
    import typer  # Worker processes log through this module, and start without it.

    if not (sys.stdin and sys.stdin.isatty()):
        raise WordstillError(f"{otherwise} Add --yes to go ahead.")
    if not typer.confirm("Go ahead?", err=True):
        raise WordstillError(otherwise)


def _ready_to_paste(command: Sequence[str]) -> str:
    """Write a command with the executable and the --db that this one was given, less any password."""
    words = ["wordstill", *command] if sys.argv[0].startswith("wordstill ") else list(command)
    for option, following in pairwise([*sys.argv, ""]):
        flag, _, value = option.partition("=")
        if flag == "--db":
            words += [flag, location.describe(location.resolve(value or following))]
    return shlex.join(words)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        clear_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        print(clear_progress_bar + prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def run_app(app: Callable[[], object]) -> None:
    """Run a command. Results go to stdout, messages to stderr, and a user's mistake has no traceback."""
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # The collector would otherwise walk torch's million objects again and again while they are imported,
    # and once more at exit: seconds in all.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_collection)
    sys.unraisablehook = _interrupt_again
    try:
        _check_arguments()
        app()
    except WordstillError as error:
        _fail(f"{error.message}\n  {_ready_to_paste(error.command)}" if error.command else str(error))
    except psycopg.Error as error:
        if (explained := explain_database_error(error)) is None:
            raise
        _fail(str(explained))
    except OSError as error:
        if error.errno == errno.ENOSPC:
            _fail(
                f"The disk of {error.filename or tempfile.gettempdir()} is full. Free some space, "
                "or set TMPDIR for temporary files, and run the command again. Finished work is kept."
            )
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # It comes with torch for CUDA, and would report its objects as leaks.
        gc.freeze()


def _interrupt_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Send Ctrl-C again if it landed in a destructor, where Python drops it."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(unraisable)


def _check_arguments() -> None:
    """Refuse a stray URL, whose password a later message would quote, and text that is not valid UTF-8."""
    for before, argument in pairwise(sys.argv):
        if location.URL_WITH_PASSWORD.match(argument) and before not in ("--db", "--source"):
            _fail("A database URL was given without its option. Put --db before it.")
        # Python reads each invalid byte as a surrogate.
        if any("\ud800" <= one <= "\udfff" for one in argument) and not os.path.lexists(argument):
            _fail("An argument is not valid UTF-8. Set the terminal's encoding to UTF-8.")


def _fail(message: str) -> None:
    log.error("%s", message)
    sys.exit(1)
