"""Delete what no published space and no live document needs."""

from wordstill.db import locks
from wordstill.db.connection import Connection, scalar
from wordstill.db.maintenance.deleting import UNUSED_TOKENS, Removal, delete_doomed, list_doomed, vacuum
from wordstill.db.server import requirements
from wordstill.db.store import Store
from wordstill.db.vector_tables import VectorTable

_PUBLISHED_MENTIONS = (
    "wordstill.selection JOIN wordstill.space ON space.id = space_id AND published_at IS NOT NULL"
)
_UNCITED = f"retired AND NOT EXISTS (SELECT FROM {_PUBLISHED_MENTIONS} WHERE sentence_id = sentence.id)"

# A label, a table and its spare rows. No condition depends on the deletions before it, so a dry run is exact.
_SPARE = [
    ("unfinished spaces", "space", "published_at IS NULL"),
    ("unfinished thesauri", "thesaurus_build", "NOT is_current"),
    (
        "unused token vectors",
        "token_vector",
        f"NOT EXISTS (SELECT FROM {_PUBLISHED_MENTIONS} "
        "WHERE encoder_id = token_vector.encoder_id AND sentence_hash = token_vector.sentence_hash "
        "AND span_start = token_vector.span_start AND span_end = token_vector.span_end)",
    ),
    (
        "outdated terms, with their PMI",
        "term",
        "revision < (SELECT revision FROM wordstill.corpus WHERE id = corpus_id)",
    ),
    (
        "outdated topic models",
        "topic_model",
        "NOT is_current AND NOT EXISTS "
        "(SELECT FROM wordstill.space WHERE topic_model_id = topic_model.id AND published_at IS NOT NULL)",
    ),
    ("spellings that no sentence has", "token", UNUSED_TOKENS),
]


def prune(store: Store, *, dry_run: bool = False) -> Removal:
    """No answer changes, but a later run may have to encode again. It waits for all other writers."""
    connection = store.connection
    requirements.check_right_to_write(connection)
    with locks.hold_store(connection):
        with connection.transaction():
            counts = {"retired sentences": list_doomed(connection, _UNCITED)}
            if not dry_run:
                _drop_vectors_of_drafts(connection)
            # Counted first, since a draft takes its thesaurus with it.
            for label, table, spare in _SPARE:
                counts[label] = scalar(connection, f"SELECT count(*) FROM wordstill.{table} WHERE {spare}")
            if not dry_run:
                for table, spare in [(table, spare) for label, table, spare in _SPARE if counts[label]]:
                    connection.execute(f"DELETE FROM wordstill.{table} WHERE {spare}")
                delete_doomed(connection)
                _delete_emptied_documents(connection)
        if not dry_run:
            vacuum(connection)
    return Removal(counts)


def _drop_vectors_of_drafts(connection: Connection) -> None:
    for (draft,) in connection.execute(
        "SELECT id FROM wordstill.space WHERE published_at IS NULL"
    ).fetchall():
        VectorTable(draft).drop(connection)


def _delete_emptied_documents(connection: Connection) -> None:
    connection.execute(
        """
        WITH gone AS (
            DELETE FROM wordstill.document
            WHERE retired_in <= (SELECT revision FROM wordstill.corpus WHERE id = corpus_id)
              AND NOT EXISTS (SELECT FROM wordstill.sentence
                              WHERE id >= first_sentence_id AND id < first_sentence_id + sentences OFFSET 0)
            RETURNING id
        )
        DELETE FROM wordstill.document_topic WHERE document_id IN (TABLE gone)
        """
    )
