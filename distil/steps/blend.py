"""Combine a language model's space with a corpus's, by fixed thresholds of agreement."""

from collections.abc import Sequence
from typing import Annotated

from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix
from wordstill.distil.methods import blend
from wordstill.distil.steps.combine import Combination, Missing, Ridge


class Blend(Combination):
    """Take the model's vector where the corpus agrees with it, and the corpus's where it does not."""

    method = "blend"
    transform_type = blend.Blend

    keep: Annotated[float, Setting("The model's share where the two agree.", 0, 1)] = 0.75
    low: Annotated[float, Setting("The cosine below which they disagree.", -1, 1)] = 0.2
    high: Annotated[float, Setting("The cosine above which they agree.", -1, 1)] = 0.35
    ridge: Ridge = 1.0
    missing: Missing = "keep"

    def check(self, inputs: Sequence[Input]) -> None:
        """Also require exactly two inputs, and thresholds in order."""
        super().check(inputs)
        if len(inputs) != 2:
            raise InputError(
                "A blend takes two spaces: a language model's, then a corpus's. Join any others first."
            )
        if self.low >= self.high:
            raise InputError(f"--low ({self.low}) must be below --high ({self.high}).")

    def fit(self, inputs: list[Matrix]) -> blend.Blend:
        """Learn the map from the corpus's space to the model's."""
        return blend.fit_blend(inputs, ridge=self.ridge, keep=self.keep, low=self.low, high=self.high)
