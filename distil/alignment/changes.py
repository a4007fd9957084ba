"""Measure how far each word's meaning differs between two spaces, and which differences are beyond chance.

Rare words differ more, since their vectors rest on less. So each word's distance is set against those of the
words that are about as frequent. Most words are taken to mean the same in both.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.spaces import Space, space_or_none
from wordstill.db.vectors import Matrix, unit, vectors_of
from wordstill.distil.methods.linear import centred, shared_axes

# With more axes than the words can fix, a rotation would also bring the changed words together.
MOST_AXES, WORDS_PER_AXIS = 200, 10
# Beside its counts. A model reads mostly a word's spelling, which is the same in both corpora.
MERGED_WEIGHT = 0.5
FEWEST_WORDS_FOR_NOISE = 100
FITS, OUTLIER = 5, 2.5  # Each fit leaves out the words that lay so many deviations from the last.
COMMONEST = 0.05  # These words are too few to fit the noise on, and are given that of the next.
FALSE_DISCOVERIES = 0.05
DISTANCE_RANGE = (0.001, 0.97)  # Its log-odds must be finite. Rounding alone gives less than the first.


class Changes(NamedTuple):
    """For each word: the usual distance at its frequency, its own in deviations above that, and a verdict."""

    expected: Matrix
    scores: Matrix
    is_changed: NDArray[np.bool_]


def distances(spaces: Sequence[Space], words: list[str]) -> Matrix:
    """Return the cosine distance between each word's vectors in two spaces, once those are aligned."""
    first, second = (centred(vectors_of(one.connection, one, words)) for one in spaces)
    counts = [one for one in map(_counts_of, spaces) if one]
    if len({one.id for one in counts}) == 2:
        first, second = (
            unit(np.hstack([centred(vectors_of(one.connection, one, words)), MERGED_WEIGHT * merged]))
            for one, merged in zip(counts, [first, second], strict=True)
        )
    width = min(MOST_AXES, max(len(words) // WORDS_PER_AXIS, 2))
    of_first, of_second = (axes[:, :width] for axes in shared_axes(first, second))
    return np.asarray(1 - np.einsum("ij,ij->i", unit(first @ of_first), unit(second @ of_second))).clip(min=0)


def against_noise(distances: Matrix, frequencies: Matrix) -> Changes:
    """Fit the noise as a function of frequency, and test each word, as Benjamini and Hochberg (1995) do."""
    odds = scipy.special.logit(distances.clip(*DISTANCE_RANGE))
    powers = np.vander(np.log(frequencies.clip(max=np.quantile(frequencies, 1 - COMMONEST))), 3)
    is_usual = np.ones(len(odds), bool)
    for number in range(FITS):
        # The first fits are stiff, or they would bend to follow a group of changed words.
        curve, line = (powers, powers[:, 1:]) if number >= FITS // 2 else (powers[:, 1:], powers[:, 2:])
        expected = _fitted(curve, odds, is_usual)
        deviations = np.sqrt(np.pi / 2) * _fitted(line, np.abs(odds - expected), is_usual)
        scores = (odds - expected) / deviations.clip(min=0.05)
        is_usual = np.abs(scores) < OUTLIER
    chances = scipy.stats.false_discovery_control(scipy.special.ndtr(-scores))
    return Changes(scipy.special.expit(expected), scores, chances < FALSE_DISCOVERIES)


def _fitted(terms: Matrix, values: Matrix, is_used: NDArray[np.bool_]) -> Matrix:
    return np.asarray(terms @ np.linalg.lstsq(terms[is_used], values[is_used], rcond=None)[0])


def _counts_of(space: Space) -> Space | None:
    """Return the input that was made by counting contexts, if the space has one and it is still there."""
    for name, recipe in space.recipe.inputs:
        if recipe.method == "counts" and (found := space_or_none(space.connection, name)):
            return found if found.recipe == recipe else None
    return None
