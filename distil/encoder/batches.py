"""Encode targets in batches of similar length, running each distinct input once."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.encoder.loading import load_model
from wordstill.distil.encoder.pieces import Target

# On a CPU larger batches fall out of the cache, and smaller ones leave the cores short of work.
CPU_BATCH_PIECES = 2048
GPU_BATCH_PIECES = 16_384

_Input = tuple[int, ...]
_Readers = list[tuple[int, tuple[int, ...]]]  # (index of a target, its positions)


class Encoded(NamedTuple):
    """`vectors[i]` belongs to the target at index `targets[i]`."""

    targets: list[int]
    vectors: NDArray[np.float32]


class Encoder:
    def __init__(
        self, files: ModelFiles, encoding: Encoding, *, device: str = "auto", precision: str = "auto"
    ) -> None:
        self.encoding = encoding
        self.model = load_model(files, set(encoding.layers), device, precision)
        self._batch_pieces = CPU_BATCH_PIECES if self.model.device.type == "cpu" else GPU_BATCH_PIECES

    def encode(self, targets: Sequence[Target]) -> Iterator[Encoded]:
        """Yield batches in no set order. A target with no piece that the model knows is in none."""
        readers: dict[_Input, _Readers] = {}
        for index, found in enumerate(self.model.pieces.find(targets, masked=self.encoding.masked)):
            if found:
                readers.setdefault(found.ids, []).append((index, found.positions))
        batches: list[list[_Input]] = []
        room = 0
        for ids in sorted(readers, key=len):
            if len(ids) > room:
                batches.append([])
                room = self._batch_pieces
            batches[-1].append(ids)
            room -= len(ids)
        # Short and long batches are mixed, so that the first few foretell the pace of the rest.
        random.Random(0).shuffle(batches)
        return (self._run(batch, readers) for batch in batches)

    @torch.inference_mode()
    def _run(self, batch: list[_Input], readers: dict[_Input, _Readers]) -> Encoded:
        targets, counts, rows, start = [], [], [], 0
        for ids in batch:
            for index, positions in readers[ids]:
                targets.append(index)
                counts.append(len(positions))
                rows += [start + position for position in positions]
            start += len(ids)
        states = self.model.forward(batch, torch.tensor(rows), set(self.encoding.layers))
        # In fp32, since half-precision sums can overflow.
        read = torch.stack([states[layer].float() for layer in self.encoding.layers]).mean(0).cpu()
        return Encoded(targets, torch.segment_reduce(read, "mean", lengths=torch.tensor(counts)).numpy())
