"""Tell from their sentences which documents are versions of one another.

Versions under one id need no telling. Text that went on under another id is traced by `trace_sentences.sql`.
From that follow a renamed file, the documents that a `--sync` would lose, and what an erasure must reach.
"""

from uuid import UUID

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Parameters, Row, column
from wordstill.db.corpora import Corpus

# Retired after a revision, and not just to be read again.
_CHANGED = """
    retired_in > %s AND NOT EXISTS (
        SELECT FROM wordstill.document AS new
        WHERE corpus_id = old.corpus_id AND key = old.key AND digest = old.digest AND retired_in IS NULL
          AND sentences > 0)
"""


def lost_documents(connection: Connection, corpus: Corpus) -> list[str]:
    """Return the ids of the documents that the corpus's next revision retires, and whose text it lacks."""
    _trace(connection, corpus, _CHANGED, [corpus.revision])
    return [row["user_id"] for row in sqlfile.load(__file__, "find_lost_documents").run(connection, {})]


def renamed_documents(connection: Connection, corpus: Corpus, documents: list[int]) -> list[int]:
    """Return those of these live documents that the corpus's next revision adds under another name."""
    # Only one whose first sentence is among the new ones is worth tracing.
    likely = """
        id = ANY (%b::bigint[]) AND (SELECT hash FROM wordstill.sentence WHERE id = first_sentence_id) IN (
            SELECT hash FROM wordstill.sentence
            WHERE id > (SELECT indexed_to FROM wordstill.corpus WHERE id = %s) AND id <= %s)
    """
    _list_successors(connection, corpus, likely, [documents, corpus.id, corpus.last_id])
    return column(connection, "SELECT id FROM pg_temp.successor WHERE is_rename")


def record_successions(connection: Connection, corpus: Corpus) -> None:
    """Store where the text of retired documents went. Do so before deleting any sentences."""
    _list_successors(connection, corpus, _CHANGED, [0])
    for statement in ("record_successions", "record_rewrites"):
        sqlfile.load(__file__, statement).run(connection, {"corpus": corpus.id})
        connection.execute("ANALYZE wordstill.succession")


def unlink_versions(connection: Connection, corpus: Corpus, keys: dict[str, UUID]) -> list[Row]:
    """Find every version of some documents, given the hash of each id, and delete the links between them.

    A row has a version's `id`, the id that was `asked` for, and `is_live`. The caller erases them, or rolls
    back.
    """
    record_successions(connection, corpus)
    values = {"corpus": corpus.id, "ids": list(keys), "keys": list(keys.values())}
    return sqlfile.load(__file__, "find_versions").run(connection, values)


def _list_successors(connection: Connection, corpus: Corpus, condition: str, parameters: Parameters) -> None:
    _trace(connection, corpus, condition, parameters)
    sqlfile.load(__file__, "list_successors").run(connection, {})


def _trace(connection: Connection, corpus: Corpus, condition: str, parameters: Parameters) -> None:
    """Trace the documents that meet `condition` into temporary tables.

    A live one is traced as if the next revision retired it. The tables last until the transaction ends.
    """
    sqlfile.load(__file__, "start_tracing").run(connection, {})
    leaving = connection.execute(
        f"INSERT INTO pg_temp.leaving SELECT id, coalesce(retired_in, {corpus.revision + 1:d}) "
        f"FROM wordstill.document AS old WHERE corpus_id = {corpus.id:d} AND {condition}",
        parameters,
    ).rowcount
    if leaving:
        connection.execute("ANALYZE pg_temp.leaving")
        ids = {"first": corpus.first_id, "last": corpus.last_id}
        sqlfile.load(__file__, "trace_sentences").run(connection, ids)
        connection.execute("ANALYZE pg_temp.fate")
