"""Open a file of vectors, which may be the only member of a ZIP archive."""

import io
import lzma
import re
import shlex
import zipfile
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError
from wordstill.ingest.files.streams import BLOCK_BYTES, STANDARD_INPUT, decompress, read_blocks

_NOT_VECTORS = re.compile(r"(^|/)(\.|__MACOSX/|(readme|licen[cs]e)[^/]*$|meta\.json$|$)", re.IGNORECASE)


class _BlockFile(io.RawIOBase):
    """Presents an iterator of blocks as a file, for `io.BufferedReader`."""

    def __init__(self, blocks: Iterator[bytes], name: str) -> None:
        self.name, self._blocks, self._rest = name, filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def as_file(blocks: Iterator[bytes], name: str) -> BinaryIO:
    """Return a file that reads these blocks, and cannot seek."""
    return io.BufferedReader(_BlockFile(blocks, name), BLOCK_BYTES)


def file_starts_with(path: Path, start: bytes) -> bool:
    """Return whether `path` is a regular file that starts with these bytes.

    A pipe gives False without being read, since it can be read only once.
    """
    if path == STANDARD_INPUT or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start


def read_content(path: Path) -> Generator[bytes, None, None]:
    """Yield the decompressed content of a file, or of the one file of vectors in a ZIP archive."""
    if file_starts_with(path, b"PK\x03\x04"):
        yield from decompress(_only_member(path), str(path))
    else:
        yield from read_blocks(path)


def _only_member(path: Path) -> Generator[bytes, None, None]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not _NOT_VECTORS.search(name)]
            if not names:
                raise InputError(f"The archive {path} holds no file of vectors. Check the path.")
            if len(names) > 1:
                raise InputError(
                    f"The archive {path} holds several files: {some_of(names)}. Unpack one, or pipe it in: "
                    f"{shlex.join(['unzip', '-p', str(path), names[-1]])} | ingest vectors - --name NAME"
                )
            with archive.open(names[0]) as member:
                yield from iter(lambda: member.read(BLOCK_BYTES), b"")
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError) as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Fetch it again.") from None
    except RuntimeError:
        raise InputError(f"{path} has a password, or is packed in an unusual way. Unpack it first.") from None
