"""Score how much each possible phrase behaves like a term, with no tagger and no lists of words."""

import numpy as np
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.ingest.words.ngrams import CONTENT, LINKER, LONGEST, NUMERAL, RARE
from wordstill.ingest.words.phrase_uses import Uses

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

WEIGHTS = dict(
    count=0.8,
    own=1.5,
    association=0.3,
    repeats=1.5,
    left=1,
    right=1,
    first=1,
    last=1,
    linkers=1,
    heading=1,
    defined=2.5,
)


def score_phrases(uses: Uses, is_defined: Flags) -> Floats:
    """Return a score for each phrase."""
    signs = evidence(uses, is_defined)
    return sum((weight * signs[name] for name, weight in WEIGHTS.items()), np.zeros(len(uses.keys)))


def evidence(uses: Uses, is_defined: Flags) -> dict[str, Floats]:
    """Return the signs that each phrase is a term."""
    tokens, counts, phrases = uses.tokens, uses.counts, uses.phrases
    lengths = np.count_nonzero(phrases, axis=1)
    first, last = phrases[:, 0], phrases[np.arange(len(phrases)), lengths - 1]
    own = (counts - np.maximum(_nested(uses, 0), _nested(uses, 1)) + 0.5) / (counts + 0.5)
    association = _association(uses, lengths, first, last)
    repeats = uses.repeats / (counts + 2)
    ok = (own > 0.5) & (tokens.roles[last] == CONTENT)
    rough = np.where(ok, association + 4 * repeats + np.log(counts), -99)
    seeds = ok & (is_defined | (uses.as_heading > 0) | (rough >= np.quantile(rough, 0.9)))
    left, right = (_context(uses, side, seeds) for side in (0, 1))
    inner = np.where(tokens.roles[phrases] == LINKER, phrases, 0).astype(np.int64)
    inner[tokens.roles[phrases] == NUMERAL] = 1
    pattern = np.unique(inner[:, 1] << 42 | inner[:, 2] << 21 | inner[:, 3], return_inverse=True)[1]
    linkers = _log_odds(pattern, np.ones(len(pattern)), seeds)[pattern]

    def byword(v, w):
        return (np.bincount(w, v) / (np.bincount(w) + 1))[w]

    return dict(
        count=np.log(counts),
        own=np.log(own),
        association=association,
        repeats=repeats,
        left=left,
        right=right,
        first=byword(left, first),
        last=byword(right, last),
        linkers=linkers,
        heading=uses.as_heading > 0,
        in_heading=uses.in_headings > 0,
        alone=uses.alone > 0,
        defined=is_defined,
        numeral=tokens.roles[last] < CONTENT,
        cap=uses.capitalised / counts,
        lengths=lengths,
        haslinker=pattern > 0,
    )


def _nested(uses: Uses, side: int) -> Integers:
    """Return how many of each phrase's uses have its commonest neighbouring content word on one side."""
    phrases, neighbours, counts = uses.neighbours(side)
    is_word = (uses.tokens.roles[neighbours] == CONTENT) & (counts > 1)
    most = np.zeros(len(uses.keys), np.int64)
    np.maximum.at(most, phrases[is_word], counts[is_word])
    return most


def _association(uses: Uses, lengths: Integers, first: Integers, last: Integers) -> Floats:
    """Return each phrase's log Dice coefficient, at the weaker of the joints beside its first and last words."""
    frequencies = uses.tokens.frequencies
    head, tail = frequencies[first], frequencies[last]  # Of the longest parts that start and end the phrase.
    width = LONGEST + 1
    for length, starts, keys in uses.tokens.ngrams(np.pad(uses.phrases, [(0, 0), (0, 1)]).ravel()):
        which, parts = uses.index.find(keys)
        wholes, offsets = np.divmod(starts[which], width)
        is_part = length < lengths[wholes]
        for counts, fits in (head, offsets == 0), (tail, offsets + length == lengths[wholes]):
            counts[wholes[fits & is_part]] = uses.counts[parts[fits & is_part]]
    expected = np.sqrt(np.maximum(head * frequencies[last], frequencies[first] * tail))
    return np.log(uses.counts / expected)


def _context(uses: Uses, side: int, seeds: Flags) -> Floats:
    phrases, neighbours, counts = uses.neighbours(side)
    roles = uses.tokens.roles[neighbours]
    classes = np.select([(roles == CONTENT) | (roles == RARE), roles == NUMERAL], [0, 2], neighbours + 2)
    shares = counts / np.bincount(phrases, counts)[phrases]
    odds = _log_odds(classes, shares, seeds[phrases])
    return np.bincount(phrases, shares * odds[classes], len(seeds))


def _log_odds(classes: Integers, weights: Floats, is_seed: Flags) -> Floats:
    """Return, for each class, the log of how much commoner it is among the seeds than among all phrases."""
    expected = np.bincount(classes, weights) * (weights[is_seed].sum() / weights.sum())
    return np.log((np.bincount(classes, weights * is_seed) + 0.5) / (expected + 0.5))
