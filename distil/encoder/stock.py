"""Run unmodified transformers as a careful user would: the peer for accuracy and for speed."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from wordstill.db.bulk import batched
from wordstill.distil.encoder.hardware import attention_kernels
from wordstill.distil.encoder.pieces import Target


class StockModel:
    """Loads an encoder or a classifier of pairs of sentences, and gives it padded batches."""

    def __init__(
        self, model: str | Path, dtype: torch.dtype, device: str = "cpu", *, classifies: bool = False
    ) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model)
        load: Any = partial(transformers.AutoModel.from_pretrained, add_pooling_layer=False)
        if classifies:
            load = transformers.AutoModelForSequenceClassification.from_pretrained
        self.model = load(model, dtype=dtype).to(device)

    def _batches(self, tokenised: Any, size: int, sort: bool = True) -> Iterator[tuple[list[int], Any]]:
        """Yield the indices of each batch of tokenised texts, and the model's inputs for it."""
        lengths = np.array([len(ids) for ids in tokenised["input_ids"]])
        order = lengths.argsort(kind="stable") if sort else np.arange(len(lengths))
        for batch in batched(order.tolist(), size):
            inputs = {}
            is_piece = np.arange(lengths[batch].max()) < lengths[batch, None]
            for name, rows in tokenised.items():  # The tokenizer's own `pad` is several times slower.
                padded = np.full(is_piece.shape, self.tokenizer.pad_token_id if name == "input_ids" else 0)
                padded[is_piece] = list(chain.from_iterable(rows[index] for index in batch))
                inputs[name] = torch.from_numpy(padded).to(self.model.device)
            yield batch, inputs

    def last_state(self, inputs: Any) -> Tensor:
        """Return the top layer's states for a padded batch."""
        with attention_kernels(self.model.device):
            state: Tensor = self.model(**inputs).last_hidden_state
        return state

    @torch.inference_mode()
    def encode(self, targets: Sequence[Target], *, batch_size: int, sort: bool) -> Tensor:
        """Return one vector for each target. Targets of one sentence share a pass."""
        readers: dict[str, list[tuple[int, int, int]]] = {}
        for index, (text, start, end) in enumerate(targets):
            readers.setdefault(text, []).append((index, start, end))
        tokenised, spans = self.tokenizer(list(readers)), list(readers.values())
        vectors = torch.empty(len(targets), self.model.config.hidden_size, device=self.model.device)
        for batch, inputs in self._batches(tokenised, batch_size, sort):
            found = [
                (row, index, tokenised.char_to_token(text, start), tokenised.char_to_token(text, end - 1))
                for row, text in enumerate(batch)
                for index, start, end in spans[text]
            ]
            rows, indices, first, last = torch.tensor(found, device=vectors.device).T
            places = torch.arange(inputs["input_ids"].shape[1], device=vectors.device)
            in_word = (places >= first[:, None]) & (places <= last[:, None])
            vectors[indices] = _mean(self.last_state(inputs)[rows], in_word)
        return vectors.cpu()

    @torch.inference_mode()
    def embed(self, texts: Sequence[str], *, batch_size: int) -> Tensor:
        """Return the mean of all the pieces of each text."""
        vectors = torch.empty(len(texts), self.model.config.hidden_size, device=self.model.device)
        for batch, inputs in self._batches(self.tokenizer(list(texts)), batch_size):
            vectors[batch] = _mean(self.last_state(inputs), inputs["attention_mask"])
        return vectors.cpu()

    @torch.inference_mode()
    def classify(self, pairs: Sequence[tuple[str, str]], *, batch_size: int) -> Tensor:
        """Return the log-probability of each label, for each pair."""
        answers = torch.empty(len(pairs), self.model.config.num_labels, device=self.model.device)
        for batch, inputs in self._batches(self.tokenizer(list(pairs)), batch_size):
            answers[batch] = self.model(**inputs).logits.float().log_softmax(1)
        return answers.cpu()


def _mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
