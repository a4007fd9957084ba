"""Describe to SQLAlchemy the tables that are written through it.

The migrations create them, with their keys and indexes, and a test compares the columns.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, DateTime, Double, Integer, SmallInteger, Text
from sqlalchemy.dialects.postgresql import JSONB

metadata = sa.MetaData(schema="wordstill")

Key = Text(collation="C")
Moment = DateTime(timezone=True)


def _table(name: str, primary_key: str, /, nullable: str = "", **columns: Any) -> sa.Table:
    declared = [
        sa.Column(column, kind, nullable=column in nullable.split()) for column, kind in columns.items()
    ]
    return sa.Table(name, metadata, *declared, sa.PrimaryKeyConstraint(*primary_key.split()))


# fmt: off
encoder = _table("encoder", "id", id=Integer, model=Text, revision=Text, encoding=Text)
space = _table(
    "space", "id",
    nullable="corpus_id encoder_id dimensions ef_search ef_search_for_few published_at topic_model_id "
    "corpus_words precision_bits language judging recipe_name recipe_edition",
    id=Integer, corpus_id=Integer, encoder_id=Integer, recipe=JSONB, dimensions=Integer, words=Integer,
    ef_search=Integer, ef_search_for_few=Integer, published_at=Moment, name=Key,
    topic_model_id=Integer, corpus_words=BigInteger, precision_bits=SmallInteger,
    language=Text, rules=SmallInteger, is_reordered=Boolean, judging=JSONB, recipe_name=Text,
    recipe_edition=SmallInteger,
)
space_parent = _table(
    "space_parent", "space_id position", nullable="parent_id",
    space_id=Integer, position=Integer, parent_id=Integer,
)
default_space = _table("default_space", "only_row", only_row=Boolean, name=Key, pinned=Boolean)
space_word = _table(
    "space_word", "space_id word", nullable="frequency position frequency_when_read",
    space_id=Integer, word=Key, frequency=BigInteger, position=Integer, is_support=Boolean,
    frequency_when_read=BigInteger, is_private=Boolean, uncounted_uses=BigInteger,
)
thesaurus_build = _table(
    "thesaurus_build", "id", id=Integer, space_id=Integer, depth=Integer, is_current=Boolean,
)
evaluation = _table(
    "evaluation", "id", id=Integer, evaluated_at=Moment, task=Text, space=Key, settings=JSONB, recipe=JSONB,
)
evaluation_score = _table(
    "evaluation_score", "evaluation_id dataset group metric", nullable="value low high p note",
    evaluation_id=Integer, dataset=Text, group=Text, metric=Text, value=Double, low=Double, high=Double,
    items=Integer, coverage=Double, p=Double, note=Text,
)
# fmt: on
