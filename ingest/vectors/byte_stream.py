"""A stream of blocks, read by length or up to a delimiter."""

from collections.abc import Iterator


class ByteStream:
    def __init__(self, blocks: Iterator[bytes], name: str) -> None:
        self.name = name
        self.position = 0
        self._blocks, self._held = blocks, bytearray()

    def peek(self, size: int) -> bytes:
        """The next `size` bytes, or fewer at the end."""
        while len(self._held) < size and self._extend():
            pass
        return bytes(self._held[:size])

    def read(self, size: int) -> bytes:
        taken = self.peek(size)
        del self._held[:size]
        self.position += len(taken)
        return taken

    def read_until(self, delimiter: bytes, most: int) -> bytes | None:
        """What precedes the one-byte `delimiter`, which is dropped. None if it is not within `most` bytes."""
        while (found := self._held.find(delimiter, 0, most)) < 0:
            if len(self._held) >= most or not self._extend():
                return None
        return self.read(found + 1)[:-1]

    def rest(self, size: int) -> Iterator[bytes]:
        return iter(lambda: self.read(size), b"")

    def _extend(self) -> bool:
        block = next(self._blocks, None)
        self._held += block or b""
        return block is not None
