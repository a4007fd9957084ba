"""Encode targets in batches of similar length, running each distinct input once."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordstill.distil.encoder.encodings import INPUT_TABLE, Encoding
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.encoder.loading import load_model
from wordstill.distil.encoder.pieces import Target

# On a CPU larger batches fall out of the cache, and smaller ones leave the cores short of work.
CPU_BATCH_PIECES = 2048
GPU_BATCH_PIECES = 16_384

_Input = tuple[int, ...]
_Readers = list[tuple[int, tuple[int, ...]]]  # (index of a target, its positions)


class Encoded(NamedTuple):
    """`vectors[e][i]` belongs to encoding e and the target at index `targets[i]`."""

    targets: list[int]
    vectors: Sequence[NDArray[np.float32]]


class Encoder:
    """Reads several encodings from one pass. They must agree on masking and on the window."""

    def __init__(
        self, files: ModelFiles, *encodings: Encoding, device: str = "auto", precision: str = "auto"
    ) -> None:
        self.encodings, self._unit_sentences = encodings, files.normalises_sentences
        self._layers = {layer for encoding in encodings for layer in encoding.layers} - {INPUT_TABLE}
        self.model = load_model(files, self._layers or {0}, device, precision)
        self._batch_pieces = CPU_BATCH_PIECES if self.model.device.type == "cpu" else GPU_BATCH_PIECES

    def encode(self, targets: Sequence[Target]) -> Iterator[Encoded]:
        """Yield batches in no set order. A target with no piece that the model knows is in none."""
        readers: dict[_Input, _Readers] = {}
        first = self.encodings[0]
        for index, found in enumerate(
            self.model.pieces.find(targets, masked=first.masked, window=first.window)
        ):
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
        targets, owners, counts, rows, start = [], [], [], [], 0
        for number, ids in enumerate(batch):
            for index, positions in readers[ids]:
                targets.append(index)
                owners.append(number)
                counts.append(len(positions))
                rows += [start + position for position in positions]
            start += len(ids)
        reads_all = any(encoding.whole_sentence for encoding in self.encodings)
        read = torch.arange(start) if reads_all else torch.tensor(rows)
        states = self.model.forward(batch, read, self._layers) if self._layers else {}
        if any(INPUT_TABLE in encoding.layers for encoding in self.encodings):
            states[INPUT_TABLE] = self.model.input_table[
                torch.tensor([id_ for ids in batch for id_ in ids])[read]
            ]
        vectors = []
        for encoding in self.encodings:
            # In fp32, since half-precision sums can overflow.
            mixed = torch.stack([states[layer].float().cpu() for layer in encoding.layers]).mean(0)
            if encoding.whole_sentence:
                pooled = _means(mixed, [len(ids) for ids in batch])[owners]
                pooled = torch.nn.functional.normalize(pooled) if self._unit_sentences else pooled
            else:
                pooled = _means(mixed[rows] if reads_all else mixed, counts)
            vectors.append(pooled.numpy())
        return Encoded(targets, vectors)


def _means(rows: Tensor, lengths: list[int]) -> Tensor:
    return torch.segment_reduce(rows, "mean", lengths=torch.tensor(lengths))
