"""Define the errors that are meant for users. Each message names a cause and a remedy."""

import shlex
from collections.abc import Sequence

import psycopg
from psycopg import errors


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


class ModelError(WordstillError):
    """The language model cannot be loaded, or cannot do what was asked."""


def explain_database_error(error: psycopg.Error) -> StoreError | None:
    """Translate a fault of the server or its set-up. Anything else is a bug and keeps its traceback."""
    cause = error.diag.message_primary or str(error).partition("\n")[0]
    if isinstance(error, errors.DiskFull):
        return StoreError(f"The server's disk is full ({cause}). Free some space and run the command again.")
    if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
        return StoreError(f"The server refused: {cause}. Connect as the role that owns the schema wordstill.")
    if isinstance(error, errors.QueryCanceled):
        return StoreError(f"The server stopped a statement: {cause}. Raise the role's statement_timeout.")
    if isinstance(error, psycopg.OperationalError):
        # A server with no room for its write-ahead log may die without telling its clients why.
        hint = "" if error.sqlstate else " If it fails again, check that the server's disk is not full."
        return StoreError(
            f"The database failed: {cause}. Finished work is kept; run the command again.{hint}"
        )
    return None
