"""Provide the layers, batches and loss of a contrastive encoder, which keeps several spaces' neighbours.

The method is from Wang (2023), section 5.2.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from wordstill.db.vectors import Matrix
from wordstill.distil.methods.generalisation import Indices

POSITIVES_DRAWN = 2  # Positives drawn from each input space for each anchor.
SCORES_AT_ONCE = 20_000_000


def contrastive_loss(outputs: Tensor, is_positive: Tensor, temperature: float) -> Tensor:
    """Return the contrastive loss of a batch, summed over its words.

    A word with no positive in the batch serves only as a negative.
    """
    units = torch.nn.functional.normalize(outputs)
    scores = (units @ units.T / temperature).masked_fill(torch.eye(len(units), dtype=torch.bool), -1e9)
    shares = is_positive / is_positive.sum(dim=1, keepdim=True).clamp(min=1)
    return -(shares * scores.log_softmax(dim=1)).sum()


def batches(positives: Sequence[Indices], size: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Yield batches of anchor words with some positives from each space, until every word is drawn."""
    drawn = np.zeros(len(positives[0]), dtype=bool)
    batch: set[int] = set()
    for anchor in rng.permutation(len(drawn)):
        if drawn[anchor]:
            continue
        group = {
            anchor,
            *(word for kind in positives for word in rng.permutation(kind[anchor])[:POSITIVES_DRAWN]),
        }
        if batch and len(batch) + len(group - batch) > size:
            yield np.array(sorted(batch))
            batch = set()
        batch |= group
        drawn[list(group)] = True
    yield np.array(sorted(batch))


def positive_mask(batch: Indices, positives: Indices) -> Tensor:
    """Return a mask whose entry (i, j) says whether word j of the batch is a positive of word i."""
    return torch.from_numpy((positives[batch][:, :, None] == batch).any(axis=1))


class Layer:
    """Works like torch.nn.Linear, but is initialised from the given random generator."""

    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        bound = 1 / math.sqrt(inputs)
        self.matrix, self.bias = (
            torch.tensor(rng.uniform(-bound, bound, shape), dtype=torch.float32, requires_grad=True)
            for shape in ((inputs, outputs), (outputs,))
        )

    def __call__(self, rows: Tensor) -> Tensor:
        """Apply the layer to each row."""
        return rows @ self.matrix + self.bias


def nearest_rows(units: Matrix, k: int) -> Indices:
    """Return the indices of each unit row's `k` nearest other rows, unsorted."""
    k, step = min(k, len(units) - 1), max(SCORES_AT_ONCE // len(units), 1)
    nearest = np.empty((len(units), k), dtype=np.intp)
    for start in range(0, len(units), step):
        scores = units[start : start + step] @ units.T
        np.fill_diagonal(scores[:, start:], -np.inf)
        nearest[start : start + step] = np.argpartition(-scores, k)[:, :k]
    return nearest
