"""Lay out word vectors for a search of all their neighbours: an inverted file index with SimHash codes.

Each word gets a cell, the cells to probe, a distance to look within, and a code. `cells.py` does the search.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordstill.db.bulk import Integers, batched
from wordstill.db.search import least_recall, reaches
from wordstill.db.vectors import Matrix, unit

# Times the square root of the words. Smaller cells spare pairs, but each visit has a cost.
CELLS_PER_ROOT = 5
TRAINING_WORDS_PER_CELL, KMEANS_ROUNDS = 32, 5
WORDS_TUNED_ON = 500
CODE_BITS = 1536
CODE_DEVIATIONS = 1.5  # How far beyond its expected Hamming distance a pair is still measured.
LOST_TO_CODES = 0.001  # Of the recall, at most.
STRIDE = 2  # A word's radius is guessed from one in so many of the words around it.
WORDS_AROUND = 30  # For each neighbour that is wanted.
ROWS_AT_ONCE = 2000


class Layout(NamedTuple):
    """Each array has a row for each word."""

    cells: Integers
    probes: Integers  # The numbers of the nearest cells.
    radius: Matrix  # The cosine distance within which neighbours are wanted.
    most_bits: Matrix  # Codes that differ in more bits than this are surely beyond the radius.
    codes: NDArray[np.uint8]


def lay_out(values: Matrix, k: int) -> Layout:
    """Lay out vectors of length 1, with enough probes and radius to find `k` neighbours of each."""
    rng = np.random.default_rng(0)
    centroids = _centroids(values, rng)
    cells = _nearest(values, centroids)
    probe_count = max(_probes_needed(values, centroids, cells, k, rng), 1)
    planes, probes, codes = _hyperplanes(values.shape[1], rng), [], []
    for some in batched(values, ROWS_AT_ONCE):
        probes.append(np.argpartition(some @ -centroids.T, probe_count - 1)[:, :probe_count].astype(np.int32))
        codes.append(np.packbits(some @ planes > 0, axis=1))
    radius = _guess_radius(values, centroids, cells, k, rng)
    return Layout(cells, np.vstack(probes), radius, _most_bits(radius), np.vstack(codes))


def _nearest(values: Matrix, centroids: Matrix) -> Integers:
    return np.concatenate([(some @ centroids.T).argmax(1) for some in batched(values, ROWS_AT_ONCE)])


def _centroids(values: Matrix, rng: np.random.Generator) -> Matrix:
    """Return the centres of the cells, by spherical k-means on a sample."""
    count = math.ceil(CELLS_PER_ROOT * math.sqrt(len(values)))
    sample = values[rng.permutation(len(values))[: count * TRAINING_WORDS_PER_CELL]]
    centroids, rows = sample[:count], np.arange(len(sample))
    for _ in range(KMEANS_ROUNDS):
        places = (_nearest(sample, centroids), rows)
        members = sparse.csr_array((np.ones(len(rows), np.float32), places), (len(centroids), len(rows)))
        centroids = unit(members @ sample)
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

    needs = []
    for rows in batched(rng.permutation(len(values))[:WORDS_TUNED_ON], math.ceil(10_000 / max(k, 100))):
        scores = values[rows] @ values.T
        scores[np.arange(len(rows)), rows] = -np.inf
        true = np.argpartition(scores, -k)[:, -k:]
        outward = np.take_along_axis(np.argsort(values[rows] @ -centroids.T).argsort(), cells[true], axis=1)
        needs.append(np.minimum(outward, place(true.ravel(), cells[rows].repeat(k)).reshape(-1, k)))
    needed, least = np.vstack(needs), least_recall(len(values)) + LOST_TO_CODES
    return bisect_left(
        range(len(centroids)), True, key=lambda probes: reaches((needed < probes).mean(1), least)
    )


def _guess_radius(
    values: Matrix, centroids: Matrix, cells: Integers, k: int, rng: np.random.Generator
) -> Matrix:
    """Return each word's distance to the sample word that is three standard deviations beyond its kth."""
    rank = math.ceil(k / STRIDE + 3 * math.sqrt(k / STRIDE))
    order = np.lexsort([rng.random(len(cells)), cells])
    members = np.split(order, np.bincount(cells, minlength=len(centroids)).cumsum()[:-1])
    sizes, radius = np.array(list(map(len, members))), np.full(len(values), 2, np.float32)
    for own, near in zip(members, np.argsort(centroids @ -centroids.T), strict=True):
        near = near[: 1 + sizes[near].cumsum().searchsorted(WORDS_AROUND * max(k, 100))]
        sample = values[np.concatenate([members[cell] for cell in near])[::STRIDE]]
        for rows in batched(own, ROWS_AT_ONCE) if rank < len(sample) else ():
            radius[rows] = np.partition(1 - values[rows] @ sample.T, rank)[:, rank]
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
