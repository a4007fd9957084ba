"""Find a corpus's topic model."""

from typing import Any, NamedTuple

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.db.errors import NotFound


class TopicModel(NamedTuple):
    """Identifies a stored topic model, and holds the settings that it was trained with."""

    id: int
    settings: dict[str, Any]


def current_topic_model(connection: Connection, corpus: Corpus) -> TopicModel:
    """Return the topic model of the corpus's current revision, or raise NotFound if there is none."""
    latest = "SELECT id, settings FROM wordstill.topic_model WHERE corpus_id = %s AND is_current"
    model = next((TopicModel(*row) for row in connection.execute(latest, [corpus.id])), None)
    if model is None or model.settings["corpus_revision"] != corpus.revision:
        state = "has no topics yet" if model is None else "has changed since its topics were found"
        raise NotFound(
            f"The corpus {corpus.name} {state}. Run:", command=["ingest", "topics", "--corpus", corpus.name]
        )
    return model
