"""Combine spaces with Wang's (2023) contrastive encoder."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np

from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix, unit
from wordstill.distil.methods.linear import LinearMap
from wordstill.distil.options import Batch, Epochs, Rate, Seed
from wordstill.distil.steps.combine import Combination
from wordstill.distil.steps.step import Dimensions


class Contrastive(Combination):
    """Train a linear encoder that keeps each word's neighbours from every input."""

    method = "contrastive"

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

        from wordstill.distil.methods import contrastive  # It imports torch too.

        rng, joining = np.random.default_rng(self.seed), LinearMap(normalise=True)
        joined = torch.from_numpy(joining.join(inputs))
        positives = [contrastive.nearest_rows(unit(part), self.neighbours) for part in inputs]
        width = self.dimensions or max(part.shape[1] for part in inputs)
        encoder = contrastive.Layer(joined.shape[1], width, rng)
        heads = [contrastive.Layer(width, width, rng) for _ in inputs]
        parameters = [tensor for layer in (encoder, *heads) for tensor in (layer.matrix, layer.bias)]
        optimiser = torch.optim.Adam(parameters, lr=self.rate)
        with progress("Contrastive encoder", self.epochs, "epochs") as advance:
            for _ in range(self.epochs):
                for batch in contrastive.batches(positives, self.batch, rng):
                    optimiser.zero_grad()
                    encoded = encoder(joined[batch])
                    masks = [contrastive.positive_mask(batch, kind) for kind in positives]
                    losses = [
                        contrastive.contrastive_loss(head(encoded), mask, self.temperature)
                        for head, mask in zip(heads, masks, strict=True)
                    ]
                    torch.stack(losses).sum().backward()
                    optimiser.step()
                advance(1)
        matrix, bias = encoder.matrix, encoder.bias
        if self.head:
            matrix, bias = matrix @ heads[self.head - 1].matrix, heads[self.head - 1](bias)
        return replace(joining, matrix=matrix.detach().numpy(), bias=bias.detach().numpy())
