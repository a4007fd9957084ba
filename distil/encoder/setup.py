"""All that is needed to load an encoder, in a form that can be sent to another machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.files import ModelFiles, find_again
from wordstill.distil.encoder.pieces import Encoded, Target

if TYPE_CHECKING:
    from wordstill.distil.encoder.batches import Encoder


@dataclass(frozen=True)
class Setup:
    files: ModelFiles
    encodings: tuple[Encoding, ...]
    device: str
    precision: str

    def load(self, threads: int) -> "Encoder":
        import torch

        from wordstill.distil.encoder.batches import Encoder

        torch.set_num_threads(min(torch.get_num_threads(), threads))
        return Encoder(self.files, *self.encodings, device=self.device, precision=self.precision)


def encode_on_node(setup: Setup, targets: Sequence[Target]) -> list[Encoded]:
    return list(_loaded_on_node(setup).encode(targets))


@lru_cache(maxsize=1)
def _loaded_on_node(setup: Setup) -> "Encoder":
    return replace(setup, files=find_again(setup.files)).load(threads=1)
