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
from wordstill.distil.encoder.batches import CPU_BATCH_PIECES, GPU_BATCH_PIECES, run_batches
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.encoder.loading import load_model

LABELS = ("entailment", "neutral", "contradiction")

_HEAD = ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight", "classifier.bias")


class EntailmentModel:
    """Gives the log-probability of each of `LABELS`, for a premise and a hypothesis."""

    def __init__(self, files: ModelFiles, device: str, precision: str) -> None:
        try:
            names = json.loads((files.folder / "config.json").read_text(encoding="utf-8"))["id2label"]
            places = {name.lower(): int(place) for place, name in names.items()}
            self._order = [places[label] for label in LABELS]
            with safe_open(files.folder / "model.safetensors", "pt") as weights:
                self._head = [weights.get_tensor(name).float() for name in _HEAD]
        except (KeyError, OSError, SafetensorError):
            raise ModelError(
                f"{files.name} is not a DeBERTa classifier with the labels {', '.join(LABELS)}."
            ) from None
        self._layer, self.model = files.layers, load_model(files, {files.layers}, device, precision)

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Matrix:
        """Return a row for each pair of premise and hypothesis."""
        inputs = self.model.pieces.joined(pairs)
        lengths = np.array([len(ids) for ids in inputs])
        order = np.argsort(lengths, kind="stable")
        size = CPU_BATCH_PIECES if self.model.device.type == "cpu" else GPU_BATCH_PIECES
        batches = np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // size)) + 1)
        tasks = ((batch, ([inputs[place] for place in batch],)) for batch in batches if len(batch))
        answers = np.empty((len(pairs), len(LABELS)), dtype=np.float32)
        with closing(run_batches(self.model, self._forward, tasks)) as results:
            for batch, values in results:
                answers[batch] = values
        return answers

    @torch.inference_mode()
    def _forward(self, inputs: list[tuple[int, ...]]) -> Matrix:
        first_pieces = torch.tensor([0, *accumulate(map(len, inputs[:-1]))])
        states = self.model.forward(inputs, first_pieces, {self._layer})[self._layer].float().cpu()
        pooled = functional.gelu(functional.linear(states, *self._head[:2]))
        return functional.linear(pooled, *self._head[2:]).log_softmax(1)[:, self._order].numpy()
