"""Make one space from several: by concatenation, averaging or PCA (Wang 2023, chapter 5)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from wordstill.db.console.messages import log
from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix
from wordstill.distil.methods.linear import LinearMap, concatenation, projection
from wordstill.distil.steps.alignment import align
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions, Normalise, Whitening, require_vectors_in
from wordstill.distil.steps.transforms import TransformStep, store_transform

Missing = Annotated[Literal["drop", "keep"], Setting("What to do with the words that a space lacks.")]
Ridge = Annotated[float, Setting("The penalty on the weights of the ridge regression.", 1e-6, 10**9)]
Weights = Annotated[Sequence[float], Setting("One for each space, as in 2,1.", 0, 10**6)]


class Combination(TransformStep):
    """A method of `distil combine`. A subclass needs only its `method`, its settings and `fit`."""

    kind = "combine"

    def check(self, inputs: Sequence[Input]) -> None:
        """Require two or more inputs, with vectors."""
        if len(inputs) < 2:
            raise InputError("Combining needs two or more spaces. `query spaces` lists them.")
        require_vectors_in(inputs)

    def keeps(self, is_in_input: Sequence[bool]) -> bool:
        """Keep the words that every input has or, with the setting `missing = "keep"`, that any has."""
        return any(is_in_input) if self.values().get("missing") == "keep" else all(is_in_input)

    def fill(self, run: Run, draft: Draft) -> None:
        """Match the inputs' words, learn the transform, and store it with its result."""
        aligned = align(run.connection, draft.inputs, keep_all=self.values().get("missing") == "keep")
        matrices = aligned.vectors(run.connection)
        transform = self.fit(matrices)
        store_transform(draft, transform)
        aligned.write(draft, transform(matrices))


def check_weights(weights: Sequence[float] | None, count: int, spaces: str = "spaces") -> None:
    """Raise an error unless the weights, if given, are `count` numbers and not all 0."""
    if weights is not None and (len(weights) != count or not any(weights)):
        raise InputError(f"--weights needs one number for each of the {spaces} ({count}), not all 0.")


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
    has_arbitrary_axes = True

    dimensions: Dimensions | None = None
    whitening: Whitening = 0.0

    def fit(self, inputs: list[Matrix]) -> LinearMap:
        """Find the axes: by default, as many as the widest input has."""
        dimensions = self.dimensions or max(part.shape[1] for part in inputs)
        return projection(super().fit(inputs), inputs, dimensions, centre=True, whitening=self.whitening)
