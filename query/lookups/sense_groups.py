"""Guess the senses of a word that has no stored ones, by clustering its neighbours.

A word's vector is about the sum of its senses'. So once its direction is taken out of its neighbours'
vectors, those of different senses point apart, while those of one sense still agree.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from wordstill.db.connection import Connection, Row, column
from wordstill.db.spaces import Space
from wordstill.db.vectors import Matrix, unit, vectors_of
from wordstill.distil.senses.describing import nearest_to
from wordstill.distil.senses.lines import context_words, is_readable, sample_lines

Group = NDArray[np.intp]  # Places in the list of neighbours.

NEIGHBOURS = 200
# A dominant sense can fill that list. So more are sought near w - DISCOUNT * (w . m) * m, where w is the
# word's vector and m is the mean of its neighbours.
FAR_NEIGHBOURS, DISCOUNT = 150, 0.7
# In a small vocabulary, so many would reach words that have nothing to do with it.
WORDS_PER_NEIGHBOUR, WORDS_PER_FAR_NEIGHBOUR, FEWEST_NEIGHBOURS = 50, 700, 40
# A model puts words that start alike near each other, whatever they mean. These are numbers of letters.
SHARED_START, SHARED_START_IF_FAR = 3, 2

SMALLEST_GROUP = 4
# Mean cosines between two groups, without the word's direction. Groups above RELATED are joined, and then
# stray words are dropped. The groups that are left are joined down to DISTINCT.
RELATED, DISTINCT = 0.04, 0.0

LEAST_COSINE = 0.2  # Below it, a word of the context says nothing for a sense.
LEAST_SUPPORT, LEAST_MENTIONS = 0.3, 2  # A sense needs this support in this many mentions.
LEAST_PURITY = 0.93  # Of own / (own + a commoner sense's) support, over a sense's own mentions.

EXAMPLES = 2
AWKWARD_WEIGHT = 0.3  # For an example that is no real sentence, or has another length.


def senses_by_neighbours(connection: Connection, space: Space, word: str, k: int) -> list[Row]:
    """Return a word's senses as rows of `senses`, the most used first. A fused thesaurus gives just one."""
    depth = max(min(NEIGHBOURS, space.words // WORDS_PER_NEIGHBOUR), FEWEST_NEIGHBOURS, k)
    nearest = "SELECT neighbour FROM wordstill.neighbours(%s, %s, %s)"
    neighbours = column(connection, nearest, [word, depth, space.name])
    unlike, mentions = _unlike(word, neighbours, SHARED_START), sample_lines(space, word)
    if not (space.dimensions and unlike):
        return [_sense(1, neighbours[:k], mentions[:EXAMPLES])]
    (own,), vectors = np.split(unit(vectors_of(connection, space, [word, *unlike])), [1])
    if mentions:  # Only the corpus can tell a rare sense from chance.
        far = _unlike(word, _far_side(space, word, own, vectors), SHARED_START_IF_FAR)
        far = [one for one in far if one not in unlike]
        unlike, vectors = unlike + far, np.vstack([vectors, unit(vectors_of(connection, space, far))])
    residuals = unit(vectors - np.outer(vectors @ own, own))
    groups = cluster(residuals)
    centres = unit(np.array([vectors[group].mean(axis=0) for group in groups]))
    support = _support(space, word, mentions, centres)
    kept = _attested(support) if mentions else list(range(len(groups)))
    support = support[:, kept]
    uses = np.bincount(support.argmax(axis=1)[support.any(axis=1)], minlength=len(kept))
    senses = []
    for number, place in enumerate(np.argsort(-uses, kind="stable").tolist(), 1):
        group = groups[kept[place]]
        typical = group[np.argsort(-vectors[group] @ (own + centres[kept[place]]), kind="stable")]
        examples = _examples(mentions, support, place)
        senses.append(_sense(number, [unlike[one] for one in typical[:k]], examples))
    return senses


def _unlike(word: str, neighbours: list[str], letters: int) -> list[str]:
    """Leave out the neighbours that may owe their place to their spelling."""
    return [one for one in neighbours if word not in one and not word.startswith(one[:letters])]


def _far_side(space: Space, word: str, own: Matrix, neighbours: Matrix) -> list[str]:
    mean = unit(neighbours.mean(axis=0))
    target: Matrix = own - np.float32(DISCOUNT * (own @ mean)) * mean
    depth = min(FAR_NEIGHBOURS, space.words // WORDS_PER_FAR_NEIGHBOUR + 1)
    return nearest_to(space, word, target, depth)


def cluster(vectors: Matrix) -> list[Group]:
    """Group unit vectors by average linkage, largest group first. There is always at least one."""
    from scipy.cluster.hierarchy import fcluster, linkage  # Slow to import.

    everything = np.arange(len(vectors))
    if len(vectors) < 2 * SMALLEST_GROUP:
        return [everything]

    def cut(places: Group, least_cosine: float) -> list[Group]:
        distances = (1 - vectors[places] @ vectors[places].T)[np.triu_indices(len(places), 1)]
        labels = fcluster(linkage(distances.clip(min=0), "average"), 1 - least_cosine, "distance")
        return [
            group for label in np.unique(labels) if len(group := places[labels == label]) >= SMALLEST_GROUP
        ]

    if not (coherent := cut(everything, RELATED)):
        return [everything]
    return sorted(cut(np.sort(np.concatenate(coherent)), DISTINCT), key=len, reverse=True)


def _support(space: Space, word: str, mentions: list[Row], centres: Matrix) -> Matrix:
    """Return how much the words round each mention speak for each sense: (mentions, senses)."""
    if not mentions:
        return np.zeros((0, len(centres)), np.float32)
    contexts = context_words(space, word, mentions)
    places = {near: place for place, near in enumerate(sorted(set().union(*contexts)))}
    cosines = unit(vectors_of(space.connection, space, list(places))) @ centres.T
    # A word speaks only for the sense that it is nearest to.
    votes = (cosines - LEAST_COSINE).clip(min=0) * (cosines == cosines.max(axis=1, keepdims=True))
    return np.array([votes[sorted(places[near] for near in context)].sum(axis=0) for context in contexts])


def _attested(support: Matrix) -> list[int]:
    """Return the places of the senses that the corpus bears out, or else that of the first.

    A group whose mentions also speak for a commoner one is only a facet of that, as brands are of beer.
    """
    winners = np.where(support.max(axis=1) >= LEAST_SUPPORT, support.argmax(axis=1), -1)
    kept: list[int] = []
    for sense, wins in Counter(winners[winners >= 0].tolist()).most_common():
        totals = support[winners == sense].sum(axis=0)
        if wins >= LEAST_MENTIONS and (totals[sense] >= LEAST_PURITY * (totals[sense] + totals[kept])).all():
            kept.append(sense)
    return kept or [0]


def _examples(mentions: list[Row], support: Matrix, sense: int) -> list[Row]:
    """Return the mentions that speak most for a sense and least for the others, readable ones first."""
    leads = 2 * support[:, sense] - support.sum(axis=1)
    order = np.argsort(
        -leads * np.where(list(map(is_readable, mentions)), 1, AWKWARD_WEIGHT), kind="stable"
    ).tolist()
    return [mentions[place] for place in order if leads[place] > 0 or support.shape[1] == 1][:EXAMPLES]


def _sense(number: int, neighbours: list[str], examples: list[Row]) -> Row:
    return {
        "topic": number,
        "share": None,
        "topic_words": None,
        "neighbours": neighbours,
        "example": examples[0]["sentence"] if examples else None,
        "examples": examples,
    }
