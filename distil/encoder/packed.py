"""Run an optimised forward pass for BERT-family models, on sentences concatenated without padding.

Q, K and V come from one matrix product. GELU and the residual sums are fused into the products before them,
and weights are prepacked. After its attention, the last layer that is needed runs only at the positions that
are read. Only a GPU pads a little, since there each further length costs more in kernel launches than padding
does.
"""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from wordstill.distil.encoder.cached_prompt import CachedPrompt
from wordstill.distil.encoder.hardware import attention_kernels, to_device
from wordstill.distil.encoder.products import FloatProduct, Int8Product

# Up to here, two batched products beat the fused kernel on a CPU. On Apple's GPUs, that kernel is wrong for
# short inputs in torch 2.8 to 2.11.
LONGEST_FOR_PLAIN_ATTENTION = 128
GPU_LENGTH_RATIO = 1.5  # On a GPU, sentences are padded to the longest that is within this ratio of them.

_FAMILY = {"bert", "roberta", "xlm-roberta", "camembert", "mpnet", "deberta-v2"}


def _is_deberta_v3(config: Any) -> bool:
    """Tell whether a DeBERTa model has the layout of version 3, which `DisentangledScores` assumes."""
    return (
        config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and getattr(config, "position_buckets", -1) > 0
        and not getattr(config, "conv_kernel_size", 0)
        and getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
    )


class DisentangledScores:
    """Scores one layer's queries against its keys, with DeBERTa's two terms for position (He et al. 2021).

    The positions' own queries and keys are the same for every input, so they are projected only once.
    """

    def __init__(self, encoder: Any, layer: Any, dtype: torch.dtype, device: torch.device) -> None:
        attention, positions = layer.attention.self, encoder.get_rel_embedding()
        self._queries, self._keys = (
            project(positions).view(len(positions), attention.num_attention_heads, -1).permute(1, 2, 0)
            for project in (attention.query_proj, attention.key_proj)
        )
        self._queries, self._keys = self._queries.to(device, dtype), self._keys.to(device, dtype)
        distances = encoder.get_rel_pos(torch.empty(1, encoder.max_relative_positions, 1))[0]
        buckets = (distances + len(positions) // 2).clamp(0, len(positions) - 1)
        self._buckets = buckets.to(device)
        # By length. Reading them back from a GPU would wait for all its work.
        self._first_used, self._last_used = buckets[0].tolist(), buckets[:, 0].tolist()

    def __call__(self, query: Tensor, key: Tensor) -> Tensor:
        """Return the scaled scores. Both inputs have the shape (sentences, heads, length, width)."""
        length = query.shape[2]
        used = slice(self._first_used[length - 1], self._last_used[length - 1] + 1)
        scores = query @ key.transpose(2, 3)
        places = (self._buckets[:length, :length] - used.start).expand(scores.shape)
        scores += (query @ self._keys[:, :, used]).gather(3, places)
        scores += (key @ self._queries[:, :, used]).gather(3, places.transpose(2, 3)).transpose(2, 3)
        return scores.mul_((3 * query.shape[3]) ** -0.5)


def can_pack(model: Any) -> bool:
    """Return whether `PackedModel` supports this model's architecture."""
    config = model.config
    return (
        config.model_type in _FAMILY
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
        and (config.model_type != "deberta-v2" or _is_deberta_v3(config))
    )


def _product(parts: Sequence[Any], dtype: torch.dtype, device: torch.device) -> FloatProduct | Int8Product:
    """Merge linear layers that share an input into one matrix product."""
    weight, bias = torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts])
    if dtype == torch.int8:
        return Int8Product(weight, bias)
    return FloatProduct(weight.to(device, dtype), bias.to(device, dtype))


def _norm(norm: Any, dtype: torch.dtype, device: torch.device) -> Callable[[Tensor], Tensor]:
    kept = torch.float32 if device.type == "cpu" else dtype  # On a CPU the scales stay in fp32 at no cost.
    weight, bias, eps = norm.weight.to(device, kept), norm.bias.to(device, kept), norm.eps
    return lambda rows: functional.layer_norm(rows, weight.shape, weight, bias, eps)


