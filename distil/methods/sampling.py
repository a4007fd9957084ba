"""Choose the words to fit on, where a vocabulary is too large to fit on all."""

import numpy as np

from wordstill.db.bulk import Integers


def ranks_to_fit(words: int, most: int) -> Integers:
    """Return at most `most` ranks by frequency: all of the first, and ever fewer of the later ones.

    Frequent words have the surest vectors, but a fit must see every band of frequency.
    """
    if words <= most:
        return np.arange(words)
    # P(rank) = min(whole / rank, 1). Find the `whole` for which these add up to `most`.
    candidates = np.arange(1, most + 1)
    whole = candidates[np.searchsorted(candidates * (1 + np.log(words / candidates)), most)]
    taken = np.cumsum((whole / np.arange(1, words + 1)).clip(max=1)).astype(int)
    return np.flatnonzero(np.diff(taken, prepend=0))[:most]
