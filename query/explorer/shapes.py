"""The rows of the API, for its OpenAPI description."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field

from wordstill.ingest.limits import TITLE_CHARACTERS

_Term = Annotated[str, Field(max_length=TITLE_CHARACTERS)]


class Failure(BaseModel):
    error: str


class Corpus(BaseModel):
    corpus: str
    kind: str
    language: str
    revision: int
    documents: int
    sentences: int
    words: int


class Space(BaseModel):
    space: str
    is_default: bool
    corpus: str | None
    words: int
    dimensions: int | None
    thesaurus_depth: int | None
    recipe: dict[str, Any]
    published_at: datetime


class Evaluation(BaseModel):
    space: str
    task: str
    dataset: str
    group: str
    metric: str
    value: float
    low: float | None
    high: float | None
    items: int
    coverage: float
    evaluated_at: datetime
    is_current: bool


class Neighbour(BaseModel):
    rank: int
    neighbour: str
    score: float
    frequency: int | None


class Mention(BaseModel):
    """`start` and `end` count Unicode code points from 0. A prompt has no source."""

    sentence: str
    start: int
    end: int
    source: str | None
    sentence_id: int | None


class Source(Mention):
    document_id: str | None
    strategy: str
    padding: bool
    topic: int | None


class Evidence(BaseModel):
    similarity: float | None
    word_mention: Mention
    neighbour_mention: Mention


class Collocate(BaseModel):
    rank: int
    collocate: str
    pmi: float
    shared: int


class Sense(BaseModel):
    topic: int
    share: float | None
    topic_words: list[str] | None
    neighbours: list[str]
    example: str | None


class Point(BaseModel):
    word: str
    score: float
    x: float
    y: float


class Comparison(BaseModel):
    rank: int
    first: str | None
    first_score: float | None
    second: str | None
    second_score: float | None


class Sentence(BaseModel):
    sentence_id: int
    sentence: str


class Document(BaseModel):
    corpus: str
    document_id: str
    title: str
    is_replaced: bool
    length: int
    offset: int
    sentences: list[Sentence]


class Verdicts(BaseModel):
    """One-way pairs, and words that are rejected wherever they stand."""

    pairs: list[tuple[_Term, _Term]]
    words: list[_Term] = []
