"""Write a file atomically: it appears complete or not at all."""

import bz2
import gzip
import lzma
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from wordstill.db.errors import InputError

_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    # Leave the name and time out of the gzip header, so that equal exports are identical files.
    ".gz": lambda file: gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}


@contextmanager
def replacing(path: Path, *, compress: bool = True, private: bool = False) -> Iterator[IO[bytes]]:
    """Yield a stream whose content replaces `path` once the block ends without an error.

    The content is compressed if the name ends in .gz, .bz2 or .xz, unless `compress` is false. A `private`
    file can be read only by its owner.
    """
    if path == Path("-"):
        raise InputError("This cannot go to standard output. Give the name of a file to write.")
    # Renaming over a device or a pipe would remove it.
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Give the name of a file to write.")
    target = path.resolve()  # Replace a symbolic link's target, and keep the link.
    temporary = target.with_name(f".wordstill-{uuid.uuid4().hex}.part")
    try:
        with _new_file(temporary, 0o600 if private else 0o666) as file:
            with _COMPRESSORS.get(path.suffix.lower() if compress else "", nullcontext)(file) as stream:
                yield stream
            file.flush()
            os.fsync(file.fileno())
        if target.exists() and not private:
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check that its folder exists, is writable and has room."
        ) from None
    finally:
        if temporary.exists():
            temporary.unlink()


@contextmanager
def _new_file(path: Path, mode: int) -> Iterator[IO[bytes]]:
    """Create a file and yield it for writing.

    Where the system allows, the file gets its name only when it is complete, so a killed process leaves
    nothing behind.
    """
    anonymous_fd = None
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            anonymous_fd = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    if anonymous_fd is None:
        with os.fdopen(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode), "wb") as file:
            yield file
        return
    with os.fdopen(anonymous_fd, "wb") as file:
        yield file
        # Passing any `src_dir_fd` makes Python call linkat, which unlike link follows the /proc symlink.
        os.link(f"/proc/self/fd/{anonymous_fd}", path, src_dir_fd=anonymous_fd)
