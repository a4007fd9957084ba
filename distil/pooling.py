"""Token vectors to word vectors, in SQL."""

from collections.abc import Sequence

from psycopg import sql

from wordstill.db import bulk, sqlfile
from wordstill.db.spaces import Draft
from wordstill.ingest.terms import Term


def pool(draft: Draft, encoder_id: int, dimensions: int, terms: Sequence[Term]) -> set[str]:
    """Fill the draft's vector table and its list of words. Return the words that got a vector."""
    connection = draft.connection
    draft.vectors.create(connection, draft.name, dimensions)
    values = {
        "vectors": draft.vectors.identifier,
        "name": draft.name,
        "space": draft.id,
        "encoder": encoder_id,
    }
    sqlfile.load(__file__, "pool_mean").run(connection, values)
    connection.execute("UPDATE wordstill.space SET encoder_id = %s WHERE id = %s", [encoder_id, draft.id])
    pooled = {
        word
        for (word,) in connection.execute(sql.SQL("SELECT word FROM {}").format(draft.vectors.identifier))
    }
    kept = [term for term in terms if term.text in pooled]
    bulk.copy_rows(
        connection,
        "wordstill.space_word",
        {"space_id": "int4", "word": "text", "frequency": "int8"},
        ((draft.id, term.text, term.frequency) for term in kept),
    )
    aliases = {alias: term.text for term in kept for alias in term.aliases}
    bulk.copy_rows(
        connection,
        "wordstill.space_alias",
        {"space_id": "int4", "alias": "text", "word": "text"},
        ((draft.id, alias, word) for alias, word in aliases.items()),
    )
    return pooled
