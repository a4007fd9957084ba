"""Combine spaces by concatenation, by averaging, or by PCA of the concatenation (Wang 2023, chapter 5)."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np

from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix
from wordstill.distil.methods.linear import LinearMap, concatenation, projection
from wordstill.distil.steps.combine import Combination, Missing, Weights, check_weights
from wordstill.distil.steps.step import Dimensions, Normalise, Whitening

log = logging.getLogger(__name__)


class Concat(Combination):
    """Join each word's vectors end to end."""

    method = "concat"

    weights: Weights | None = None
    normalise: Normalise = True
    centre: Annotated[bool, Setting("Centre each input.")] = False
    missing: Missing = "drop"

    def check(self, inputs: Sequence[Input]) -> None:
        """Also require a weight for each input, if there are any."""
        super().check(inputs)
        check_weights(self.weights, len(inputs))

    def fit(self, inputs: list[Matrix]) -> LinearMap:
        """Find each input's centre and scale."""
        weights = self.weights or [1] * len(inputs)
        return concatenation(inputs, weights, normalise=self.normalise, centre=self.centre)


class Average(Concat):
    """Take the weighted mean of each word's vectors."""

    method = "average"

    def fit(self, inputs: list[Matrix]) -> LinearMap:
        """Find each input's centre and share."""
        widths = [part.shape[1] for part in inputs]
        if min(widths) < max(widths):
            log.info("The spaces differ in size, so the narrower are padded with zeros to %d.", max(widths))
        weights = np.array(self.weights or [1] * len(inputs), dtype=np.float32)
        adding = np.vstack([np.eye(width, max(widths), dtype=np.float32) for width in widths])
        return replace(super().fit(inputs), scales=weights / weights.sum(), matrix=adding)


class JoinedPca(Concat):
    """Join each word's vectors end to end, and keep the principal axes."""

    method = "pca"

    dimensions: Dimensions | None = None
    whitening: Whitening = 0.0

    def fit(self, inputs: list[Matrix]) -> LinearMap:
        """Find the axes: by default, as many as the widest input has."""
        dimensions = self.dimensions or max(part.shape[1] for part in inputs)
        return projection(super().fit(inputs), inputs, dimensions, centre=True, whitening=self.whitening)
