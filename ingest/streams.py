"""Read a file or standard input as bytes, decompressing it according to its content."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

from wordstill.db.errors import InputError

BLOCK_BYTES = 1 << 18
STANDARD_INPUT = Path("-")

_DECOMPRESSORS: dict[bytes, Any] = {b"BZh": bz2.open, b"\x1f\x8b": gzip.open, b"\xfd7zXZ\x00": lzma.open}
_ARCHIVES = {b"7z\xbc\xaf": "7-Zip", b"PK\x03\x04": "ZIP", b"\x28\xb5\x2f\xfd": "Zstandard"}


def name_of(path: Path) -> str:
    return "Standard input" if path == STANDARD_INPUT else str(path)


def read_blocks(path: Path) -> Iterator[bytes]:
    """Yield the content in blocks of bounded size. All that precedes a fault is yielded before its error."""
    name = name_of(path)
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
        stream = _decompressed(cast(io.BufferedReader, raw), name)
        try:
            while block := stream.read1(BLOCK_BYTES):
                yield block
        except EOFError:
            raise InputError(f"{name} ends early, in the middle of its compressed data.") from None
        except (OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{name} is damaged ({error}).") from None


def _decompressed(stream: io.BufferedReader, name: str) -> io.BufferedIOBase:
    start = stream.peek(8)
    for magic, archive in _ARCHIVES.items():
        if start.startswith(magic):
            raise InputError(
                f"{name} is a {archive} archive. Unpack it first; bz2, gz and xz need no unpacking."
            )
    for magic, decompressor in _DECOMPRESSORS.items():
        if start.startswith(magic):
            decompressed: io.BufferedIOBase = decompressor(stream)
            return decompressed
    return stream
