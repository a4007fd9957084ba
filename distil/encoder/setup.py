"""Describe an encoder without importing torch, so that it can be loaded here or on another machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from wordstill.db.errors import InputError
from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.files import ModelFiles, find_again
from wordstill.distil.encoder.pieces import Encoded, Target

if TYPE_CHECKING:
    from wordstill.distil.encoder.batches import Encoder

FASTEST = "fastest"  # As `auto`, but int8 where that is faster. A recipe asks for it with `allow_int8`.
# The significant bits of each precision. `auto` chooses among the floats, of which bf16 has the fewest.
BITS = {"auto": 8, "fp32": 24, "bf16": 8, "fp16": 11, "int8": 7}


@dataclass(frozen=True)
class Setup:
    """All that is needed to load an encoder."""

    files: ModelFiles
    encodings: tuple[Encoding, ...]
    device: str
    precision: str

    def load(self, threads: int) -> "Encoder":
        """Load the encoder, and let it use up to `threads` threads."""
        from wordstill.distil.encoder.batches import Encoder

        limit_threads(threads)
        return Encoder(self.files, *self.encodings, device=self.device, precision=self.precision)


def bits_of(precision: str) -> int:
    """Return the significant bits of a precision, by which precisions are compared."""
    if precision == FASTEST:
        return BITS["int8"]
    if precision not in BITS:
        raise InputError(f"There is no precision {precision!r}. Choose from: {', '.join(BITS)}.")
    return BITS[precision]


def limit_threads(threads: int) -> None:
    """Let torch use up to `threads` threads."""
    import torch

    torch.set_num_threads(min(_threads_at_start(), threads))


@cache
def _threads_at_start() -> int:
    """Return torch's own number of threads, from before any run lowered it."""
    import torch

    return torch.get_num_threads()


def encode_on_node(setup: Setup, targets: Sequence[Target]) -> list[Encoded]:
    """Encode on a node of a Ray cluster, which keeps the model loaded between tasks."""
    return list(_loaded_on_node(setup).encode(targets))


@lru_cache(maxsize=1)
def _loaded_on_node(setup: Setup) -> "Encoder":
    return replace(setup, files=find_again(setup.files)).load(threads=1)
