"""Combine spaces with a contrastive encoder, which keeps the neighbours of each (Wang 2023, section 5.2)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix, unit
from wordstill.distil.methods.linear import LinearMap
from wordstill.distil.options import Batch, Epochs, Rate, Seed
from wordstill.distil.steps.combine import Combination
from wordstill.distil.steps.step import Dimensions

POSITIVES_DRAWN = 2  # Positives drawn from each input space for each anchor.
SCORES_AT_ONCE = 20_000_000


class Contrastive(Combination):
    """Train a linear encoder that keeps each word's neighbours from every input."""

    method = "contrastive"
    has_arbitrary_axes = True

    dimensions: Dimensions | None = None
    head: Annotated[int, Setting("Keep the head of the nth space, or with 0 the encoder.", 0, 100)] = 0
    neighbours: Annotated[int, Setting("A word's positives in each space.", 1, 1000)] = 5
    temperature: Annotated[float, Setting("The temperature of the loss.", 1e-6, 1000)] = 0.1
    epochs: Epochs = 30
    batch: Batch = 1500
    rate: Rate = 0.001
    seed: Seed = 0

    def check(self, inputs: Sequence[Input]) -> None:
        """Also require that the chosen head exists."""
        super().check(inputs)
        if self.head > len(inputs):
            raise InputError(f"--head counts the spaces, so it can be {len(inputs)} at most.")

    def fit(self, inputs: list[Matrix]) -> LinearMap:
        """Train the encoder, with a head for each input. By default it is as wide as the widest input.

        A word's positives are its nearest neighbours in each input space.
        """
        import torch

        def layer(rows: int) -> list[torch.Tensor]:
            """Return a matrix and a bias, drawn as in torch.nn.Linear, but from our own generator."""
            bound = 1 / math.sqrt(rows)
            drawn = (rng.uniform(-bound, bound, shape) for shape in ((rows, width), width))
            return [torch.tensor(values, dtype=torch.float32, requires_grad=True) for values in drawn]

        rng, joining = np.random.default_rng(self.seed), LinearMap(normalise=True)
        joined = torch.from_numpy(joining.join(inputs))
        positives = [nearest_rows(unit(part), self.neighbours) for part in inputs]
        width = self.dimensions or max(part.shape[1] for part in inputs)
        (matrix, bias), heads = layer(joined.shape[1]), [layer(width) for _ in inputs]
        optimiser = torch.optim.Adam([matrix, bias, *chain(*heads)], lr=self.rate)
        with progress("Contrastive encoder", self.epochs, "epochs") as advance:
            for _ in range(self.epochs):
                for batch in batches(positives, self.batch, rng):
                    optimiser.zero_grad()
                    encoded, losses = joined[batch] @ matrix + bias, []
                    for (head, shift), own in zip(heads, positives, strict=True):
                        # Whether word j of the batch is a positive of word i.
                        is_positive = torch.from_numpy((own[batch][:, :, None] == batch).any(axis=1))
                        losses.append(contrastive_loss(encoded @ head + shift, is_positive, self.temperature))
                    torch.stack(losses).sum().backward()
                    optimiser.step()
                advance(1)
        if self.head:
            head, shift = heads[self.head - 1]
            matrix, bias = matrix @ head, bias @ head + shift
        return replace(joining, matrix=matrix.detach().numpy(), bias=bias.detach().numpy())


def contrastive_loss(outputs: Any, is_positive: Any, temperature: float) -> Any:
    """Return the contrastive loss of a batch of tensors, summed over its words.

    A word with no positive in the batch serves only as a negative.
    """
    import torch

    units = torch.nn.functional.normalize(outputs)
    scores = (units @ units.T / temperature).masked_fill(torch.eye(len(units), dtype=torch.bool), -1e9)
    shares = is_positive / is_positive.sum(dim=1, keepdim=True).clamp(min=1)
    return -(shares * scores.log_softmax(dim=1)).sum()


def batches(positives: Sequence[Integers], size: int, rng: np.random.Generator) -> Iterator[Integers]:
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


def nearest_rows(units: Matrix, k: int) -> Integers:
    """Return the indices of each unit row's `k` nearest other rows, unsorted."""
    k, step = min(k, len(units) - 1), max(SCORES_AT_ONCE // len(units), 1)
    nearest = np.empty((len(units), k), dtype=np.intp)
    for start in range(0, len(units), step):
        scores = units[start : start + step] @ units.T
        np.fill_diagonal(scores[:, start:], -np.inf)
        nearest[start : start + step] = np.argpartition(-scores, k)[:, :k]
    return nearest
