"""Define the errors that are meant for users. Each message names a cause and a remedy."""

import re
import shlex
from collections.abc import Sequence
from importlib.util import find_spec

import psycopg
from psycopg import errors

_TRANSACTION_TIMEOUTS = ("25P03", "25P04")


class WordstillError(Exception):
    """The base of every error that a command prints without a traceback."""

    def __init__(self, message: str, *, command: Sequence[str] = ()) -> None:
        """Take the message and, if the remedy is one of Wordstill's commands, that `command`."""
        super().__init__(f"{message}\n  {shlex.join(command)}" if command else message)
        self.message, self.command = message, command


class StoreError(WordstillError):
    """The server or the store in it cannot be used."""


class InputError(WordstillError):
    """A file or an option cannot be used."""


class NotFound(WordstillError):
    """No such corpus, space or word."""


class NoStore(NotFound):
    """The folder or the database holds no store."""

    def __init__(self, place: str) -> None:
        super().__init__(f"There is no store in {place}. Check --db, or start one with `ingest text FOLDER`.")


class ModelError(WordstillError):
    """The language model cannot be loaded, or cannot do what was asked."""


def explain_database_error(error: psycopg.Error) -> StoreError | None:
    """Translate a fault of the server or its set-up. Anything else is a bug and keeps its traceback."""
    cause = error.diag.message_primary or str(error).partition("\n")[0]
    if isinstance(error, errors.DiskFull):
        return StoreError(f"The server's disk is full ({cause}). Free some space and run the command again.")
    if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
        return StoreError(f"The server refused: {cause}. Connect as the role that owns the schema wordstill.")
    is_undefined = isinstance(error, errors.UndefinedObject | errors.UndefinedFunction)
    if is_undefined and re.search(r'[".](halfvec|vector)\b', cause):  # Not found, or off the search path.
        return StoreError("pgvector has moved to another schema. Run `db upgrade`, and then try again.")
    if "max_locks_per_transaction" in (error.diag.message_hint or ""):
        return StoreError(
            "The server ran out of locks. Raise its max_locks_per_transaction (256 suits 2,000 spaces), "
            "restart it, and run the command again."
        )
    if isinstance(error, errors.QueryCanceled) or error.sqlstate in _TRANSACTION_TIMEOUTS:
        return StoreError(f"The server stopped the work: {cause}. Raise that timeout for the role.")
    if isinstance(error, psycopg.OperationalError):
        # A server with no room for its write-ahead log may die without telling its clients why.
        hint = "" if error.sqlstate else " If it fails again, check that the server's disk is not full."
        return StoreError(
            f"The database failed: {cause}. Finished work is kept; run the command again.{hint}"
        )
    return None


def require_gensim(purpose: str) -> None:
    """Raise an error unless gensim is installed. It is left out on the Pythons for which it has no build."""
    if not find_spec("gensim"):
        raise InputError(
            f"{purpose} needs gensim, which has no build for Python 3.14 or later. "
            "Install Wordstill under Python 3.13 for this; both can use the same store."
        )
