"""Read a file or standard input in blocks of bounded size, decompressing it according to its content."""

import bz2
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from wordstill.db.errors import InputError
from wordstill.db.workers.local import in_order

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Item = TypeVar("Item")

BLOCK_BYTES = 1 << 18
STANDARD_INPUT = Path("-")
COMPRESSION_SUFFIXES = (".bz2", ".gz", ".xz", ".zst")

_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {  # By a pattern for the first bytes.
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2.BZ2Decompressor,
    rb"\x1f\x8b": partial(zlib.decompressobj, wbits=31),
    rb"\xfd7zXZ\x00": partial(lzma.LZMADecompressor, memlimit=1 << 30),
    rb"\x28\xb5\x2f\xfd": zstd.ZstdDecompressor,
}
_BZ2_STREAM = re.compile(rb"BZh[1-9]1AY&SY")
_LARGEST_PIECE, _MOST_AHEAD = 4 << 20, 8 << 20  # In packed and in unpacked bytes.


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


def read_ahead(
    items: Iterator[Item], size: int, size_of: Callable[[Any], int] = len
) -> tuple[list[Item], Iterator[Item]]:
    """Return the first items, until their sizes add up to `size`, and an iterator over all the items.

    If reading fails, the error is put off until the iterator reaches that point.
    """
    start: list[Item] = []

    def then_raise(error: InputError) -> Iterator[Item]:
        yield from start
        raise error

    try:
        while size > 0 and (item := next(items, None)) is not None:
            start.append(item)
            size -= size_of(item)
    except InputError as error:
        return start, then_raise(error)
    return start, chain(start, items)


def decompress(raw: Iterator[bytes], name: str, threads: int = 1) -> Iterator[bytes]:
    """Yield a stream's content, decompressing it if its first bytes show bzip2, xz, gzip or Zstandard."""
    start = next(raw, b"")
    raw = chain([start], raw)
    if start.startswith((b"PK\x03\x04", b"7z\xbc\xaf")):
        raise InputError(f"{name} is a ZIP or 7-Zip archive. Unpack it, or save it as text or CSV.")
    kind = next((kind for magic, kind in _DECOMPRESSORS.items() if re.match(magic, start)), None)
    if kind is bz2.BZ2Decompressor and threads > 1:
        # A thread unpacks the start of a piece, which is usually all of it, and leaves any rest to this one.
        tasks = ((None, (read_ahead, _streams(one, kind, name), _MOST_AHEAD)) for one in _pieces(raw))
        with ThreadPoolExecutor(threads) as executor:
            for _, (_, blocks) in in_order(executor.submit, tasks, threads):
                yield from blocks
    else:
        yield from _streams(raw, kind, name) if kind else raw


def _streams(raw: Iterator[bytes], new_decompressor: Callable[[], Any], name: str) -> Iterator[bytes]:
    """Decompress concatenated streams.

    Python's own readers would mistake a damaged later stream for the end of the file.
    """
    decompressor, unpacked = None, b""
    for block in raw:
        while block or (decompressor and len(unpacked) == BLOCK_BYTES):
            if decompressor is None and not (block := block.lstrip(b"\0")):  # xz allows padding.
                break
            decompressor = decompressor or new_decompressor()
            try:
                if unpacked := decompressor.decompress(block, BLOCK_BYTES):
                    yield unpacked
            except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
                raise InputError(f"{name} is damaged ({error}).") from None
            block = getattr(decompressor, "unconsumed_tail", b"")  # Only zlib hands its input back.
            if decompressor.eof:
                block, decompressor = decompressor.unused_data, None
    if decompressor:
        raise InputError(f"{name} ends early, in the middle of its compressed data.")


def _pieces(raw: Iterator[bytes]) -> Iterator[Iterator[bytes]]:
    """Cut a multistream bz2 file into pieces of whole streams. A very long stream starts the last."""
    rest = b""
    while len(rest) < _LARGEST_PIECE and (block := next(raw, b"")):
        rest += block
        if cut := max((found.start() for found in _BZ2_STREAM.finditer(rest)), default=0):
            yield iter([rest[:cut]])
            rest = rest[cut:]
    yield chain([rest], raw)
