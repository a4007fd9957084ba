"""Group a word's mentions into senses.

Ward's method cuts the token vectors into more groups than there can be senses. The two groups that are most
alike are then joined, again and again, until all are distinct. So a word with one meaning ends with one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from wordstill.db.bulk import Integers
from wordstill.db.vectors import Matrix, unit

MOST_SENSES, MENTIONS_PER_GROUP = 10, 8
FEWEST_MENTIONS, LEAST_SHARE = 5, 0.04  # Of a sense.
# Where groups have no coherence of their own, as when their contexts are unknown, they are half alike.
PRIOR_LIKENESS, PRIOR_WEIGHT = 0.5, 0.005


class Weights(NamedTuple):
    """What the mean cosine between two groups adds to their likeness: as it is, and over that within them."""

    absolute: float
    relative: float


class Evidence(NamedTuple):
    """One kind of unit vectors for a word's mentions. Those that lack one have zeros."""

    vectors: Matrix
    weights: Weights
    baseline: float = 0  # The mean cosine of unrelated ones, which differs widely between models.

    def likeness(self, labels: Integers) -> Matrix:
        """Return what it adds to the likeness of each two groups."""
        members = _members(labels) * self.vectors.any(axis=1, keepdims=True)
        means = _group_means(self.vectors, members)
        means = np.asarray((means - self.baseline) / max(1 - self.baseline, 1e-6))
        # Loose groups are far from each other, but that does not set them apart.
        within = np.sqrt(np.diag(means).clip(min=0))
        relative = (means + PRIOR_WEIGHT * PRIOR_LIKENESS) / (np.outer(within, within) + PRIOR_WEIGHT)
        return np.asarray(self.weights.absolute * means + self.weights.relative * relative.clip(-1, 1))


def first_groups(tokens: Matrix) -> Integers:
    """Return each mention's group, given its unit token vector."""
    if (groups := min(MOST_SENSES, len(tokens) // MENTIONS_PER_GROUP)) < 2:
        return np.zeros(len(tokens), int)
    tree = scipy.cluster.hierarchy.linkage(tokens, "ward")
    return np.asarray(scipy.cluster.hierarchy.fcluster(tree, groups, "maxclust") - 1)


def join_groups(labels: Integers, evidence: Sequence[Evidence], distinct: float) -> Integers:
    """Return each mention's sense, from 0 for the commonest. Senses are less alike than `distinct`."""
    while labels.max() > 0:
        likeness, sizes = np.sum([one.likeness(labels) for one in evidence], axis=0), np.bincount(labels)
        np.fill_diagonal(likeness, -np.inf)
        is_small = sizes.min() < max(FEWEST_MENTIONS, LEAST_SHARE * len(labels))
        if not is_small and likeness.max() < distinct:
            break
        first = sizes.argmin() if is_small else likeness.max(axis=1).argmax()
        joined = np.where(labels == first, likeness[first].argmax(), labels)
        labels = np.unique(joined, return_inverse=True)[1]
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])


def mean_cosine(vectors: Matrix) -> float:
    """Return the mean cosine between different rows of unit length."""
    return _group_means(vectors, np.asarray(vectors.any(axis=1, keepdims=True), np.float32)).item()


def centres(vectors: Matrix, labels: Integers) -> Matrix:
    """Return the direction of each group's mean."""
    return unit(_members(labels).T @ vectors)


def typicality(tokens: Matrix, labels: Integers) -> Matrix:
    """Return how near each mention is to the middle of its own sense, and how far from all the others."""
    is_own, cosines = _members(labels), tokens @ centres(tokens, labels).T
    return np.asarray(2 * (cosines * is_own).sum(axis=1) - (cosines * (1 - is_own)).max(axis=1))


def _members(labels: Integers) -> Matrix:
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]


def _group_means(vectors: Matrix, members: Matrix) -> Matrix:
    """Return the mean cosine between the members of each two groups. None is paired with itself."""
    sums, sizes = members.T @ vectors, members.sum(axis=0)
    return np.asarray(
        (sums @ sums.T - np.diag(sizes)) / (np.outer(sizes, sizes) - np.diag(sizes)).clip(min=1)
    )