class _Layer:
    def __init__(self, layer: Any, dtype: torch.dtype, device: torch.device) -> None:
        attention = layer.attention
        if hasattr(attention, "attn"):  # MPNet's names
            query, key, value = attention.attn.q, attention.attn.k, attention.attn.v
            output, norm = attention.attn.o, attention.LayerNorm
        else:
            suffix = "_proj" if hasattr(attention.self, "query_proj") else ""  # DeBERTa's names
            query, key, value = (getattr(attention.self, name + suffix) for name in ("query", "key", "value"))
            output, norm = attention.output.dense, attention.output.LayerNorm
        self.projections = _product([query, key, value], dtype, device)
        self.output, self.attention_norm = _product([output], dtype, device), _norm(norm, dtype, device)
        self.expand = _product([layer.intermediate.dense], dtype, device)
        self.contract = _product([layer.output.dense], dtype, device)
        self.final_norm = _norm(layer.output.LayerNorm, dtype, device)

    def finish(self, attended: Tensor, hidden: Tensor) -> Tensor:
        hidden = self.attention_norm(self.output.plus(attended, hidden))
        return self.final_norm(self.contract.plus(self.expand(hidden, gelu=True), hidden))


@dataclass(frozen=True)
class _Group:
    """Describes adjacent sentences of like length, which go through attention as one batch."""

    rows: slice
    is_piece: NDArray[np.bool_]  # (sentences, length), and false where a sentence is padded.
    bias: Tensor | None  # Added to the attention scores. It also masks any padding.


