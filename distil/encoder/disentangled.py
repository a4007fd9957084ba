"""Compute DeBERTa's attention scores, which add two terms for relative position (He and others 2021)."""

from typing import Any

import torch
from torch import Tensor


def is_deberta_v3(config: Any) -> bool:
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
    """Scores one layer's queries against its keys.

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
