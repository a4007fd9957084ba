"""Project vectors into two dimensions, and place their labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordstill.db.connection import Row
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, require_vectors
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, unit, vectors_of
from wordstill.query.lookups.headwords import headword, reading
from wordstill.query.lookups.in_space import neighbours

Points = NDArray[np.floating[Any]]

MOST_MAPPED = 500


def neighbourhood(store: Store, word: str, k: int = 20, *, space: str | None = None) -> list[Row]:
    """Return map coordinates for a word and then its `k` neighbours, as rows of word, score, x and y."""
    if k > MOST_MAPPED:
        raise InputError(f"A map holds up to {MOST_MAPPED} neighbours, not {k:,}. Lower -k.")
    with reading(store.connection, space) as found:
        own = headword(store.connection, require_vectors(found), word)
        return map_of(found, own, neighbours(store, own, k, space=found.name))


def map_of(space: Space, word: str, entry: Sequence[Row]) -> list[Row]:
    """Return the rows of `neighbourhood` for a headword and some rows of its entry."""
    scores = {word: 1.0} | {row["neighbour"]: row["score"] for row in entry}
    vectors = vectors_of(space.connection, space, list(scores))
    return [
        {"word": name, "score": score, "x": round(x, 4), "y": round(y, 4)}
        for (name, score), (x, y) in zip(scores.items(), scaled(vectors).tolist(), strict=True)
    ]


def principal_plane(vectors: Matrix) -> Points:
    """Scale the vectors to length 1, and project them onto their first two principal components."""
    centred = unit(vectors).astype(np.float64)
    centred -= centred.mean(axis=0)
    left, singular, _ = np.linalg.svd(centred, full_matrices=False)
    points = np.zeros((len(vectors), 2))
    points[:, : min(len(singular), 2)] = (left * singular)[:, :2]
    # The sign of an axis is arbitrary, and would differ between machines.
    points *= np.where(points[np.abs(points).argmax(axis=0), [0, 1]] < 0, -1, 1)
    return points


def scaled(vectors: Matrix, steps: int = 60) -> Points:
    """Return points in the plane whose distances approximate the vectors' cosine distances, by SMACOF."""
    wanted, points = (1 - unit(vectors) @ unit(vectors).T).clip(min=0), principal_plane(vectors)
    for _ in range(steps):
        offsets = points[:, None] - points
        distances = np.linalg.norm(offsets, axis=2)
        ratios = np.divide(wanted, distances, out=np.zeros_like(distances), where=distances > 1e-9)
        points = (ratios[:, :, None] * offsets).mean(axis=1)
    return points


def place_labels(
    points: Points, sizes: Sequence[tuple[float, float]], area: tuple[float, float], *, fit: bool = True
) -> Points:
    """Return the centres of labels of the given sizes, placed within `area` so as to avoid overlaps.

    Each label in turn takes the free position nearest to its point. With `fit`, the points are stretched to
    fill the area. Otherwise their coordinates are fractions of it.
    """
    halves, whole = np.array(sizes) / 2, np.array(area)
    spans = np.ptp(points, axis=0)
    stretched = np.where(spans > 1e-9, (points - points.min(axis=0)) / spans.clip(min=1e-9), 0.5)
    fractions = 0.06 + 0.88 * stretched if fit else points
    grid = np.stack(np.meshgrid(*(np.linspace(0, side, 70) for side in area)), axis=-1).reshape(-1, 2)
    placed = np.zeros((len(sizes), 2))
    for number, (fraction, half) in enumerate(zip(fractions, halves, strict=True)):
        wanted = whole * fraction
        places = np.vstack([wanted, grid]).clip(half, np.maximum(whole - half, half))
        covers = (np.abs(places[:, None] - placed[:number]) < half + halves[:number]).all(axis=2).sum(axis=1)
        placed[number] = places[(np.linalg.norm(places - wanted, axis=1) + covers * whole.sum()).argmin()]
    return placed
