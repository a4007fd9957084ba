"""Describe the fixed tables to SQLAlchemy.

The migrations create and explain them; a test compares the two.
"""

from typing import Any

import sqlalchemy as sa
from pgvector.sqlalchemy import HALFVEC, VECTOR
from sqlalchemy import REAL, BigInteger, Boolean, DateTime, Double, Integer, SmallInteger, Text, Uuid
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

metadata = sa.MetaData(schema="wordstill")

Key = Text(collation="C")
Moment = DateTime(timezone=True)
SentenceKind = sa.Enum(name="sentence_kind", metadata=metadata, schema="wordstill")


def _table(name: str, primary_key: str, /, *constraints: Any, nullable: str = "", **columns: Any) -> sa.Table:
    declared = [
        sa.Column(column, kind, nullable=column in nullable.split()) for column, kind in columns.items()
    ]
    return sa.Table(name, metadata, *declared, sa.PrimaryKeyConstraint(*primary_key.split()), *constraints)


def _refers(column: str, table: str, on_delete: str | None = "CASCADE") -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"wordstill.{table}.id"], ondelete=on_delete)


def _unique_where(name: str, condition: str, *columns: str) -> sa.Index:
    return sa.Index(name, *columns, unique=True, postgresql_where=sa.text(condition))


def _search_key(table: str, space: str, spelling: str) -> sa.Index:
    decomposed = f"normalize(translate({spelling}, 'øłđ -', 'old'), NFD)"
    key = rf"normalize(regexp_replace({decomposed}, '[\u0300-\u036f]', '', 'g'))"
    return sa.Index(f"{table}_search_key", sa.text(space), sa.text(key))


