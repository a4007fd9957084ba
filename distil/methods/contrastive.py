"""Wang's (2023, section 5.2) contrastive encoder: one vector that keeps the neighbours of several spaces."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from wordstill.db.console.progress import progress
from wordstill.db.vectors import Matrix, unit
from wordstill.distil.methods.generalisation import Indices
from wordstill.distil.methods.linear import LinearMap
from wordstill.distil.methods.nearest import nearest_rows

POSITIVES_DRAWN = 2  # Of each kind, with each anchor.


@dataclass(frozen=True, kw_only=True)
class Contrastive:
    dimensions: int
    head: int  # Whose output to keep, from 1. With 0, that of the encoder below the heads.
    neighbours: int
    temperature: float
    epochs: int
    batch: int
    rate: float
    seed: int

    def fit(self, joining: LinearMap, inputs: Sequence[Matrix]) -> LinearMap:
        chance = np.random.default_rng(self.seed)
        joined = torch.from_numpy(joining.join(inputs))
        positives = [nearest_rows(unit(part), self.neighbours)[0] for part in inputs]
        encoder = _Layer(joined.shape[1], self.dimensions, chance)
        heads = [_Layer(self.dimensions, self.dimensions, chance) for _ in inputs]
        trained = [tensor for layer in (encoder, *heads) for tensor in (layer.matrix, layer.bias)]
        optimiser = torch.optim.Adam(trained, lr=self.rate)
        with progress("Contrastive encoder", self.epochs, "epochs") as advance:
            for _ in range(self.epochs):
                for batch in batches(positives, self.batch, chance):
                    optimiser.zero_grad()
                    encoded = encoder(joined[batch])
                    losses = [
                        contrastive_loss(head(encoded), _among(batch, kind), self.temperature)
                        for head, kind in zip(heads, positives, strict=True)
                    ]
                    torch.stack(losses).sum().backward()
                    optimiser.step()
                advance(1)
        matrix, bias = encoder.matrix, encoder.bias
        if self.head:
            matrix, bias = matrix @ heads[self.head - 1].matrix, heads[self.head - 1](bias)
        return replace(joining, matrix=matrix.detach().numpy(), bias=bias.detach().numpy())


def contrastive_loss(outputs: Tensor, is_positive: Tensor, temperature: float) -> Tensor:
    """Summed over the words. One with no positive in the batch serves only as a negative."""
    units = torch.nn.functional.normalize(outputs)
    scores = (units @ units.T / temperature).masked_fill(torch.eye(len(units), dtype=torch.bool), -1e9)
    shares = is_positive / is_positive.sum(dim=1, keepdim=True).clamp(min=1)
    return -(shares * scores.log_softmax(dim=1)).sum()


def batches(positives: Sequence[Indices], size: int, chance: np.random.Generator) -> Iterator[Indices]:
    """Anchors with some positives of each kind, until every word has been drawn."""
    drawn = np.zeros(len(positives[0]), dtype=bool)
    batch: set[int] = set()
    for anchor in chance.permutation(len(drawn)):
        if drawn[anchor]:
            continue
        group = {
            anchor,
            *(word for kind in positives for word in chance.permutation(kind[anchor])[:POSITIVES_DRAWN]),
        }
        if batch and len(batch) + len(group - batch) > size:
            yield np.array(sorted(batch))
            batch = set()
        batch |= group
        drawn[list(group)] = True
    yield np.array(sorted(batch))


def _among(batch: Indices, positives: Indices) -> Tensor:
    return torch.from_numpy((positives[batch][:, :, None] == batch).any(axis=1))


class _Layer:
    """As torch.nn.Linear, but started from our own generator."""

    def __init__(self, inputs: int, outputs: int, chance: np.random.Generator) -> None:
        bound = 1 / math.sqrt(inputs)
        self.matrix, self.bias = (
            torch.tensor(chance.uniform(-bound, bound, shape), dtype=torch.float32, requires_grad=True)
            for shape in ((inputs, outputs), (outputs,))
        )

    def __call__(self, rows: Tensor) -> Tensor:
        return rows @ self.matrix + self.bias
