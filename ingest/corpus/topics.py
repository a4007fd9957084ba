"""Train gensim's LDA on a corpus, streaming from Postgres, and store and find its topic model."""

import logging
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pgvector import Vector
from psycopg.types.json import Jsonb

from wordstill.db import bulk, locks, sqlfile
from wordstill.db.connection import Connection, Row, rows, scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import Advance, progress
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.errors import InputError, NotFound, require_gensim
from wordstill.db.server import requirements
from wordstill.db.store import Store
from wordstill.ingest.text.blocks import last_token_id

MOST_WORDS = 50_000
DOCUMENTS_PER_READ = 500
DOCUMENTS_TO_SEE = 40_000  # A smaller corpus gets more passes.
TOP_WORDS = 12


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


def ingest_topics(
    store: Store,
    *,
    corpus: str | None = None,
    topics: int = 25,
    alpha: float = 0.0001,
    passes: int | None = None,
    tfidf: bool = False,
    seed: int = 2021,
) -> list[Row]:
    """Train an LDA topic model on a corpus, and return the topics with their top words.

    The same corpus and settings always give the same topics, so a model that is up to date is not trained
    again.
    """
    if not (2 <= topics <= 500 and 0 < alpha < 1000 and 0 <= seed < 2**32 and (passes is None or passes > 0)):
        raise InputError(
            "--topics must be 2 to 500, --alpha and --passes above 0, and --seed 0 to 4,294,967,295."
        )
    connection = store.connection
    requirements.check_right_to_write(connection)
    name = find_corpus(connection, corpus).name
    with locks.hold(connection, f"the corpus {name}"):
        found = find_corpus(connection, name)
        settings = {
            "topics": topics,
            "alpha": alpha,
            "tfidf": tfidf,
            "seed": seed,
            "corpus_revision": found.revision,
        }
        settings["passes"] = passes or min(math.ceil(DOCUMENTS_TO_SEE / max(found.documents, 1)), 30)
        latest = "SELECT settings FROM wordstill.topic_model WHERE corpus_id = %s AND is_current"
        if scalar(connection, latest, [found.id]) == settings:
            log.info("The corpus %s already has topics with these settings.", name)
        else:
            _train_and_store(connection, found, settings)
    return rows(connection, "SELECT * FROM wordstill.topics WHERE corpus = %s ORDER BY topic", [name])


class _Bags:
    """Streams the documents as bags of content words.

    They are read from the store again on each pass, in an order that depends on their content.
    """

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        self.connection = connection
        self.advance: Advance = int
        listed = connection.execute(
            "SELECT coalesce(string_agg(int8send(id), '' ORDER BY digest, key), '') FROM wordstill.document "
            "WHERE corpus_id = %(corpus)s AND sentences > 0 AND added_in <= %(revision)s "
            "AND (retired_in IS NULL OR retired_in > %(revision)s)",
            {"corpus": corpus.id, "revision": corpus.revision},
        )
        self.ids = np.frombuffer(listed.fetchall()[0][0], dtype=">i8")
        candidates = connection.execute(
            """
            WITH frequent AS (SELECT id, text FROM wordstill.word WHERE corpus_id = %(corpus)s AND is_content
                              ORDER BY frequency DESC, text LIMIT %(most)s)
            SELECT text, array_agg(token_id) FROM frequent
            JOIN wordstill.token_count ON corpus_id = %(corpus)s AND word_id = id GROUP BY text ORDER BY text
            """,
            {"corpus": corpus.id, "most": MOST_WORDS},
        ).fetchall()
        self.words = [text for text, _ in candidates]
        self._word_of_token = np.full(last_token_id(connection, corpus) + 1, -1)
        for number, (_, tokens) in enumerate(candidates):
            self._word_of_token[tokens] = number

    def filter_extremes(self) -> None:
        """Drop the words that are in very few or very many documents, since they say nothing of topics."""
        doc_freq = np.zeros(len(self.words), dtype=np.int64)
        for bag in self:
            doc_freq[[word for word, _ in bag]] += 1
        is_large = len(self) >= 1000
        kept = (doc_freq >= (5 if is_large else 2)) & (doc_freq <= (0.2 if is_large else 0.7) * len(self))
        if kept.sum() < 2:
            raise InputError(
                "The corpus has too few documents that share words. Topics need a few dozen or more."
            )
        self._word_of_token = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[self._word_of_token]
        self.words = [word for word, keep in zip(self.words, kept, strict=True) if keep]

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        for ids in bulk.batched(self.ids, DOCUMENTS_PER_READ):
            wanted = {"documents": ids.tolist()}
            for row in sqlfile.load(__file__, "read_documents").run(self.connection, wanted, binary=True):
                words = self._word_of_token[bulk.decode_int4_elements(row["tokens"])]
                present, counts = np.unique(words[words >= 0], return_counts=True)
                yield list(zip(present.tolist(), counts.tolist(), strict=True))
                self.advance(1)


def _train_and_store(connection: Connection, corpus: Corpus, settings: dict[str, Any]) -> None:
    require_gensim("Finding topics")
    from gensim.models import LdaModel, TfidfModel
    from gensim.utils import grouper

    logging.getLogger("gensim").setLevel(logging.ERROR)
    bags = _Bags(connection, corpus)
    readings = settings["passes"] + 2 + settings["tfidf"]
    with progress("Topics", len(bags) * readings, "steps") as bags.advance:
        bags.filter_extremes()
        weighted = TfidfModel(bags)[bags] if settings["tfidf"] else bags
        # Train in one process, because the result of gensim's multicore trainer depends on timing.
        model = LdaModel(
            weighted,
            num_topics=settings["topics"],
            id2word=dict(enumerate(bags.words)),
            alpha=settings["alpha"],
            passes=settings["passes"],
            random_state=settings["seed"],
            eval_every=None,
        )
        # The lock waits for any run that is choosing mentions by the earlier topics.
        with locks.hold(connection, corpus.index_lock), connection.transaction():
            connection.execute(
                "DELETE FROM wordstill.document_topic WHERE document_id BETWEEN %s AND %s",
                [corpus.first_id, corpus.last_id],
            )
            for chunk in grouper(zip(bags.ids.tolist(), weighted, strict=True), DOCUMENTS_PER_READ):
                ids, documents = zip(*chunk, strict=True)
                gamma, _ = model.inference(documents)
                weights = (Vector(row / row.sum()).to_binary() for row in gamma)
                bulk.copy_rows(connection, "wordstill.document_topic", None, zip(ids, weights, strict=True))
            retire = "UPDATE wordstill.topic_model SET is_current = false WHERE corpus_id = %s"
            connection.execute(retire, [corpus.id])
            insert = "INSERT INTO wordstill.topic_model VALUES (DEFAULT, %s, %s, true) RETURNING id"
            model_id = scalar(connection, insert, [corpus.id, Jsonb(settings)])
            for topic in range(model.num_topics):
                row = model_id, topic + 1, [word for word, _ in model.show_topic(topic, TOP_WORDS)]
                connection.execute("INSERT INTO wordstill.topic VALUES (%s, %s, %s)", row)
    connection.execute("ANALYZE wordstill.document_topic")