class PackedModel:
    """Runs the first `depth` layers of a BERT-family model on concatenated, unpadded sentences."""

    def __init__(
        self, model: Any, depth: int, dtype: torch.dtype, device: torch.device, longest: int
    ) -> None:
        # A GPU gets its own copy of the embeddings, so that only token ids are sent to it.
        self._embeddings = model.embeddings if device.type == "cpu" else deepcopy(model.embeddings).to(device)
        self._dtype, self._device = dtype if dtype.is_floating_point else torch.float32, device
        self.pads = device.type != "cpu"
        self._heads = model.config.num_attention_heads
        self._first_position = first_position(model)
        self._layers = [_Layer(layer, dtype, device) for layer in model.encoder.layer[:depth]]
        self._scorers = [
            DisentangledScores(model.encoder, layer, self._dtype, device)
            if model.config.model_type == "deberta-v2"
            else None
            for layer in model.encoder.layer[:depth]
        ]
        self._bias = None
        if model.config.model_type == "mpnet":
            # The position bias depends on distance alone, so one table serves every length.
            bias = model.encoder.compute_position_bias(torch.empty(1, longest, 1))
            self._bias = bias.to(device, self._dtype)

    @torch.inference_mode()
    def cache_prompt(self, pieces: Sequence[int], before: int) -> CachedPrompt | None:
        """Run a prompt without its word, which will come after so many pieces. DeBERTa cannot do this."""
        if any(self._scorers):
            return None
        states = self([pieces], torch.arange(len(pieces)), set(range(len(self._layers))))
        shape = len(pieces), 3, self._heads, -1
        projected = [layer.projections(states[n]).view(shape) for n, layer in enumerate(self._layers)]
        keys, values = ([own[:, part] for own in projected] for part in (1, 2))
        return CachedPrompt(keys, values, before, self._bias)

    def __call__(
        self,
        sequences: Sequence[Sequence[int]],
        rows: Tensor,
        layers: set[int],
        prompt: CachedPrompt | None = None,
    ) -> dict[int, Tensor]:
        """Return the hidden states of `layers` at `rows`, which index the concatenated sequences.

        With a `prompt`, each sequence is only the pieces of a word.
        """
        groups = self._groups(sequences, self.pads and not prompt)
        is_piece = np.concatenate([group.is_piece.ravel() for group in groups])
        ids = np.zeros(len(is_piece), np.int64)
        ids[is_piece] = np.fromiter(chain.from_iterable(sequences), np.int64)
        rows = to_device(np.flatnonzero(is_piece)[rows.numpy()], self._device)
        hidden, states = self._embed(to_device(ids, self._device), groups, prompt.before if prompt else 0), {}
        with attention_kernels(self._device):
            for number, (layer, scorer) in enumerate(zip(self._layers, self._scorers, strict=True)):
                if number in layers:
                    states[number] = hidden[rows]
                in_prompt = partial(prompt.attend, number) if prompt else None
                attended = self._attend(groups, scorer, in_prompt, layer.projections(hidden).chunk(3, dim=1))
                if layer is self._layers[-1]:
                    return states | {number + 1: layer.finish(attended[rows], hidden[rows])}
                hidden = layer.finish(attended, hidden)
        return {0: hidden[rows]}

    def _groups(self, sequences: Sequence[Sequence[int]], pads: bool) -> list[_Group]:
        groups, start = [], 0
        for _, members in groupby(map(len, sequences), _length_class if pads else None):
            lengths = np.array(list(members))
            is_piece = np.arange(lengths.max()) < lengths[:, None]
            groups.append(_Group(slice(start, start + is_piece.size), is_piece, self._bias_for(is_piece)))
            start += is_piece.size
        return groups

    def _bias_for(self, is_piece: NDArray[np.bool_]) -> Tensor | None:
        length = is_piece.shape[1]
        bias = None if self._bias is None else self._bias[:, :, :length, :length].contiguous()
        if not is_piece.all():
            is_padding = to_device(~is_piece[:, None, None], self._device)
            mask = torch.zeros_like(is_padding, dtype=self._dtype).masked_fill_(is_padding, -math.inf)
            bias = mask if bias is None else bias + mask
        if bias is not None and self._device.type == "cuda":
            # The fused kernel would copy it in every layer, unless each row starts at a multiple of 8.
            bias = functional.pad(bias, (0, -length % 8))[..., :length]
        return bias

    def _embed(self, ids: Tensor, groups: list[_Group], offset: int) -> Tensor:
        tables = self._embeddings
        positions = offset + np.concatenate([np.indices(group.is_piece.shape)[1].ravel() for group in groups])
        summed = tables.word_embeddings(ids)
        if tables.position_embeddings is not None:
            summed += tables.position_embeddings(to_device(positions + self._first_position, self._device))
        if getattr(tables, "token_type_embeddings", None) is not None:
            summed += tables.token_type_embeddings.weight[0]
        embedded: Tensor = tables.LayerNorm(summed).to(self._dtype)
        return embedded

    def _attend(
        self,
        groups: list[_Group],
        scorer: DisentangledScores | None,
        in_prompt: Callable[[Tensor, Tensor, Tensor], Tensor] | None,
        queries_keys_values: Sequence[Tensor],
    ) -> Tensor:
        attended = torch.empty_like(queries_keys_values[0], memory_format=torch.contiguous_format)
        for group in groups:
            shape = (*group.is_piece.shape, self._heads, -1)
            query, key, value = (part[group.rows].view(shape).transpose(1, 2) for part in queries_keys_values)
            if in_prompt:
                mixed = in_prompt(query, key, value)
            elif scorer or (self._device.type != "cuda" and shape[1] <= LONGEST_FOR_PLAIN_ATTENTION):
                scores = (scorer or _scaled_dot_products)(query, key)
                mixed = (scores if group.bias is None else scores.add_(group.bias)).softmax(-1) @ value
            else:
                mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=group.bias)
            attended[group.rows].view(shape).transpose(1, 2).copy_(mixed)
        return attended


def _length_class(length: int) -> int:
    return int(math.log(length, GPU_LENGTH_RATIO))


def _scaled_dot_products(query: Tensor, key: Tensor) -> Tensor:
    return (query @ key.transpose(2, 3).contiguous()).mul_(query.shape[-1] ** -0.5)


def first_position(model: Any) -> int:
    """Return the position id of a sentence's first token.

    It is 0, except in models such as RoBERTa and MPNet, which start after their padding index.
    """
    padding = getattr(getattr(model, "embeddings", None), "padding_idx", None)
    return 0 if padding is None else int(padding) + 1
