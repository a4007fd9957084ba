"""Lay out word vectors for a search of all their neighbours: an inverted file index with SimHash codes.

Each word gets a cell, the cells to probe, a distance to look within, and a code. `cells.py` does the search.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordstill.db.bulk import Integers, batched
from wordstill.db.search import least_recall, reaches
from wordstill.db.vectors import Matrix, unit

WORDS_PER_CELL = 100
TRAINING_WORDS_PER_CELL, KMEANS_ROUNDS = 32, 5
WORDS_TUNED_ON = 500
CODE_BITS = 2048
CODE_DEVIATIONS = 2  # How far beyond its expected Hamming distance a pair is still measured.
STRIDE = 4  # A word's radius is guessed from one in so many of the words around it.
ROWS_AT_ONCE = 2000


class Cell(NamedTuple):
    """Words that are near each other. Each array has a row for each of them."""

    rows: Integers  # In the matrix of all vectors.
    probes: Integers  # The numbers of the nearest cells.
    radius: Matrix  # The cosine distance within which neighbours are wanted.
    most_bits: Matrix  # Codes that differ in more bits than this are surely beyond the radius.
    codes: NDArray[np.uint8]


def lay_out(values: Matrix, k: int, kept: int, known_radius: Matrix) -> Iterator[tuple[int, Cell]]:
    """Yield numbered cells of vectors, none of them zero, with enough probes to find `k` neighbours of each.

    Where `known_radius` is NaN, a word gets a radius that holds `kept` words or somewhat more.
    """
    rng = np.random.default_rng(0)
    centroids = _centroids(values, rng)
    cells = _nearest(values, centroids)
    probe_count = _probes_needed(values, centroids, cells, k, rng)
    planes = _hyperplanes(values.shape[1], rng)
    members = np.split(
        np.lexsort([rng.random(len(cells)), cells]), np.bincount(cells, minlength=len(centroids)).cumsum()
    )
    near_count = 2 + 8 * kept // WORDS_PER_CELL
    for number, whole in enumerate(members):
        for rows in batched(whole, ROWS_AT_ONCE):
            own, radius = values[rows], known_radius[rows]
            order = np.argsort(own @ -centroids.T).astype(np.int32)
            if (unknown := np.isnan(radius)).any():
                votes = np.bincount(order[unknown, :near_count].ravel())
                near = np.argsort(-votes)[: min(4 * near_count, np.count_nonzero(votes))]
                around = np.concatenate([members[cell] for cell in near])
                radius[unknown] = _guess_radius(own[unknown], values[around[::STRIDE]], kept)
            codes = np.packbits(own @ planes > 0, axis=1)
            yield number, Cell(rows, order[:, :probe_count], radius, _most_bits(radius), codes)


def _nearest(values: Matrix, centroids: Matrix) -> Integers:
    return np.concatenate([(some @ centroids.T).argmax(1) for some in batched(values, ROWS_AT_ONCE)])


def _centroids(values: Matrix, rng: np.random.Generator) -> Matrix:
    """Return the centres of the cells, by spherical k-means on a sample."""
    count = math.ceil(len(values) / WORDS_PER_CELL)
    sample = unit(values[rng.permutation(len(values))[: count * TRAINING_WORDS_PER_CELL]])
    centroids, rows = sample[:count], np.arange(len(sample))
    for _ in range(KMEANS_ROUNDS):
        places = (_nearest(sample, centroids), rows)
        centroids = unit(
            sparse.csr_array((np.ones(len(rows), np.float32), places), (count, len(rows))) @ sample
        )
    return centroids


def _probes_needed(
    values: Matrix, centroids: Matrix, cells: Integers, k: int, rng: np.random.Generator
) -> int:
    """Return the fewest probes that give sample words enough recall.

    A pair is found if either word probes the other's cell.
    """

    def place(rows: Integers, wanted: Integers) -> Integers:
        scores = values[rows] @ centroids.T
        nearer: Integers = (scores > scores[np.arange(len(rows)), wanted, None]).sum(1)
        return nearer

    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
    needs = []
    for rows in batched(rng.permutation(len(values))[:WORDS_TUNED_ON], math.ceil(10_000 / max(k, 100))):
        scores = values[rows] @ values.T / lengths
        scores[np.arange(len(rows)), rows] = -np.inf
        true = np.argpartition(scores, -k)[:, -k:]
        outward = np.take_along_axis(np.argsort(values[rows] @ -centroids.T).argsort(), cells[true], axis=1)
        needs.append(np.minimum(outward, place(true.ravel(), cells[rows].repeat(k)).reshape(-1, k)))
    needed, least = np.vstack(needs), least_recall(len(values))
    return bisect_left(
        range(len(centroids)), True, key=lambda probes: reaches((needed < probes).mean(1), least)
    )


def _guess_radius(values: Matrix, sample: Matrix, kept: int) -> Matrix:
    """Return the distance to the sample word that is three standard deviations beyond the `kept` nearest."""
    rank = math.ceil(kept / STRIDE + 3 * math.sqrt(kept / STRIDE))
    if rank >= len(sample):
        return np.full(len(values), 2, dtype=np.float32)
    radius: Matrix = np.partition(1 - unit(values) @ unit(sample).T, rank)[:, rank]
    return radius


def _hyperplanes(dimensions: int, rng: np.random.Generator) -> Matrix:
    """Return a random normal for each bit of a code. Making them orthogonal lowers the codes' variance."""
    tall, _ = np.linalg.qr(rng.normal(size=sorted([dimensions, CODE_BITS], reverse=True)))
    return (tall.T if dimensions <= CODE_BITS else tall).astype(np.float32)


def _most_bits(radius: Matrix) -> Matrix:
    """Bound the Hamming distance within a radius. P(a bit differs) = angle / pi (Charikar 2002)."""
    probability = np.arccos(np.clip(1 - radius, -1, 1)) / np.pi
    most: Matrix = (
        CODE_BITS * probability
        + CODE_DEVIATIONS * np.sqrt(CODE_BITS * probability * (1 - probability).clip(0))
        + 1
    )
    return most
