"""Let a word attend to a prompt whose keys and values are computed once, for all words.

The prompt's own pieces never see the word. So a word costs only its own pieces, however long the prompt is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class CachedPrompt:
    """Holds the keys and values of a prompt in each layer, with the shape (pieces, heads, width)."""

    keys: Sequence[Tensor]
    values: Sequence[Tensor]
    before: int  # How many of its pieces stand before the word.
    bias: Tensor | None  # The model's position bias, if it has one.

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Mix the values of the prompt and the word. The inputs' shape is (words, heads, length, width)."""
        word = slice(self.before, self.before + query.shape[2])
        of_prompt = torch.einsum("bhlw,phw->bhlp", query, self.keys[layer])
        parts = of_prompt[..., : word.start], query @ key.transpose(2, 3), of_prompt[..., word.start :]
        scores = torch.cat(parts, dim=3).mul_(query.shape[3] ** -0.5)
        if self.bias is not None:
            scores += self.bias[:, :, word, : scores.shape[3]]
        before, own, after = scores.softmax(3).tensor_split([word.start, word.stop], dim=3)
        from_prompt = torch.einsum("bhlp,phw->bhlw", torch.cat([before, after], dim=3), self.values[layer])
        return from_prompt + own @ value
