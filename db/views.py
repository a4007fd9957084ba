"""Open the store to SQLAlchemy: an engine, and the public views as tables."""

import json
from typing import Any

import numpy as np
import sqlalchemy as sa
from pgvector.sqlalchemy import HALFVEC, VECTOR
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from sqlalchemy import REAL, BigInteger, Boolean, DateTime, Double, Integer, SmallInteger, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from wordstill.db.connection import Connection, column, configure, connect
from wordstill.db.store import Store

metadata = sa.MetaData(schema="wordstill")

_Moment = DateTime(timezone=True)


class _ArrayLoader(Loader):
    """Loads a vector as a NumPy array. pgvector's own loader gives an object that NumPy cannot stack."""

    def load(self, data: Buffer) -> Any:
        return np.array(json.loads(bytes(data)), np.float32)


class _ListFromArray:
    """Lets a column of pgvector's types, which gives lists, read the arrays of `_ArrayLoader`."""

    def result_processor(self, *_: Any) -> Any:
        return lambda value: value.tolist() if isinstance(value, np.ndarray) else value and json.loads(value)


def engine(store: Store) -> sa.Engine:
    """Return a SQLAlchemy engine for the store's database, with connections of its own.

    `wordstill.db.views` has a typed table for each public view. Call the engine's `dispose()` when done.
    """

    def new_connection() -> Connection:
        connection = connect(store.url)
        if not store.connection.shares_session:
            configure(connection)
        for oid in column(connection, "SELECT oid FROM pg_type WHERE typname IN ('vector', 'halfvec')"):
            connection.adapters.register_loader(oid, _ArrayLoader)
        connection.autocommit = False
        return connection

    made = sa.create_engine("postgresql+psycopg://", creator=new_connection, pool_pre_ping=True)
    adapted: dict[Any, type] = {
        kind: type(kind.__name__, (_ListFromArray, kind), {}) for kind in (VECTOR, HALFVEC)
    }
    made.dialect.colspecs = {**made.dialect.colspecs, **adapted}
    return made


def _view(name: str, /, **columns: Any) -> sa.Table:
    return sa.Table(name, metadata, *(sa.Column(*named) for named in columns.items()))


# fmt: off
corpora = _view(
    "corpora", corpus=Text, kind=Text, language=Text, revision=Integer, documents=BigInteger,
    sentences=BigInteger, words=BigInteger, skipped=JSONB, ingested_at=_Moment, rules=SmallInteger,
)
documents = _view(
    "documents", corpus=Text, document_id=Text, title=Text, folded_title=Text, score=REAL, sentences=Integer,
    first_sentence_id=BigInteger, document_key=BigInteger,
)
redirects = _view("redirects", corpus=Text, title=Text, folded_title=Text, target=Text)
sentences = _view(
    "sentences", corpus=Text, document_id=Text, title=Text, in_intro=Boolean, text=Text,
    sentence_id=BigInteger, position=Integer, words=SmallInteger, hash=BigInteger, tokens=ARRAY(Integer),
    document_key=BigInteger, kind=Text,
)
definitions = _view(
    "definitions", corpus=Text, document_id=Text, term=Text, definition=Text, sentence_id=BigInteger,
)
tokens = _view("tokens", corpus=Text, token_id=Integer, token=Text, folded=Text, kind=Text)
words = _view(
    "words", corpus=Text, word=Text, frequency=BigInteger, sentences=BigInteger, is_content=Boolean,
    plurals=ARRAY(Text),
)
mentions = _view("mentions", corpus=Text, word=Text, token=Text, sentence_id=BigInteger, sentence=Text)
terms = _view("terms", corpus=Text, term_id=BigInteger, term=Text, frequency=BigInteger, forms=JSONB)
pmi = _view(
    "pmi", corpus=Text, term_id=BigInteger, term=Text, floor=Integer, cap=Integer, depth=Integer,
    rank=Integer, partner=Text, shared=Integer, pmi=REAL, sentence_ids=ARRAY(BigInteger),
)
topics = _view("topics", corpus=Text, topic=SmallInteger, words=ARRAY(Text))
document_topics = _view(
    "document_topics", corpus=Text, document_id=Text, title=Text, weights=VECTOR(), document_key=BigInteger,
)
spaces = _view(
    "spaces", space=Text, corpus=Text, words=Integer, dimensions=Integer, thesaurus_depth=Integer,
    is_default=Boolean, recipe=JSONB, published_at=_Moment, space_id=Integer,
)
lineage = _view("lineage", space=Text, position=Integer, parent=Text, is_current=Boolean)
selections = _view(
    "selections", space=Text, word=Text, rank=Integer, sentence=Text, span_start=SmallInteger,
    span_end=SmallInteger, document_id=Text, title=Text, strategy=Text, padding=Boolean, topic=SmallInteger,
    sentence_id=BigInteger,
)
token_vectors = _view(
    "token_vectors", space=Text, word=Text, rank=Integer, sentence=Text, span_start=SmallInteger,
    span_end=SmallInteger, topic=SmallInteger, embedding=HALFVEC(),
)
topic_vectors = _view(
    "topic_vectors", space=Text, word=Text, topic=SmallInteger, share=REAL, topic_words=ARRAY(Text),
    embedding=HALFVEC(),
)
word_vectors = _view("word_vectors", space=Text, word=Text, embedding=HALFVEC())
thesaurus = _view(
    "thesaurus", space=Text, word=Text, rank=Integer, neighbour=Text, score=REAL, relation=Text,
    confidence=REAL,
)
concepts = _view(
    "concepts", space=Text, concept_id=Text, label=Text, alternatives=ARRAY(Text), definition=Text,
    example=Text, frequency=BigInteger, headwords=ARRAY(Text), score=REAL, is_imported=Boolean,
    definition_source=Text, example_source=Text, definition_sentence_id=BigInteger,
    example_sentence_id=BigInteger,
)
concept_links = _view(
    "concept_links", space=Text, concept_id=Text, relation=Text, other_id=Text, confidence=REAL,
)
senses = _view(
    "senses", space=Text, word=Text, sense=SmallInteger, share=REAL, share_low=REAL, share_high=REAL,
    mentions=BigInteger, neighbours=ARRAY(Text), collocates=ARRAY(Text), embedding=HALFVEC(),
)
sense_mentions = _view(
    "sense_mentions", space=Text, word=Text, sense=SmallInteger, sentence_id=BigInteger, rank=Integer,
    sentence=Text, span_start=SmallInteger, span_end=SmallInteger, document_id=Text, title=Text,
)
counterparts = _view(
    "counterparts", space=Text, other=Text, word=Text, rank=Integer, neighbour=Text, score=REAL,
    confidence=REAL, is_accepted=Boolean,
)
verdicts = _view(
    "verdicts", space=Text, word=Text, neighbour=Text, verdict=Text, relation=Text, decided_at=_Moment,
    decided_by=Text,
)
verdict_history = _view(
    "verdict_history", space=Text, action=Integer, word=Text, neighbour=Text, verdict=Text, relation=Text,
    decided_at=_Moment, decided_by=Text, undone_at=_Moment,
)
evaluations = _view(
    "evaluations", task=Text, dataset=Text, group=Text, space=Text, metric=Text, value=Double, low=Double,
    high=Double, items=Integer, coverage=Double, p=Double, note=Text, evaluated_at=_Moment, settings=JSONB,
    recipe=JSONB,
)
# fmt: on
