"""Group a word's mentions into senses.

Ward's method cuts the token vectors into more groups than there can be senses. The two groups that are most
alike are then joined, again and again, until all are distinct. So a word with one meaning ends with one.
"""

import numpy as np
import scipy

from wordstill.db.bulk import Integers
from wordstill.db.vectors import Matrix, unit

MOST_SENSES, MENTIONS_PER_GROUP, FEWEST_MENTIONS = 10, 8, 5
# A model also tells spellings and parts of speech apart. Where only those differ, the contexts agree.
CONTEXT_WEIGHT = 0.3
# Where groups have no coherence of their own, as when their contexts are unknown, they are half alike.
PRIOR_LIKENESS, PRIOR_WEIGHT = 0.5, 0.005


def cluster(tokens: Matrix, contexts: Matrix, baseline: float, distinct: float) -> Integers:
    """Return each mention's sense, from 0 for the commonest, given unit vectors of its token and its context.

    `baseline` is the mean cosine of unrelated tokens, which differs widely between models. Groups whose
    likeness is below `distinct` are different senses.
    """
    groups = min(MOST_SENSES, len(tokens) // MENTIONS_PER_GROUP)
    if groups < 2:
        return np.zeros(len(tokens), int)
    tree = scipy.cluster.hierarchy.linkage(tokens, "ward")
    labels = scipy.cluster.hierarchy.fcluster(tree, groups, "maxclust") - 1
    of_tokens = np.asarray((tokens @ tokens.T - baseline) / max(1 - baseline, 1e-6), np.float32)
    of_contexts = contexts @ contexts.T
    while labels.max() > 0:
        between, sizes = _group_means(of_tokens, labels), np.bincount(labels)
        likeness = (between + _relative(between)) / 2
        likeness += CONTEXT_WEIGHT * _relative(_group_means(of_contexts, labels))
        np.fill_diagonal(likeness, -np.inf)
        is_small = sizes.min() < FEWEST_MENTIONS
        first = sizes.argmin() if is_small else likeness.max(axis=1).argmax()
        if not is_small and likeness.max() < distinct:
            break
        joined = np.where(labels == first, likeness[first].argmax(), labels)
        labels = np.unique(joined, return_inverse=True)[1]
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])


def mean_cosine(tokens: Matrix) -> float:
    """Return the mean cosine between different rows of unit length."""
    return _group_means(tokens @ tokens.T, np.zeros(len(tokens), int)).item() if len(tokens) else 0


def typicality(tokens: Matrix, labels: Integers) -> Matrix:
    """Return how near each mention is to the middle of its own sense, and how far from all the others."""
    is_own = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    cosines = tokens @ unit(is_own.T @ tokens).T
    return np.asarray(2 * (cosines * is_own).sum(axis=1) - (cosines * (1 - is_own)).max(axis=1))


def _group_means(cosines: Matrix, labels: Integers) -> Matrix:
    """Return the mean cosine between the mentions of each two groups. No mention is paired with itself."""
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    others = 1 - np.eye(len(labels), dtype=np.float32)
    return np.asarray(members.T @ (cosines * others) @ members / (members.T @ others @ members).clip(min=1))


def _relative(means: Matrix) -> Matrix:
    """Divide the mean cosines between groups by those within them, so that loose groups are not set apart."""
    within = np.sqrt(np.diag(means).clip(min=0))
    relative = (means + PRIOR_WEIGHT * PRIOR_LIKENESS) / (np.outer(within, within) + PRIOR_WEIGHT)
    return np.asarray(relative.clip(-1, 1))
