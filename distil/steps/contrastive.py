"""Combine spaces with Wang's (2023) contrastive encoder."""

from collections.abc import Sequence
from typing import Annotated

from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix
from wordstill.distil.methods.linear import LinearMap
from wordstill.distil.options import Seed
from wordstill.distil.steps.combine import Combination
from wordstill.distil.steps.step import Batch, Dimensions, Epochs, Rate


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
        """Train the encoder: by default, as wide as the widest input."""
        from wordstill.distil.methods import contrastive  # It imports torch.

        settings = {"dimensions": max(part.shape[1] for part in inputs)} | self.values()
        return contrastive.Contrastive(**settings).fit(LinearMap(normalise=True), inputs)
