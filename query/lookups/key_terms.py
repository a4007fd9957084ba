"""List the key terms of a corpus or of a space: the words and phrases that are typical of its field."""

import numpy as np

from wordstill.db.connection import Connection, Row, column
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, words_in
from wordstill.db.store import Store
from wordstill.distil.vocabulary.candidates import Candidates
from wordstill.distil.vocabulary.key_terms import score_candidates
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.text.general import has_general_frequencies
from wordstill.query.lookups.filters import check_count


def terms(
    store: Store,
    k: int = 20,
    *,
    corpus: str | None = None,
    reference: str | None = None,
    min_frequency: int | None = None,
) -> list[Row]:
    """Return a corpus's key words and phrases, best first, against general language or a `reference` corpus.

    `min_frequency` is 2 by default, or 5 in a corpus of over a million words. Repeated and foreign
    sentences count towards `frequency`, but not towards that minimum or the score.
    """
    connection = store.connection
    check_count("-k", k)
    own = find_corpus(connection, corpus)
    least = None if min_frequency is None else max(1, check_count("--min-frequency", min_frequency, 0))
    other, reader = _reference(connection, own, reference), CorpusReader(connection, own)
    found = Candidates(reader, least)
    scores = score_candidates(found, CorpusReader(connection, other) if other else None)
    key = np.flatnonzero(np.isfinite(scores) & (found.uses >= found.min_count))
    words, frequencies = list(found.words), found.count(found.tokens, reader.blocks)
    best: dict[str, int] = {}  # In a script without spaces, two splits may spell one term.
    for place in key[np.argsort(-scores[key], kind="stable")].tolist():
        row = place - len(words)
        best.setdefault(words[place] if row < 0 else found.tokens.text_of(found.phrases.phrases[row]), place)
        if len(best) == k:
            break
    cited = reader.citation_forms(list(best))
    return [
        {
            "rank": rank,
            "term": cited.get(text, text),
            "score": float(scores[at]),
            "frequency": int(frequencies[at]),
        }
        for rank, (text, at) in enumerate(best.items(), 1)
    ]


def key_headwords(connection: Connection, space: Space, k: int) -> list[str]:
    """Return the headwords to which judging gave the best scores as terms, or else the most frequent."""
    best = "SELECT word FROM wordstill.word_fact WHERE space_id = %s ORDER BY score DESC, word LIMIT %s"
    return column(connection, best, [space.id, k]) or words_in(connection, space.name, k)


def _reference(connection: Connection, corpus: Corpus, name: str | None) -> Corpus | None:
    """Return the corpus to compare with, or None for general language. Refuse one that cannot serve."""
    if name is None:
        if has_general_frequencies(corpus.language):
            return None
        raise InputError(
            f"There are no general word frequencies for the language {corpus.language}. "
            "Ingest some general text in it, and name that corpus with --reference."
        )
    other = find_corpus(connection, name)
    if other.id == corpus.id:
        raise InputError(f"{name} is both the corpus and the reference. Name the other with --corpus.")
    if other.language != corpus.language:
        raise InputError(
            f"{corpus.name} has the language {corpus.language}, and {name} has {other.language}. "
            "Choose a --reference in the same language, or leave it out."
        )
    if not other.words:
        raise InputError(f"{name} has no words. Choose another --reference, or leave it out.")
    return other
