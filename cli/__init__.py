"""Start the executables: `wordstill`, and the short names `db`, `ingest`, `distil` and `query`.

This module imports almost nothing, so that it is ready for Ctrl-C before the slow imports begin.
"""

import os
import signal
import sys
from functools import cache
from importlib import import_module

INTERRUPTED = 128 + signal.SIGINT
PROGRAMS = ("ingest", "distil", "query", "db")
USAGE = """\
Usage: wordstill PROGRAM COMMAND [OPTIONS]

  Distil a corpus into word vectors and a thesaurus. Example: wordstill query thesaurus war

Programs:
  ingest  Load text, or ready-made word vectors, into the store.
  distil  Turn a corpus into word vectors and a thesaurus.
  query   Look words up.
  db      Look after the store and its server.

Options:
  --version   Show the version and exit.
  -h, --help  Show this message and exit."""


def main() -> None:
    """Run the program that the executable, or else its first argument, names."""
    presses = []

    def on_ctrl_c(*_: object) -> None:
        presses.append(True)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        _dispatch()
    except BaseException as ending:
        signal.signal(signal.SIGINT, _stop_at_once)  # Python's shutdown can take a while.
        # A library that is interrupted may raise an error of its own, such as ImportError.
        if not presses or (isinstance(ending, SystemExit) and ending.code != INTERRUPTED):
            raise
        _say_stopped()
        sys.exit(INTERRUPTED)


def _stop_at_once(*_: object) -> None:
    """End the process without waiting for Python's shutdown."""
    _say_stopped()
    os._exit(INTERRUPTED)


@cache
def _say_stopped() -> None:
    """Say that the command was stopped, once however often Ctrl-C is pressed."""
    # A signal handler cannot use print(), which the signal may have interrupted.
    os.write(2, b"Stopped. Nothing is lost, and the same command finishes the job.\n")


def _dispatch() -> None:
    program = os.path.basename(sys.argv[0]).removesuffix(".exe")  # noqa: PTH119 (pathlib is slow to import)
    if program not in PROGRAMS:
        program = sys.argv.pop(1) if len(sys.argv) > 1 else "--help"
        sys.argv[0] = f"wordstill {program}"
    if program in PROGRAMS:
        from wordstill.db.console.messages import run_app

        run_app(import_module(f"wordstill.{program}.cli").app)
    elif program == "--version":
        print("wordstill", import_module("importlib.metadata").version("wordstill"))
    elif program in ("-h", "--help"):
        print(USAGE)
    else:  # The argument is not repeated, since it could be a URL with a password.
        print(f"{USAGE}\n\nError: Start with one of the programs: {', '.join(PROGRAMS)}.", file=sys.stderr)
        sys.exit(2)
