"""Fit linear maps of one or more spaces: concatenation, rotation, PCA, SVD and whitening.

A row of zeros stands for a word that a space lacks. It takes no part in fitting.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.vectors import Matrix, unit

ROWS_PER_PRODUCT = 10_000
# An axis is dropped if its variance is below this fraction of the largest. Vectors are stored in half
# precision, so such an axis holds only rounding error.
LEAST_VARIANCE = 1e-7


@dataclass(frozen=True, kw_only=True)
class LinearMap:
    """Maps the vectors of one or more spaces to one vector for each word.

    Each input is normalised, centred and scaled separately. The inputs are then concatenated, shifted and
    multiplied by a matrix, and a bias is added. Every stage is optional.
    """

    normalise: bool = False
    centres: Matrix | None = None  # The inputs' means, concatenated.
    scales: Matrix | None = None  # One for each input.
    shift: Matrix | None = None
    matrix: Matrix | None = None
    bias: Matrix | None = None

    def __call__(self, inputs: Sequence[Matrix]) -> Matrix:
        """Apply the whole map to the inputs."""
        if self.matrix is not None and self.shift is None:  # An input may have only a few of the words.
            mapped = np.zeros((len(inputs[0]), self.matrix.shape[1]), np.float32)
            for rows, columns, part in self.parts(inputs):
                mapped[rows] += part @ self.matrix[columns]
        else:
            joined = self.join(inputs)
            if self.shift is not None:
                joined = _subtract_mean(joined, self.shift)
            mapped = joined if self.matrix is None else joined @ self.matrix
        return mapped if self.bias is None else mapped + self.bias

    def join(self, inputs: Sequence[Matrix]) -> Matrix:
        """Normalise, centre and scale each input, and concatenate them."""
        joined = np.zeros((len(inputs[0]), sum(part.shape[1] for part in inputs)), np.float32)
        for rows, columns, part in self.parts(inputs):
            joined[rows, columns] = part
        return joined

    def parts(self, inputs: Sequence[Matrix]) -> Iterator[tuple[Integers | slice, slice, Matrix]]:
        """Yield the rows and columns that each input has in `join`, and its values there."""
        columns = slice(0, 0)
        for number, part in enumerate(inputs):
            is_present, columns = part.any(axis=1), slice(columns.stop, columns.stop + part.shape[1])
            rows = slice(None) if is_present.all() else np.flatnonzero(is_present)
            part = unit(part[rows]) if self.normalise else part[rows]
            if self.centres is not None:
                part = unit(part - self.centres[columns]) if self.normalise else part - self.centres[columns]
            yield rows, columns, part if self.scales is None else part * self.scales[number]


def concatenation(
    inputs: Sequence[Matrix], weights: Sequence[float], *, normalise: bool, centre: bool
) -> LinearMap:
    """Return a map that concatenates the inputs, each scaled by the square root of its weight.

    If the inputs are normalised, a cosine in the result is then the weighted mean of their cosines.
    """
    centres = [mean_of(unit(part) if normalise else part) for part in inputs]
    return LinearMap(
        normalise=normalise,
        centres=np.concatenate(centres) if centre else None,
        scales=np.sqrt(np.array(weights, dtype=np.float32)),
    )


def procrustes(source: Matrix, target: Matrix, axes: int | None = None) -> Matrix:
    """Return the rotation that brings the rows of `source` nearest to those of `target` (Schönemann 1966).

    If the widths differ, or only some `axes` are kept, it is also a projection.
    """
    of_source, of_target = shared_axes(source, target)
    return of_source[:, :axes] @ of_target[:, :axes].T


def shared_axes(source: Matrix, target: Matrix) -> tuple[Matrix, Matrix]:
    """Return axes for each of two spaces, as columns, in falling order of how well the rows agree on them."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64), full_matrices=False)
    return left.astype(np.float32), right.T.astype(np.float32)


def rotations(joining: LinearMap, inputs: Sequence[Matrix]) -> Matrix:
    """Return the matrix that rotates each joined input onto the one with the most words, and adds them up.

    Unlike in a concatenation, words that lack an input are then no nearer to each other for that.
    """
    parts = list(joining.parts(inputs))
    largest = max(range(len(parts)), key=lambda number: len(parts[number][2]))
    base = np.zeros_like(inputs[largest])
    base[parts[largest][0]] = parts[largest][2]
    return np.vstack([procrustes(part, base[rows]) for rows, _, part in parts])


def projection(
    joining: LinearMap,
    inputs: Sequence[Matrix],
    dimensions: int | None = None,
    *,
    centre: bool,
    whitening: float = 0,
) -> LinearMap:
    """Return `joining`, extended to project onto the principal axes: PCA if centred, else truncated SVD.

    It keeps `dimensions` axes, or as many as the rank allows. Each axis is divided by
    (its standard deviation) ** whitening.
    """
    joined = joining.join(inputs)
    shift = mean_of(joined) if centre else np.zeros(joined.shape[1], dtype=np.float32)
    scatter = np.zeros((len(shift), len(shift)))
    for start in range(0, len(joined), ROWS_PER_PRODUCT):
        rows = _subtract_mean(joined[start : start + ROWS_PER_PRODUCT], shift).astype(np.float64)
        scatter += rows.T @ rows
    variances, axes = np.linalg.eigh(scatter / max(joined.any(axis=1).sum(), 1))
    rank = int((variances > LEAST_VARIANCE * variances[-1]).sum())
    kept = max(min(dimensions or rank, rank), 1)
    variances, axes = variances[::-1][:kept], axes[:, ::-1][:, :kept]
    # An eigenvector's sign is arbitrary, and would differ between machines.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(kept)])
    matrix = axes * np.where(variances > 0, variances, 1) ** (-whitening / 2)
    return replace(joining, shift=shift if centre else None, matrix=matrix.astype(np.float32))


def mean_of(rows: Matrix) -> Matrix:
    """Return the mean of the rows that are not all zeros."""
    mean: Matrix = (rows.sum(axis=0, dtype=np.float64) / max(rows.any(axis=1).sum(), 1)).astype(np.float32)
    return mean


def centred(rows: Matrix) -> Matrix:
    """Return the rows at length 1, less their mean, and at length 1 again. A row of zeros stays."""
    scaled = unit(rows)
    np.subtract(scaled, mean_of(scaled), out=scaled, where=scaled.any(axis=1, keepdims=True))
    return unit(scaled)


def _subtract_mean(rows: Matrix, mean: Matrix) -> Matrix:
    """Subtract `mean` from each row that is not all zeros."""
    shifted: Matrix = (rows - mean) * rows.any(axis=1, keepdims=True)
    return shifted
