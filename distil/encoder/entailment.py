"""Run a DeBERTa entailment model on pairs of sentences, by the encoder's packed path."""

import json
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch.nn import functional

from wordstill.db.errors import ModelError
from wordstill.db.vectors import Matrix
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.encoder.hardware import to_host
from wordstill.distil.encoder.loading import load_model
from wordstill.distil.encoder.runner import BatchRunner, Inputs

LABELS = ("entailment", "neutral", "contradiction")

_HEAD = ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight", "classifier.bias")


class EntailmentModel(BatchRunner[int, tuple[list[int], Matrix]]):
    """Gives the log-probability of each of `LABELS`, for a premise and a hypothesis."""

    def __init__(self, files: ModelFiles, device: str, precision: str) -> None:
        try:
            names = json.loads((files.folder / "config.json").read_text(encoding="utf-8"))["id2label"]
            places = {name.lower(): int(place) for place, name in names.items()}
            self._order = [places[label] for label in LABELS]
            with safe_open(files.folder / "model.safetensors", "pt") as weights:
                head = [weights.get_tensor(name) for name in _HEAD]
        except (KeyError, OSError, SafetensorError):
            raise ModelError(
                f"{files.name} is not a DeBERTa classifier with the labels {', '.join(LABELS)}."
            ) from None
        super().__init__(load_model(files, {files.layers}, device, precision))
        self._layer = files.layers
        self._head = [part.to(self.model.device, torch.float32) for part in head]

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Matrix:
        """Return a row for each pair of premise and hypothesis."""
        inputs = [(ids, index) for index, ids in enumerate(self.model.pieces.joined(pairs))]
        answers = np.empty((len(pairs), len(LABELS)), dtype=np.float32)
        with closing(self.run([(None, inputs)])) as results:
            for _, (indices, values) in results:
                answers[indices] = values[:, self._order]
        return answers

    @torch.inference_mode()
    def _forward(self, batch: Inputs[int]) -> tuple[list[int], Matrix]:
        inputs = [ids for ids, _ in batch]
        first_pieces = torch.tensor([0, *accumulate(map(len, inputs[:-1]))])
        states = self.model.forward(inputs, first_pieces, {self._layer})[self._layer].float()
        pooled = functional.gelu(functional.linear(states, *self._head[:2]))
        answers = functional.linear(pooled, *self._head[2:]).log_softmax(1)
        return [index for _, index in batch], to_host(answers)
