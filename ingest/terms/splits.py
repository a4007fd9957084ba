"""Find the ways in which a corpus may have split a word or phrase into tokens.

Splitting depends on case (AT&T) and, in scripts without spaces, on the words round about. A folded spelling
that stands alone has neither.
"""

from collections.abc import Container

from wordstill.ingest.text import unspaced
from wordstill.ingest.text.tokens import Tokeniser

MOST_SPLITS = 8
LONGEST_UNSPACED_TOKEN = 30

Split = tuple[str, ...]


def possible_tokens(spelling: str, tokeniser: Tokeniser) -> set[str]:
    """Return every part of a spelling that the corpus may have as a token."""
    stretches = (spelling[start:end].strip() for start, end in _stretches(spelling, tokeniser))
    return {*tokeniser.tokens(spelling), *spelling.split(), *stretches}


def possible_splits(spelling: str, tokeniser: Tokeniser, known: Container[str]) -> list[Split]:
    """Return the splits of a spelling into `known` tokens, the shortest first, or else its plain split."""
    plain = tuple(tokeniser.tokens(spelling))
    splits = {plain, tuple(spelling.split())}
    if spelling not in known:  # Or every word would be sought as a phrase of its own letters too.
        reaching: dict[int, list[Split]] = {0: [()]}
        for start, end in _stretches(spelling, tokeniser):
            if (token := spelling[start:end].strip()) in known:
                longer = [(*split, token) for split in reaching.get(start, [])]
                reaching[end] = sorted(reaching.get(end, []) + longer, key=len)[:MOST_SPLITS]
        if spelling:
            splits.update(reaching.get(len(spelling), []))
    found = [split for split in splits if all(token in known for token in split)]
    return sorted(found, key=lambda split: (len(split), split)) or [plain]


def _stretches(spelling: str, tokeniser: Tokeniser) -> list[tuple[int, int]]:
    """Return the span of each stretch that could be one token in a script without spaces, in order."""
    cuts = {letter.end() for letter in unspaced.LETTER.finditer(spelling)}
    if not cuts:
        return []
    cuts |= {0, *(end for _, end in tokeniser.spans(spelling))}
    return [
        (start, end)
        for start in sorted(cuts)
        for end in range(start + 1, start + LONGEST_UNSPACED_TOKEN + 1)
        if end in cuts
    ]
