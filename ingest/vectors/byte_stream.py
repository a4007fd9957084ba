"""Read a stream of blocks by length or up to a delimiter."""

from collections.abc import Iterator


class ByteStream:
    """Buffers an iterator of blocks, and tracks how many bytes have been read."""

    def __init__(self, blocks: Iterator[bytes], name: str) -> None:
        self.name = name
        self.position = 0
        self._blocks, self._buffer = blocks, bytearray()

    def peek(self, size: int) -> bytes:
        """Return the next `size` bytes, or fewer at the end, without consuming them."""
        while len(self._buffer) < size and self._extend():
            pass
        return bytes(self._buffer[:size])

    def read(self, size: int) -> bytes:
        """Consume and return the next `size` bytes, or fewer at the end."""
        taken = self.peek(size)
        del self._buffer[:size]
        self.position += len(taken)
        return taken

    def read_until(self, delimiter: bytes, most: int) -> bytes | None:
        """Consume the bytes up to and including the one-byte `delimiter`, and return those before it.

        Return None if the delimiter is not within `most` bytes.
        """
        while (found := self._buffer.find(delimiter, 0, most)) < 0:
            if len(self._buffer) >= most or not self._extend():
                return None
        return self.read(found + 1)[:-1]

    def rest(self, size: int) -> Iterator[bytes]:
        """Return an iterator over the remaining bytes, in blocks of `size`."""
        return iter(lambda: self.read(size), b"")

    def _extend(self) -> bool:
        block = next(self._blocks, None)
        self._buffer += block or b""
        return block is not None
