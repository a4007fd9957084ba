"""Find a corpus's multi-word terms, such as "foreign data wrapper" and "speed of light"."""

from collections.abc import Iterable

import numpy as np

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.words.abbreviations import find_abbreviations
from wordstill.ingest.words.blocks import Block
from wordstill.ingest.words.ngrams import Tokens
from wordstill.ingest.words.phrase_scores import Flags, score_phrases
from wordstill.ingest.words.phrase_uses import Uses
from wordstill.ingest.words.tokens import tokeniser


def find_phrases(
    connection: Connection, corpus: Corpus, blocks: Iterable[Block], min_count: int, most: int
) -> list[str]:
    """Return at most `most` terms of two to four words with at least `min_count` uses, folded, best first."""
    uses = Uses(Tokens(connection, corpus, min_count), blocks, min_count)
    if not len(uses.keys):
        return []
    scores = score_phrases(uses, _are_defined(connection, corpus, uses))
    best = np.argsort(-scores, kind="stable")[:most]
    return list(dict.fromkeys(map(uses.tokens.text_of, uses.phrases[best].tolist())))


def _are_defined(connection: Connection, corpus: Corpus, uses: Uses) -> Flags:
    """Return whether each phrase is the long form of one of the corpus's abbreviations."""
    rules = tokeniser(corpus.language, corpus.rules)
    long_forms = {abbreviation.long for abbreviation in find_abbreviations(connection, corpus)}
    keys = uses.tokens.keys_of([rules.fold(token) for token in rules.tokens(text)] for text in long_forms)
    return np.isin(uses.keys, keys)
