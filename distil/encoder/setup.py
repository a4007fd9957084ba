"""Describe a model without importing torch, so that it can be loaded here or on another machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.files import ModelFiles, find_again


@dataclass(frozen=True)
class Setup:
    """All that is needed to load an encoder or, with no `encodings`, an entailment model."""

    files: ModelFiles
    encodings: tuple[Encoding, ...]
    device: str
    precision: str

    def load(self, threads: int) -> Any:
        """Return the `Encoder` or the `EntailmentModel`, and let it use up to `threads` threads."""
        from wordstill.distil.encoder import batches, entailment, hardware

        hardware.limit_threads(threads)
        if not self.encodings:
            return entailment.EntailmentModel(self.files, self.device, self.precision)
        return batches.Encoder(self.files, *self.encodings, device=self.device, precision=self.precision)


def run_on_node(setup: Setup, inputs: Sequence[Any]) -> Any:
    """Run a model on a node of a Ray cluster, which keeps the model loaded between tasks."""
    model = _loaded_on_node(setup)
    return list(model.encode(inputs)) if setup.encodings else model(inputs)


@lru_cache(maxsize=1)
def _loaded_on_node(setup: Setup) -> Any:
    return replace(setup, files=find_again(setup.files)).load(threads=1)
