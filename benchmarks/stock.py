"""The peer: token vectors from unmodified transformers."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor

from wordstill.distil.encoder.pieces import Target


class StockEncoder:
    def __init__(self, model: str, dtype: torch.dtype, *, layers: int | None = None) -> None:
        """With `layers`, only that many are loaded and run."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        depth: dict[str, Any] = {} if layers is None else {"num_hidden_layers": layers}
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model)
        self.model = transformers.AutoModel.from_pretrained(
            model, dtype=dtype, add_pooling_layer=False, **depth
        )

    def last_state(self, inputs: Any) -> Tensor:
        state: Tensor = self.model(**inputs).last_hidden_state
        return state

    @torch.inference_mode()
    def encode(self, targets: Sequence[Target], *, masked: bool, batch_size: int, sort: bool) -> Tensor:
        """One vector for each target. Unmasked targets of one sentence share a pass."""
        readers: dict[str, list[tuple[int, int, int]]] = {}
        for index, (text, start, end) in enumerate(targets):
            if masked:
                text, end = text[:start] + self.tokenizer.mask_token + text[end:], start + 1
            readers.setdefault(text, []).append((index, start, end))
        texts = list(readers)
        if sort:
            lengths = dict(zip(texts, map(len, self.tokenizer(texts)["input_ids"]), strict=True))
            texts.sort(key=lengths.__getitem__)
        vectors = torch.empty(len(targets), self.model.config.hidden_size)
        for first in range(0, len(texts), batch_size):
            batch = texts[first : first + batch_size]
            inputs = self.tokenizer(batch, padding=True, return_offsets_mapping=True, return_tensors="pt")
            offsets = inputs.pop("offset_mapping")
            hidden = self.last_state(inputs)
            for row, text in enumerate(batch):
                for index, start, end in readers[text]:
                    inside = (offsets[row, :, 0] < end) & (offsets[row, :, 1] > start)
                    vectors[index] = hidden[row, inside].float().mean(0)
        return vectors
