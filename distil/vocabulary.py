"""Choose the words of a space, and store them as terms."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from uuid import UUID

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.documents import digest
from wordstill.ingest.terms import Term, find_terms

TERMS_PER_STATEMENT = 5_000


@dataclass(frozen=True)
class Vocabulary:
    terms: list[Term]
    absent: list[str]  # Asked for, but never mentioned.
    merged: dict[str, str]  # Asked for, and counted as another word: bananas as banana.


def default_size(corpus: Corpus) -> int:
    """Grows with the root of the corpus, as a vocabulary does: 1,000 for the sample."""
    return min(max(int(round(1.6 * math.sqrt(corpus.words), -2)), 100), 50_000)


def most_frequent_words(connection: Connection, corpus: Corpus, top: int) -> list[str]:
    found = connection.execute(
        "SELECT text FROM wordstill.word WHERE corpus_id = %s AND is_content "
        "ORDER BY frequency DESC, text LIMIT %s",
        [corpus.id, top],
    )
    return [word for (word,) in found]


def resolve_vocabulary(connection: Connection, corpus: Corpus, words: Sequence[str]) -> Vocabulary:
    found = find_terms(connection, corpus, words)
    return Vocabulary(
        terms=list({term.text: term for term in found.values() if term}.values()),
        absent=[word for word, term in found.items() if term is None],
        merged={word: term.text for word, term in found.items() if term and term.text != word},
    )


def store_terms(connection: Connection, corpus: Corpus, terms: Sequence[Term]) -> dict[int, Term]:
    """Return the terms by id. One that this revision of the corpus already has keeps its id, and its PMI."""
    signed = {}
    for term in terms:
        forms = json.dumps([asdict(form) for form in term.forms])
        signed[UUID(bytes=digest(term.text, forms))] = term, forms
    ids: dict[UUID, int] = {}
    signatures = sorted(signed)  # One order for all writers, so that they cannot deadlock.
    for start in range(0, len(signatures), TERMS_PER_STATEMENT):
        batch = signatures[start : start + TERMS_PER_STATEMENT]
        columns = zip(
            *((signed[key][0].text, signed[key][1], signed[key][0].frequency) for key in batch), strict=True
        )
        connection.execute(
            "INSERT INTO wordstill.term (corpus_id, revision, signature, text, forms, frequency) "
            "SELECT %s, %s, * FROM unnest(%b::uuid[], %b::text[], %b::text[]::jsonb[], %b::bigint[]) "
            "ON CONFLICT DO NOTHING",
            [corpus.id, corpus.revision, batch, *map(list, columns)],
        )
        stored = (
            "SELECT signature, id FROM wordstill.term "
            "WHERE corpus_id = %s AND revision = %s AND signature = ANY (%b)"
        )
        ids.update(connection.execute(stored, [corpus.id, corpus.revision, batch]).fetchall())
    return {ids[signature]: term for signature, (term, _) in signed.items()}
