"""Suggest similar spellings for a word that a corpus does not have."""

import re
from collections.abc import Sequence
from itertools import pairwise

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.db.errors import NotFound
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.tokens import tokeniser

MOST_CANDIDATES = 200_000
SENTENCES_SAMPLED = 100


def require_term(connection: Connection, corpus: Corpus, word: str, matching: Matching | None = None) -> Term:
    """Return the term for `word`, or raise NotFound with similar spellings from the corpus."""
    spelling = tokeniser(corpus.language, corpus.rules).spelling(word)
    if not spelling:
        raise NotFound("The word is empty. Give a word, or a phrase in quotation marks.")
    if term := find_terms(connection, corpus, [word], matching)[spelling]:
        return term
    candidates = connection.execute(
        "SELECT text FROM wordstill.word WHERE corpus_id = %s AND is_lexical AND abs(length(text) - %s) <= 2 "
        "AND text LIKE ANY (%s) ORDER BY frequency DESC, text LIMIT %s",
        [corpus.id, len(spelling), near_patterns(spelling), MOST_CANDIDATES],
    )
    near = near_spellings(spelling, [text for (text,) in candidates])
    hint = did_you_mean(near and _without_private(connection, corpus, near))
    raise NotFound(f"{word!r} does not occur in the corpus {corpus.name}.{hint}")


def _without_private(connection: Connection, corpus: Corpus, words: list[str]) -> list[str]:
    from wordstill.ingest.terms.privacy import Origins  # Look-ups do without NumPy.

    terms, origins = find_terms(connection, corpus, words), Origins(connection, corpus)
    forms = [term.forms_json if (term := terms.get(word)) else None for word in words]
    values = {"corpus": corpus.id, "forms": forms, "n": SENTENCES_SAMPLED, "skip": 0}
    sample = sqlfile.load(__file__, "sample_mentions").run(connection, values)
    return [
        word
        for index, word in enumerate(words)
        if not origins.is_private(origins.of([row["sentence_id"] for row in sample if row["term"] == index]))
    ]


def near_spellings(spelling: str, words: Sequence[str]) -> list[str]:
    """Return up to five of `words` that are nearest by edit distance, the earlier first on a tie."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    matches = process.extract(
        spelling, words, scorer=OSA.distance, score_cutoff=_most_edits(spelling), limit=5
    )
    return [word for word, _, _ in matches]


def near_patterns(spelling: str) -> list[str]:
    """Return LIKE patterns of which every near spelling matches at least one, so that few words are read.

    There is one more piece of the spelling than there may be edits. A letter is skipped between two pieces,
    so that even a swap spoils only one.
    """
    pieces = _most_edits(spelling) + 1
    starts = [(len(spelling) + 1) * place // pieces for place in range(pieces + 1)]
    first, *middle, last = (like_escaped(spelling[a : max(b - 1, 0)]) for a, b in pairwise(starts))
    return [f"{first}%", *(f"%{piece}%" for piece in middle), f"%{last}"]


def like_escaped(text: str) -> str:
    """Return a LIKE pattern that matches just this text."""
    return re.sub(r"[\\%_]", r"\\\g<0>", text)


def _most_edits(spelling: str) -> int:
    return 1 if len(spelling) < 5 else 2


def did_you_mean(near: list[str]) -> str:
    """Return a sentence that lists similar spellings, to append to an error message."""
    return f" Near spellings: {', '.join(near)}." if near else " No spelling is near."