# fmt: off
corpus = _table(
    "corpus", "id", sa.UniqueConstraint("name"), nullable="ingested_at",
    id=Integer, name=Key, kind=Text, language=Text, revision=Integer, indexed_to=BigInteger,
    documents=BigInteger, sentences=BigInteger, words=BigInteger, skipped=JSONB, ingested_at=Moment,
    rules=SmallInteger, needs_recount=Boolean,
)
source = _table(
    "source", "corpus_id fingerprint", _refers("corpus_id", "corpus"),
    corpus_id=Integer, fingerprint=Uuid, skipped=JSONB,
)
document = _table(
    "document", "id", _unique_where("document_key", "retired_in IS NULL", "corpus_id", "key"),
    sa.Index("document_title", "folded_title"), nullable="retired_in score skipped path_key path",
    id=BigInteger, first_sentence_id=BigInteger, corpus_id=Integer, sentences=Integer, added_in=Integer,
    retired_in=Integer, key=Uuid, digest=Uuid, score=REAL, user_id=Text, title=Text, folded_title=Key,
    skipped=JSONB, path_key=Uuid, path=sa.LargeBinary,
)
succession = _table(
    "succession", "corpus_id key retired_in successor_key", _refers("corpus_id", "corpus"),
    sa.Index("succession_successor", "successor_key"),
    corpus_id=Integer, key=Uuid, retired_in=Integer, successor_key=Uuid, successor_added_in=Integer,
    is_rename=Boolean,
)
redirect = _table(
    "redirect", "corpus_id folded_title title", corpus_id=Integer, folded_title=Key, title=Key, target=Text,
)
sentence = _table(
    "sentence", "id", sa.Index("sentence_structure", "id", postgresql_where=sa.text("kind <> 'sentence'")),
    id=BigInteger, document_id=BigInteger, hash=BigInteger, words=SmallInteger, in_intro=Boolean,
    retired=Boolean, text=Text, tokens=ARRAY(Integer), kind=SentenceKind, opens_paragraph=Boolean,
)
token = _table(
    "token", "corpus_id id", sa.Index("token_folded", "folded"),
    corpus_id=Integer, id=Integer, kind=Text, text=Key, folded=Key,
)
token_count = _table(
    "token_count", "corpus_id token_id",
    corpus_id=Integer, token_id=Integer, occurrences=BigInteger, openings=BigInteger, word_id=Integer,
    is_name=Boolean,
)
word = _table(
    "word", "corpus_id id", nullable="plurals",
    corpus_id=Integer, id=Integer, frequency=BigInteger, sentences=BigInteger, is_lexical=Boolean,
    is_content=Boolean, text=Key, plurals=ARRAY(Text),
)
posting = _table(
    "posting", "", sa.Index("posting_key", "corpus_id", "key", "last_place", "first_place"),
    corpus_id=Integer, key=Integer, last_place=Integer, first_place=Integer, block=BigInteger,
    entries=ARRAY(Integer),
)
term = _table(
    "term", "id", _refers("corpus_id", "corpus"), sa.UniqueConstraint("corpus_id", "revision", "signature"),
    id=BigInteger, corpus_id=Integer, revision=Integer, signature=Uuid, text=Key, forms=JSONB,
    frequency=BigInteger,
)
pmi_table = _table(
    "pmi_table", "id", _refers("term_id", "term"), sa.UniqueConstraint("term_id", "floor", "cap", "depth"),
    id=BigInteger, term_id=BigInteger, floor=Integer, cap=Integer, depth=Integer,
)
pmi_partner = _table(
    "pmi_partner", "pmi_table_id rank", _refers("pmi_table_id", "pmi_table"),
    pmi_table_id=BigInteger, rank=Integer, pmi=REAL, partner=Key, sentence_ids=ARRAY(BigInteger),
)
encoder = _table(
    "encoder", "id", sa.UniqueConstraint("revision", "encoding"),
    id=Integer, model=Text, revision=Text, encoding=Text,
)
token_vector = _table(
    "token_vector", "encoder_id sentence_hash span_start span_end",
    sentence_hash=BigInteger, encoder_id=Integer, span_start=SmallInteger, span_end=SmallInteger,
    embedding=HALFVEC(), precision_bits=SmallInteger,
)
space = _table(
    "space", "id", _refers("corpus_id", "corpus", None), _refers("encoder_id", "encoder", None),
    _unique_where("space_name", "published_at IS NOT NULL", "name"),
    _refers("topic_model_id", "topic_model", None),
    nullable="corpus_id encoder_id dimensions ef_search ef_search_for_few published_at topic_model_id "
    "corpus_words precision_bits language judging recipe_name recipe_edition",
    id=Integer, corpus_id=Integer, encoder_id=Integer, recipe=JSONB, dimensions=Integer, words=Integer,
    ef_search=Integer, ef_search_for_few=Integer, published_at=Moment, name=Key,
    topic_model_id=Integer, corpus_words=BigInteger, precision_bits=SmallInteger,
    language=Text, rules=SmallInteger, is_reordered=Boolean, judging=JSONB, recipe_name=Text,
    recipe_edition=SmallInteger,
)
retired_vectors = _table(
    "retired_vectors", "space_id", nullable="name", space_id=Integer, name=Key, retired_at=Moment,
)
space_parent = _table(
    "space_parent", "space_id position", _refers("space_id", "space"),
    _refers("parent_id", "space", "SET NULL"), nullable="parent_id",
    space_id=Integer, position=Integer, parent_id=Integer,
)
default_space = _table("default_space", "only_row", only_row=Boolean, name=Key, pinned=Boolean)
space_word = _table(
    "space_word", "space_id word", _refers("space_id", "space"),
    _search_key("space_word", "(space_id + 0)", "word"), nullable="frequency position frequency_when_read",
    space_id=Integer, word=Key, frequency=BigInteger, position=Integer, is_support=Boolean,
    frequency_when_read=BigInteger, is_private=Boolean, uncounted_uses=BigInteger,
)
transform = _table(
    "transform", "space_id name", _refers("space_id", "space"),
    space_id=Integer, name=Key, content=sa.LargeBinary,
)
space_alias = _table(
    "space_alias", "space_id alias", _refers("space_id", "space"),
    sa.Index("space_alias_word", "space_id", "word"), _search_key("space_alias", "(space_id + 0)", "alias"),
    space_id=Integer, alias=Key, word=Key, is_private=Boolean, is_listed=Boolean,
)
selection = _table(
    "selection", "space_id word rank", _refers("space_id", "space"),
    nullable="sentence_id topic share prompt",
    sentence_id=BigInteger, sentence_hash=BigInteger, space_id=Integer, rank=Integer,
    span_start=SmallInteger, span_end=SmallInteger, topic=SmallInteger, padding=Boolean, word=Key,
    strategy=Text, share=REAL, prompt=Text,
)
thesaurus_build = _table(
    "thesaurus_build", "id", _refers("space_id", "space"),
    _unique_where("thesaurus_current", "is_current", "space_id"),
    id=Integer, space_id=Integer, depth=Integer, is_current=Boolean,
)
thesaurus_entry = _table(
    "thesaurus_entry", "build_id word", _refers("build_id", "thesaurus_build"),
    nullable="spare_neighbours spare_scores",
    build_id=Integer, word=Key, neighbours=ARRAY(Text), scores=ARRAY(REAL),
    spare_neighbours=ARRAY(Text), spare_scores=ARRAY(REAL),
)
judged_entry = _table(
    "judged_entry", "space_id word", _refers("space_id", "space"),
    space_id=Integer, word=Key, neighbours=ARRAY(Text), scores=ARRAY(REAL), relations=ARRAY(Text),
    confidences=ARRAY(REAL), reasons=ARRAY(Text), sentence_ids=ARRAY(BigInteger),
)
expansion_entry = _table(
    "expansion_entry", "space_id word", _refers("space_id", "space"),
    space_id=Integer, word=Key, expansions=ARRAY(Text), weights=ARRAY(REAL), relations=ARRAY(Text),
)
proposal = _table(
    "proposal", "space_id word neighbour", _refers("space_id", "space"),
    space_id=Integer, word=Key, neighbour=Key, is_sure=Boolean, since=Moment,
)
verdict = _table(
    "verdict", "space word neighbour",
    sa.Index("verdict_headword", "space", "headword", "neighbour_headword"),
    sa.Index("verdict_everywhere", "space", "headword", postgresql_where=sa.text("neighbour_headword = ''")),
    _search_key("verdict", "(space || '')", "headword"), nullable="relation score decided_by",
    space=Key, word=Key, neighbour=Key, is_accepted=Boolean, relation=Text, decided_at=Moment,
    headword=Key, neighbour_headword=Key, score=REAL, decided_by=Text,
)
verdict_change = _table(
    "verdict_change", "space action word neighbour",
    sa.Index("verdict_change_pair", "space", "word", "neighbour", "action"),
    nullable="is_accepted relation decided_by browser undone_at",
    space=Key, action=Integer, word=Key, neighbour=Key, is_accepted=Boolean, relation=Text, decided_at=Moment,
    decided_by=Text, browser=Uuid, undone_at=Moment,
)
review_lease = _table("review_lease", "pair", pair=BigInteger, browser=Uuid, expires_at=Moment)
entailment = _table(
    "entailment", "question", nullable="sentence_hash",
    question=Uuid, sentence_hash=BigInteger, answer=ARRAY(REAL), precision_bits=SmallInteger,
)
topic_model = _table(
    "topic_model", "id", _refers("corpus_id", "corpus"),
    _unique_where("topic_model_current", "is_current", "corpus_id"),
    id=Integer, corpus_id=Integer, settings=JSONB, is_current=Boolean,
)
topic = _table(
    "topic", "topic_model_id topic", _refers("topic_model_id", "topic_model"),
    topic_model_id=Integer, topic=SmallInteger, words=ARRAY(Text),
)
document_topic = _table("document_topic", "document_id", document_id=BigInteger, weights=VECTOR())
topic_vector = _table(
    "topic_vector", "space_id word topic", _refers("space_id", "space"), nullable="share",
    space_id=Integer, word=Key, topic=SmallInteger, share=REAL, embedding=HALFVEC(),
)
evaluation = _table(
    "evaluation", "id", id=Integer, evaluated_at=Moment, task=Text, space=Key, settings=JSONB, recipe=JSONB,
)
evaluation_score = _table(
    "evaluation_score", "evaluation_id dataset group metric", _refers("evaluation_id", "evaluation"),
    nullable="value low high p note",
    evaluation_id=Integer, dataset=Text, group=Text, metric=Text, value=Double, low=Double, high=Double,
    items=Integer, coverage=Double, p=Double, note=Text,
)
# fmt: on
