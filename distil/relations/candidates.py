"""Choose the neighbours of each word that are worth judging."""

import numpy as np

from wordstill.db.vectors import Matrix
from wordstill.distil.relations.pairs import Entries, Pairs
from wordstill.distil.relations.spelling import Spellings

JUDGED_NEIGHBOURS = 20  # Not counting the headword's own family.
WORDS_AT_ONCE = 10_000
# In a whole vocabulary, a neighbour loses this much of its cosine for each factor of e by which it is rarer
# than the headword. This is `wordstill.rarity_penalty` for whole arrays, and a test holds the two equal.
RARITY_PENALTY, COMMON_USES = 0.04, 200


def rarity(entries: Entries, pairs: Pairs) -> Matrix:
    """Return the log of how many times rarer each second word is than the first, or than a common word."""
    headword, neighbour = entries.frequencies[pairs.first], entries.frequencies[pairs.second]
    ratios: Matrix = np.log(np.fmax(headword.clip(max=COMMON_USES) / neighbour.clip(min=1), 1))
    return ratios


def choose_candidates(entries: Entries, spellings: Spellings, is_whole: bool) -> Pairs:
    """Pair each headword with its best neighbours, with any family among those, and with its variants."""
    chosen = []
    for start in range(0, len(entries.words), WORDS_AT_ONCE):
        neighbours = entries.neighbours[start : start + WORDS_AT_ONCE]
        pairs = Pairs(start + np.arange(neighbours.size) // neighbours.shape[1], neighbours.ravel())
        merit = entries.scores[start : start + WORDS_AT_ONCE].ravel()
        merit = merit - is_whole * RARITY_PENALTY * rarity(entries, pairs)
        pairs = pairs[np.lexsort([-merit, pairs.first])]
        counts = ~spellings.are_family(pairs).reshape(neighbours.shape)
        is_early = (counts.cumsum(axis=1) - counts < JUDGED_NEIGHBOURS).ravel()
        chosen.append(pairs[(is_early | spellings.are_variants(pairs)) & (pairs.second >= 0)])
    return Pairs.joined(chosen)
