"""A new method of `distil combine`, as CONTRIBUTING.md shows it."""

from typing import Annotated

import numpy as np

from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix
from wordstill.distil.methods.linear import LinearMap
from wordstill.distil.steps.combine import Combination


class Fade(Combination):
    """Join each word's vectors, with each input weighing less than the one before."""

    method = "fade"

    decay: Annotated[float, Setting("Each input's scale, as a share of the last one's.", 0, 1)] = 0.5

    def fit(self, inputs: list[Matrix]) -> LinearMap:
        """Give each input its scale."""
        return LinearMap(normalise=True, scales=self.decay ** np.arange(len(inputs), dtype=np.float32))
