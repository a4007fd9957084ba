"""Pool the top layer into sentence embeddings, as a model's Sentence-BERT modules would."""

from collections.abc import Callable
from itertools import accumulate

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from wordstill.db.errors import ModelError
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
        ends = list(accumulate(lengths))
        if mode == "lasttoken":
            return states[[end - 1 for end in ends]]
        if mode == "cls":
            return states[[end - length + self._skipped for end, length in zip(ends, lengths, strict=True)]]
        if mode == "max":
            return torch.stack([own[self._skipped :].amax(0) for own in states.split(lengths)])
        places = torch.cat([torch.arange(length) for length in lengths]).to(states.device)[:, None]
        weights = (places >= self._skipped) * (places + 1.0 if mode == "weightedmean" else 1.0)
        totals = sums_of_runs(weights, lengths)
        return sums_of_runs(states * weights, lengths) / (totals.sqrt() if "sqrt" in mode else totals)


def sums_of_runs(rows: Tensor, lengths: list[int]) -> Tensor:
    """Return the sum of each consecutive run of rows. `segment_reduce` would do, but MPS lacks it."""
    owners = torch.repeat_interleave(torch.tensor(lengths)).to(rows.device)
    return rows.new_zeros(len(lengths), rows.shape[1]).index_add_(0, owners, rows)


def _dense_layer(module: Dense, device: torch.device) -> Callable[[Tensor], Tensor]:
    try:
        weights = {
            name: values.to(device, torch.float32) for name, values in load_file(module.weights).items()
        }
        weight, bias, shortcut = (
            weights["linear.weight"],
            weights.get("linear.bias"),
            weights.get("residual.weight"),
        )
    except (SafetensorError, KeyError):
        raise ModelError(f"{module.weights} is damaged. Fetch or save the model again.") from None
    activation = getattr(torch.nn, module.activation)()

    def layer(vectors: Tensor) -> Tensor:
        result: Tensor = activation(functional.linear(vectors, weight, bias))
        if module.has_residual:
            result = result + (vectors if shortcut is None else functional.linear(vectors, shortcut))
        return result

    return layer
