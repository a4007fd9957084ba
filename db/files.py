"""Write a file whole or not at all."""

import bz2
import gzip
import lzma
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, cast

from wordstill.db.errors import InputError


@contextmanager
def replacing(path: Path, *, compress: bool = True, private: bool = False) -> Iterator[IO[bytes]]:
    """A stream, compressed as the name asks, whose content takes the place of `path` if all goes well."""
    if path == Path("-"):
        raise InputError("This cannot go to standard output. Give the name of a file to write.")
    # Renaming over a device or a pipe would remove it.
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Give the name of a file to write.")
    target = path.resolve()  # A link stays a link.
    temporary = target.with_name(f".wordstill-{uuid.uuid4().hex}.part")
    try:
        with _new_file(temporary, 0o600 if private else 0o666) as file:
            with _compressed(file, path.suffix.lower() if compress else "") as stream:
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
    """Where the system allows, it gets its name only when it is whole, so a kill leaves nothing behind."""
    nameless = None
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            nameless = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    if nameless is None:
        with os.fdopen(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode), "wb") as file:
            yield file
        return
    with os.fdopen(nameless, "wb") as file:
        yield file
        # Any `src_dir_fd` makes Python call linkat, which alone follows that link.
        os.link(f"/proc/self/fd/{nameless}", path, src_dir_fd=nameless)


def _compressed(file: IO[bytes], suffix: str) -> AbstractContextManager[IO[bytes]]:
    if suffix == ".gz":
        # With no name and no time inside, equal exports are equal files.
        return cast(IO[bytes], gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0))
    if suffix == ".bz2":
        return bz2.BZ2File(file, "wb")
    if suffix == ".xz":
        return lzma.LZMAFile(file, "wb")
    return nullcontext(file)
