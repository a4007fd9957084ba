"""Read a space's token vectors, and read and write its topic vectors."""

from typing import NamedTuple

import numpy as np

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.drafts import Draft
from wordstill.db.spaces import Space
from wordstill.db.vectors import Matrix, encode_halfvecs, stream_vectors


class Rows(NamedTuple):
    """Several vectors for each word, sorted by word. `labels` are their ranks or their topics."""

    words: list[str]
    labels: list[int]
    values: Matrix


def read_token_vectors(connection: Connection, space: Space) -> Rows:
    """Return the token vectors of a space's mentions."""
    most = scalar(connection, "SELECT count(*) FROM wordstill.selection WHERE space_id = %s", [space.id])
    return _read(connection, sqlfile.load(__file__, "read_token_vectors").text, space, most)


def read_topic_vectors(connection: Connection, space: Space) -> Rows:
    """Return a space's topic vectors, of which there may be none."""
    source = "FROM wordstill.topic_vector WHERE space_id = %(space)s"
    most = scalar(connection, f"SELECT count(*) {source}", {"space": space.id})
    return _read(
        connection, f"SELECT word, topic, halfvec_send(embedding) {source} ORDER BY 1, 2", space, most
    )


def write_topic_vectors(draft: Draft, parent: Space, rows: Rows) -> None:
    """Give the draft new vectors for the topics of its parent."""
    connection = draft.connection
    stored = "SELECT word, topic, share FROM wordstill.topic_vector WHERE space_id = %s"
    shares = {(word, topic): share for word, topic, share in connection.execute(stored, [parent.id])}
    new = (
        (draft.id, word, topic, shares[word, topic], vector)
        for word, topic, vector in zip(rows.words, rows.labels, encode_halfvecs(rows.values), strict=True)
    )
    bulk.copy_rows(
        connection, "wordstill.topic_vector", ["space_id", "word", "topic", "share", "embedding"], new
    )
    topic_model = "SELECT topic_model_id FROM wordstill.space WHERE id = %s"
    draft.set(topic_model_id=scalar(connection, topic_model, [parent.id]))


def _read(connection: Connection, query: str, space: Space, most: int) -> Rows:
    rows = Rows([], [], np.empty((most, space.dimensions or 0), dtype=np.float32))
    for (words, labels), values in stream_vectors(connection, query, {"space": space.id}):
        rows.values[len(rows.words) : len(rows.words) + len(words)] = values
        rows.words.extend(words)
        rows.labels.extend(labels)
    return rows._replace(values=rows.values[: len(rows.words)])
