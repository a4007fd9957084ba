"""Pool token vectors into word vectors, and into topic vectors where mentions have topics."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from pgvector import Vector

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.distil.mentions.token_vectors import TokenVectors
from wordstill.ingest.terms.term import Term

WORDS_PER_READ = 50

_CREATE_POOLED = (
    'CREATE TEMP TABLE pooled (word text COLLATE "C", topic smallint, share real, embedding vector)'
    " ON COMMIT DROP; ALTER TABLE pg_temp.pooled ALTER embedding SET STORAGE MAIN"
)


def pool(draft: Draft, method: str, vectors: TokenVectors, terms: Sequence[Term]) -> None:
    """Give the draft a vector for each term that has token vectors, by pooling those with `method`."""
    connection = draft.connection
    draft.set(encoder_id=vectors.encoder_id)
    bits = scalar(connection, "SELECT min(precision_bits) FROM wordstill.tokens_of(%s)", [draft.id])
    if bits is None:
        return
    draft.set(precision_bits=bits)
    draft.create_vectors(vectors.width())
    values = {"space": draft.id, "vectors": draft.vectors.identifier, "unit": method == "normsum"}
    with connection.transaction():
        connection.execute(_CREATE_POOLED)
        if method == "pc1":
            _pool_principal_directions(draft, [term.text for term in terms])
        else:
            sqlfile.load(__file__, "pool_sums").run(connection, values)
        sqlfile.load(__file__, "pool_words").run(connection, values)


def list_encoded_words(draft: Draft, terms: Sequence[Term]) -> None:
    """List those of the terms that the draft has a vector for, and warn of the others."""
    if not (encoded := draft.words_with_vectors() | draft.kept):
        raise InputError(
            "The model knows no piece of any of the words. Use another --model, or --encoding mask."
        )
    list_words(draft, [term for term in terms if term.text in encoded])
    if lost := [term.text for term in terms if term.text not in encoded]:
        log.warning("No vector for %s in %s: %s.", counted(len(lost), "word"), draft.name, some_of(lost))


def _pool_principal_directions(draft: Draft, words: list[str]) -> None:
    """Pool by `pc1`, which SQL cannot do. Centring would discard the direction that the vectors share."""
    read = (
        "SELECT word, topic, share, vector_send(embedding::vector) FROM wordstill.tokens_of(%s) "
        'WHERE word COLLATE "C" = ANY (%s::text[]) ORDER BY word, topic, rank'
    )
    for batch in bulk.batched(words, WORDS_PER_READ):
        pooled = []
        for key, group in groupby(draft.connection.execute(read, [draft.id, batch]), lambda row: row[:3]):
            vectors = np.array([Vector.from_binary(row[3]).to_numpy() for row in group])
            first = np.linalg.svd(vectors, full_matrices=False)[2][0]
            pooled.append((*key, Vector(first if first @ vectors.mean(axis=0) >= 0 else -first).to_binary()))
        bulk.copy_rows(draft.connection, "pg_temp.pooled", None, pooled)


def list_words(draft: Draft, terms: list[Term]) -> None:
    """Store the draft's list of words, with their frequencies and other spellings."""
    connection = draft.connection
    aliases = {alias: (term.text, False) for term in terms for alias in term.unseen if " " in alias}
    aliases |= {alias: (term.text, True) for term in terms for alias in term.aliases}
    # Written in order, rows fill the pages of their index.
    words = sorted((draft.id, term.text, term.frequency, term.is_support) for term in terms)
    bulk.copy_rows(connection, "wordstill.space_word", ["space_id", "word", "frequency", "is_support"], words)
    forms = sorted((draft.id, alias, *known) for alias, known in aliases.items())
    bulk.copy_rows(connection, "wordstill.space_alias", ["space_id", "alias", "word", "is_listed"], forms)
    # With no statistics on the new rows, the planner may join them in quadratic time.
    connection.execute(
        "ANALYZE (SKIP_LOCKED) wordstill.space_word (space_id), wordstill.space_alias (space_id)"
    )
