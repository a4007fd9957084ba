"""Choose a corpus's multi-word terms, by how much each possible phrase behaves like one."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.ingest.terms.ngrams import ANY_NUMBER, BREAK, CONTENT, LINKER, LONGEST, NUMERAL, find_keys
from wordstill.ingest.terms.phrase_uses import SAMPLE_SIZE, Uses

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# Rounded from logistic regressions on lists of terms. docs/reference/words.md explains each sign.
WEIGHTS = {
    "defined": 1.5,
    "heading": 0.8,
    "association": 0.2,
    "variety_before": 0.4,
    "variety_after": 1.0,
    "fragment": -2.0,
    "mark_after": 1.5,
    "number_after": -2.5,
    "capital": 0.6,
}
PATTERN_WEIGHT = FIRST_WORD_WEIGHT = 0.5
LABEL_SHARE = 0.5  # Of a word's uses come before a number, if it labels the parts of a text.
LOWEST_SCORE = 1.0
LEAST_PMI = 0.4
RAREST_PATTERN = 0.04  # Rarer ones count as this, since "timestamp with time zone" is a term too.

# Words that may stand inside a collocation: speed of light, pomme de terre.
_LINKERS = ["of", "de", "di", "del", "della", "du", "da", "do", "von", "van"]


def best_phrases(uses: Uses, long_forms: Iterable[str], most: int, kept: Iterable[str] = ()) -> list[str]:
    """Return the `most` best phrases, folded and best first, and any of `kept` that still has its uses.

    Phrases that show little sign of being terms are left out, so a small corpus has few.
    """
    scores = np.log(uses.counts) + termhood(uses, long_forms)
    order = np.argsort(-scores, kind="stable")
    is_best = (np.arange(len(order)) < most) & (scores[order] >= LOWEST_SCORE)
    best = order[is_best | np.isin(order, uses.places_of(kept))]
    # In a script without spaces, two splits may spell one phrase.
    return list(dict.fromkeys(map(uses.tokens.text_of, uses.phrases[best].tolist())))


def collocations(uses: Uses, corpus_words: int, most: int) -> list[str]:
    """Return the most frequent pairs of content words that belong together by normalised PMI."""
    tokens, (first, second, third, fourth) = uses.tokens, uses.phrases.T
    last, joint = np.where(third, third, second), uses.counts / corpus_words
    is_pair = (fourth == 0) & ((third == 0) | np.isin(tokens.spellings, _LINKERS)[second])
    by_chance = tokens.frequencies[first] * tokens.frequencies[last] / corpus_words**2
    is_bound = np.log(joint / by_chance) >= -LEAST_PMI * np.log(joint)
    found = np.flatnonzero(is_pair & is_bound & (tokens.roles[last] == CONTENT))
    best = found[np.argsort(-uses.counts[found], kind="stable")[:most]]
    return list(map(tokens.text_of, uses.phrases[best].tolist()))


def termhood(uses: Uses, long_forms: Iterable[str]) -> Floats:
    """Return the log of the factor by which each phrase is a likelier term than its count alone suggests."""
    if not len(uses.keys):
        return np.zeros(0)
    signs = _signs(uses) | {"defined": np.isin(np.arange(len(uses.keys)), uses.places_of(long_forms))}
    scores = np.sum([weight * signs[name] for name, weight in WEIGHTS.items()], axis=0)
    scores += PATTERN_WEIGHT * _pattern_odds(uses, scores >= np.quantile(scores, 0.8))
    # A word that starts many poor phrases (see, following, different) tends to start only those.
    first = np.unique(uses.tokens.spelling_keys[uses.phrases[:, 0]], return_inverse=True)[1]
    of_first_word = np.bincount(first, scores - scores.mean()) / (np.bincount(first) + 2)
    adjusted = scores + FIRST_WORD_WEIGHT * of_first_word[first]
    return np.where(_is_reference(uses), -np.inf, adjusted)


def _pattern_odds(uses: Uses, is_good: Flags) -> Floats:
    """Return the log odds of each phrase's pattern among the good phrases, against the commonest pattern.

    A pattern is the function words and numbers in a phrase. Most English terms have none, but many Italian
    ones have "di".
    """
    roles = uses.tokens.roles[uses.phrases]
    fillers = np.where(roles == LINKER, uses.phrases, roles == NUMERAL)
    patterns = np.unique(
        fillers.max(axis=1).astype(np.int64) << 32 | fillers.sum(axis=1), return_inverse=True
    )[1]
    counts = np.bincount(patterns, is_good) + 1
    odds: Floats = np.log(np.maximum(counts / counts.max(), RAREST_PATTERN))[patterns]
    return odds


def _signs(uses: Uses) -> dict[str, Floats | Flags]:
    roles, size = uses.tokens.roles, len(uses.keys)
    phrases, before, last, after = uses.sample
    drawn = np.bincount(phrases, minlength=size) + 1
    kinds_before, commonest_before = _neighbours(uses, before)
    kinds_after, commonest_after = _neighbours(uses, after)
    expected = np.minimum(uses.counts, SAMPLE_SIZE)
    return {
        "heading": uses.is_heading,
        "association": _association(uses),
        "variety_before": np.log(np.clip(kinds_before, 1, expected) / expected),
        "variety_after": np.log(np.clip(kinds_after, 1, expected) / expected),
        "fragment": np.maximum(commonest_before, commonest_after) > 0.9 * (drawn - 1),
        "mark_after": np.bincount(phrases, (roles[after] == BREAK) & (after != ANY_NUMBER), size) / drawn,
        "number_after": np.bincount(phrases, uses.tokens.is_number[after], size) / drawn,
        "capital": np.bincount(phrases, uses.tokens.has_capital[last], size) / drawn,
    }


def _is_reference(uses: Uses) -> Flags:
    """Tell which phrases point to a numbered part of a text, as "Figure 2" does and "Apollo 11" does not."""
    tokens, phrases = uses.tokens, uses.phrases
    starts_count = np.isin(tokens.spellings, ["1", "2", "3", "b", "c"])[phrases[:, 1]]
    words = tokens.word_of[phrases]
    labels, counts = np.unique(words[starts_count & (phrases[:, 2] == 0), 0], return_counts=True)
    is_label = np.isin(words, labels[counts > 1]) & (uses.numbered_shares[phrases] > LABEL_SHARE)
    return np.asarray((is_label[:, :-1] & tokens.may_number[phrases[:, 1:]]).any(axis=1))


def _neighbours(uses: Uses, neighbours: Integers) -> tuple[Integers, Integers]:
    """Return how many different neighbours each phrase has, and the uses of the commonest content word."""
    kinds = np.where(uses.tokens.is_number, ANY_NUMBER, uses.tokens.caseless)[neighbours]
    pairs, counts = np.unique(uses.sample[0].astype(np.int64) << 32 | kinds, return_counts=True)
    different = np.where(pairs & 0xFFFFFFFF, 1, counts)  # Rare words are not told apart, but seldom recur.
    recurs = (counts > 1) & (uses.tokens.roles[pairs & 0xFFFFFFFF] == CONTENT)
    commonest = np.zeros(len(uses.keys), np.int64)
    np.maximum.at(commonest, pairs[recurs] >> 32, counts[recurs])
    return np.bincount(pairs >> 32, different, len(uses.keys)).astype(np.int64), commonest


def _association(uses: Uses) -> Floats:
    """Return each phrase's log Ochiai coefficient, at the weaker of its first and last joints."""
    lengths = np.count_nonzero(uses.phrases, axis=1)
    first = uses.tokens.frequencies[uses.phrases[:, 0]]
    last = uses.tokens.frequencies[uses.phrases[np.arange(len(lengths)), lengths - 1]]
    head, tail = first.copy(), last.copy()  # The uses of the longest parts that start and end the phrase.
    for length, starts, keys in uses.tokens.ngrams(np.pad(uses.phrases, [(0, 0), (0, 1)]).ravel()):
        which, parts = find_keys(uses.keys, keys)
        wholes, offsets = np.divmod(starts[which], LONGEST + 1)
        is_part = length < lengths[wholes]
        for counts, fits in (head, offsets == 0), (tail, offsets + length == lengths[wholes]):
            counts[wholes[fits & is_part]] = uses.counts[parts[fits & is_part]]
    ochiai: Floats = uses.counts / np.sqrt(np.maximum(head * last, first * tail))
    return np.log(ochiai)
