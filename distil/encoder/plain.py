"""Run transformers' own forward pass on padded batches, for encoders that the packed pass cannot run."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

import torch
from torch import Tensor

from wordstill.distil.encoder.hardware import attention_kernels


class _StopForward(Exception):
    """Stops the forward pass once the last layer that is needed has run."""


class PlainModel:
    """Runs a transformers model. With `stop_early`, it stops before the first layer that is not needed."""

    def __init__(self, model: Any, *, stop_early: bool) -> None:
        self._model = model
        self._depth = model.config.num_hidden_layers
        stacks = (module for module in model.modules() if isinstance(module, torch.nn.ModuleList))
        stack = next((stack for stack in stacks if len(stack) == self._depth), None)
        self._stack = stack if stop_early else None

    def __call__(
        self, sequences: Sequence[Sequence[int]], rows: Tensor, layers: set[int]
    ) -> dict[int, Tensor]:
        """Return the hidden states of `layers` at `rows`, which index the concatenated sequences."""
        lengths = torch.tensor([len(sequence) for sequence in sequences])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        ids = torch.full(mask.shape, getattr(self._model.config, "pad_token_id", None) or 0)
        ids[mask] = torch.tensor([piece for sequence in sequences for piece in sequence])
        device = self._model.device
        inputs = {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}
        with attention_kernels(device):
            if self._stack is not None and max(layers) < self._depth:
                states = self._run_to(max(layers), self._stack, inputs)
            else:
                states = self._model(**inputs, output_hidden_states=True).hidden_states
        sentence, position = mask.nonzero()[rows].to(device).T
        return {layer: states[layer][sentence, position] for layer in layers}

    def _run_to(self, depth: int, stack: torch.nn.ModuleList, inputs: dict[str, Tensor]) -> list[Tensor]:
        states: list[Tensor] = []

        def record(_: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
            states.append(arguments[0] if arguments else next(iter(named.values())))
            if len(states) > depth:
                raise _StopForward

        with ExitStack() as hooks, suppress(_StopForward):
            for layer in stack:
                hooks.enter_context(layer.register_forward_pre_hook(record, with_kwargs=True))
            self._model(**inputs)
        return states
