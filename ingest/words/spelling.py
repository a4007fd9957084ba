"""Suggest similar spellings for a word that a corpus does not have."""

from collections.abc import Sequence

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.db.errors import NotFound
from wordstill.ingest.words.terms import Matching, Term, find_terms
from wordstill.ingest.words.tokens import tokeniser

MOST_CANDIDATES = 200_000


def require_term(connection: Connection, corpus: Corpus, word: str, matching: Matching | None = None) -> Term:
    """Return the term for `word`, or raise NotFound with similar spellings from the corpus."""
    spelling = tokeniser(corpus.language, corpus.rules).spelling(word)
    if not spelling:
        raise NotFound("The word is empty. Give a word, or a phrase in quotation marks.")
    if term := find_terms(connection, corpus, [word], matching)[spelling]:
        return term
    candidates = connection.execute(
        "SELECT text FROM wordstill.word WHERE corpus_id = %s AND is_lexical AND abs(length(text) - %s) <= 2 "
        "ORDER BY frequency DESC, text LIMIT %s",
        [corpus.id, len(spelling), MOST_CANDIDATES],
    )
    hint = did_you_mean(near_spellings(spelling, [text for (text,) in candidates]))
    raise NotFound(f"{word!r} does not occur in the corpus {corpus.name}.{hint}")


def near_spellings(spelling: str, words: Sequence[str]) -> list[str]:
    """Return up to five of `words` that are nearest by edit distance, the earlier first on a tie."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    edits = 1 if len(spelling) < 5 else 2
    matches = process.extract(spelling, words, scorer=OSA.distance, score_cutoff=edits, limit=5)
    return [word for word, _, _ in matches]


def did_you_mean(near: list[str]) -> str:
    """Return a sentence that lists similar spellings, to append to an error message."""
    return f" Near spellings: {', '.join(near)}." if near else " No spelling is near."
