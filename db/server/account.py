"""Run PostgreSQL's programs as a non-root user, because they refuse to run as root."""

import os
import pwd
from pathlib import Path
from typing import Any

from wordstill.db.errors import StoreError

_WORKING_FOLDER = Path("/proc/self/cwd")


def server_uid() -> int:
    """Return the user id that the server runs under: the caller's, or that of `nobody` under root."""
    return os.geteuid() or _nobody().pw_uid


def hand_to_server(own_folder: Path) -> None:
    """Give the server's account a folder that Wordstill has created."""
    if os.geteuid() == 0:
        os.chown(own_folder, _nobody().pw_uid, _nobody().pw_gid, follow_symlinks=False)


def path_for_server(data: Path) -> str:
    """Return the path by which a process that starts inside the data folder can reach it.

    Under root, a parent folder may be closed to the server's account. Linux's link to the working folder
    bypasses the parents, so no permissions need to change.
    """
    return str(_WORKING_FOLDER if os.geteuid() == 0 and _WORKING_FOLDER.exists() else data)


def process_options(data: Path) -> dict[str, Any]:
    """Return the `subprocess` arguments for running a PostgreSQL program in the data folder.

    The caller's locale and PG* variables are deliberately not passed on.
    """
    options: dict[str, Any] = {"cwd": data, "env": {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}}
    if os.geteuid() == 0:
        options |= {"user": _nobody().pw_uid, "group": _nobody().pw_gid, "extra_groups": []}
    return options


def _nobody() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("nobody")
    except KeyError:
        raise StoreError(
            "PostgreSQL does not run as root, and there is no user `nobody` to run it as. "
            "Create that user, or run Wordstill as an ordinary one."
        ) from None
