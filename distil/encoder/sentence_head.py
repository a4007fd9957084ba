"""Pool the top layer into sentence embeddings, as a model's Sentence-BERT modules would."""

from collections.abc import Callable

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from wordstill.db.errors import ModelError
from wordstill.distil.encoder.hardware import to_device
from wordstill.distil.encoder.pieces import PieceFinder, Target
from wordstill.distil.encoder.sentence_modules import Dense, SentenceModules


class SentenceHead:
    """Prepares a model's input, and turns its states into one vector for each sentence."""

    def __init__(self, modules: SentenceModules, pieces: PieceFinder, device: torch.device) -> None:
        self._modules = modules
        self._skipped = 0 if modules.pools_prompt else pieces.length_as_opening(self._cased(modules.prompt))
        self._later = [
            _dense_layer(module, device) if isinstance(module, Dense) else functional.normalize
            for module in modules.later
        ]

    def prompted(self, target: Target) -> Target:
        """Return the target with the model's own prompt before it."""
        if not (self._modules.prompt or self._modules.is_lower_cased):
            return target
        sentence, start, end = target
        parts = self._modules.prompt + sentence[:start], sentence[start:end], sentence[end:]
        before, word, after = map(self._cased, parts)
        return Target(before + word + after, len(before), len(before) + len(word))

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        """Pool the concatenated states of sentences: (pieces, width) -> (sentences, width of the result)."""
        pooled = torch.cat([self._pool(mode, states, lengths) for mode in self._modules.pooling], dim=1)
        for layer in self._later:
            pooled = layer(pooled)
        return pooled

    def _cased(self, text: str) -> str:
        return text.lower() if self._modules.is_lower_cased else text

    def _pool(self, mode: str, states: Tensor, lengths: list[int]) -> Tensor:
        starts, device = np.cumsum(lengths) - lengths, states.device
        if mode == "lasttoken":
            return states[to_device(starts + lengths - 1, device)]
        if mode == "cls":
            return states[to_device(starts + self._skipped, device)]
        if mode == "max":
            return torch.stack([own[self._skipped :].amax(0) for own in states.split(lengths)])
        places = to_device(np.arange(len(states)) - starts.repeat(lengths), device)[:, None]
        weights = (places >= self._skipped) * (places + 1.0 if mode == "weightedmean" else 1.0)
        totals = sums_of_runs(weights, lengths)
        return sums_of_runs(states * weights, lengths) / (totals.sqrt() if "sqrt" in mode else totals)


def sums_of_runs(rows: Tensor, lengths: list[int]) -> Tensor:
    """Return the sum of each consecutive run of rows. `segment_reduce` would do, but MPS lacks it."""
    owners = to_device(np.arange(len(lengths)).repeat(lengths), rows.device)
    return rows.new_zeros(len(lengths), rows.shape[1]).index_add_(0, owners, rows)


def _dense_layer(module: Dense, device: torch.device) -> Callable[[Tensor], Tensor]:
    try:
        weights = {name: own.to(device, torch.float32) for name, own in load_file(module.weights).items()}
        weight = weights["linear.weight"]
    except (SafetensorError, KeyError):
        raise ModelError(f"{module.weights} is damaged. Fetch or save the model again.") from None
    bias, shortcut = weights.get("linear.bias"), weights.get("residual.weight")
    activation = getattr(torch.nn, module.activation)()

    def layer(vectors: Tensor) -> Tensor:
        result: Tensor = activation(functional.linear(vectors, weight, bias))
        if module.has_residual:
            result = result + (vectors if shortcut is None else functional.linear(vectors, shortcut))
        return result

    return layer
