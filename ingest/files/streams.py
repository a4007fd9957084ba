"""Read a file or standard input in blocks of bounded size, decompressing it according to its content."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

from wordstill.db.errors import InputError

BLOCK_BYTES = 1 << 18
STANDARD_INPUT = Path("-")
COMPRESSION_SUFFIXES = (".bz2", ".gz", ".xz", ".zst")

_ARCHIVES = {b"7z\xbc\xaf": "7-Zip", b"PK\x03\x04": "ZIP"}
_BZ2_STREAM = re.compile(rb"BZh[1-9]1AY&SY")
_LARGEST_PIECE, _LARGEST_UNPACKED_PIECE = 4 << 20, 32 << 20


def name_of(path: Path) -> str:
    """Return the name of an input for use in messages."""
    return "Standard input" if path == STANDARD_INPUT else str(path)


def require_readable(path: Path) -> Path:
    """Return `path`, or raise InputError if it does not exist and is not standard input.

    Checking early makes a mistyped last path fail before any work is done on the first.
    """
    if path != STANDARD_INPUT and not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    return path


def read_blocks(path: Path, threads: int = 1) -> Iterator[bytes]:
    """Yield a file's decompressed content in blocks.

    If the file is damaged, everything before the damage is yielded before the error is raised.
    """
    return decompress(raw_blocks(path), name_of(path), threads)


def raw_blocks(path: Path) -> Iterator[bytes]:
    """Yield a file's bytes in blocks, as they are."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            while block := file.read(BLOCK_BYTES):
                yield block
    except OSError as error:
        raise InputError(f"Cannot read {name_of(path)}: {error.strerror}. Check the path.") from None


def decompress(raw: Iterator[bytes], name: str, threads: int = 1) -> Iterator[bytes]:
    """Yield a stream's content, decompressing it if its first bytes show bzip2, xz, gzip or Zstandard."""
    start = next(raw, b"")
    raw = chain([start], raw)
    for magic, archive in _ARCHIVES.items():
        if start.startswith(magic):
            raise InputError(
                f"{name} is a {archive} archive (as Word and Excel files are). Unpack it, or save it as "
                "text or CSV."
            )
    try:
        if re.match(rb"BZh[1-9](?:1AY&SY|\x17rE8P)", start):
            yield from _in_parallel(raw, threads) if threads > 1 else _streams(raw, bz2.BZ2Decompressor)
        elif start.startswith(b"\xfd7zXZ\x00"):
            yield from _streams(raw, lambda: lzma.LZMADecompressor(memlimit=1 << 30))
        elif start.startswith(b"\x1f\x8b"):
            unpacked = gzip.open(io.BufferedReader(_AsFile(raw)))  # noqa: SIM115 - holds no descriptor
            yield from iter(lambda: unpacked.read1(BLOCK_BYTES), b"")
        elif start.startswith(b"\x28\xb5\x2f\xfd"):
            import pyarrow

            stream = pyarrow.CompressedInputStream(io.BufferedReader(_AsFile(raw)), "zstd")
            yield from iter(lambda: stream.read(BLOCK_BYTES), b"")
        else:
            yield from raw
    except EOFError:
        raise InputError(f"{name} ends early, in the middle of its compressed data.") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name} is damaged ({error}).") from None


def _streams(raw: Iterator[bytes], new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """Decompress concatenated streams.

    Python's own readers would mistake a damaged later stream for the end of the file.
    """
    decompressor = None
    for block in raw:
        while block or (decompressor and not decompressor.needs_input):
            if decompressor is None:
                if not (block := block.lstrip(b"\0")):  # xz allows padding.
                    break
                decompressor = new_decompressor()
            if unpacked := decompressor.decompress(block, BLOCK_BYTES):
                yield unpacked
            block = b""
            if decompressor.eof:
                block, decompressor = decompressor.unused_data, None
    if decompressor:
        raise EOFError


def _in_parallel(raw: Iterator[bytes], threads: int) -> Iterator[bytes]:
    """Decompress a multistream bz2 file in threads, in pieces that consist of whole streams.

    From the first piece that cannot be handled this way, the rest is decompressed serially.
    """
    pending: deque[tuple[bytes, Future[list[bytes] | None]]] = deque()
    rest, more = b"", True
    with ThreadPoolExecutor(threads) as executor:
        while True:
            while more and len(pending) <= threads:
                rest += (block := next(raw, b""))
                more = bool(block) and len(rest) < _LARGEST_PIECE
                if cut := max((found.start() for found in _BZ2_STREAM.finditer(rest)), default=0):
                    pending.append((rest[:cut], executor.submit(_unpack_piece, rest[:cut])))
                    rest = rest[cut:]
            if not pending or (blocks := pending[0][1].result()) is None:
                break
            pending.popleft()
            yield from blocks
    yield from _streams(chain((piece for piece, _ in pending), [rest], raw), bz2.BZ2Decompressor)


def _unpack_piece(piece: bytes) -> list[bytes] | None:
    """Return the decompressed blocks of a piece of a bz2 file.

    Return None if it is damaged, was cut at bytes that only look like a header, or expands too far.
    """
    blocks, size = [], 0
    try:
        for block in _streams(iter([piece]), bz2.BZ2Decompressor):
            blocks.append(block)
            if (size := size + len(block)) > _LARGEST_UNPACKED_PIECE:
                return None
    except (EOFError, OSError):
        return None
    return blocks


class _AsFile(io.RawIOBase):
    """Wraps an iterator of blocks as a readable binary file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._unread = blocks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._unread = self._unread or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size
