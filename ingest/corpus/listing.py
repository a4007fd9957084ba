"""List the corpora in a store."""

from wordstill.db.connection import Row, rows
from wordstill.db.store import Store


def list_corpora(store: Store) -> list[Row]:
    """Return a row for each corpus, with its counts and what was skipped.

    `unfinished` is true if an ingest into the corpus has not finished. One that was stopped must be run
    again.
    """
    return rows(
        store.connection,
        """
        SELECT corpora.*, corpora.revision = 0 OR EXISTS (
                   SELECT FROM wordstill.document WHERE corpus_id = corpus.id AND added_in > corpus.revision
               ) AS unfinished
        FROM wordstill.corpora JOIN wordstill.corpus ON name = corpora.corpus ORDER BY name
        """,
    )
