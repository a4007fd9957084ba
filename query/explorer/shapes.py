"""Define the API's request and response models, from which its OpenAPI description is made."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field

from wordstill.ingest.limits import TITLE_CHARACTERS

_Term = Annotated[str, Field(max_length=TITLE_CHARACTERS)]


class Failure(BaseModel):
    """A failure says why a request could not be answered."""

    error: str


class Corpus(BaseModel):
    """A corpus is a collection of documents in the store."""

    corpus: str
    kind: str
    language: str
    revision: int
    documents: int
    sentences: int
    words: int


class Space(BaseModel):
    """A space is a set of word vectors, or a thesaurus alone, with the recipe that built it."""

    space: str
    is_default: bool
    corpus: str | None
    words: int
    dimensions: int | None
    thesaurus_depth: int | None
    recipe: dict[str, Any]
    published_at: datetime


class Evaluation(BaseModel):
    """An evaluation is one stored result: a metric of a space on a dataset."""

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
    """A neighbour is a word near the one that was looked up."""

    rank: int
    neighbour: str
    score: float
    frequency: int | None
    relation: str | None
    confidence: float | None


class Expansion(BaseModel):
    """An expansion is what a search for a term should find. The term itself has the weight 1."""

    term: str
    expansion: str
    weight: float
    relation: str | None


class Mention(BaseModel):
    """A mention is an occurrence of a word in a sentence.

    `start` and `end` count Unicode code points from 0. A prompt has no source.
    """

    sentence: str
    start: int
    end: int
    source: str | None
    sentence_id: int | None


class Source(Mention):
    """A source is a mention that a word's vector was built from."""

    document_id: str | None
    strategy: str
    padding: bool
    topic: int | None


class Evidence(BaseModel):
    """A piece of evidence is a mention of each of two words, with the similarity of the mentions."""

    similarity: float | None
    word_mention: Mention
    neighbour_mention: Mention


class Collocate(BaseModel):
    """A collocate is a word that shares sentences with the one that was looked up."""

    rank: int
    collocate: str
    pmi: float
    shared: int


class Sense(BaseModel):
    """A sense is a word's use in one topic, with its neighbours and an example."""

    topic: int
    share: float | None
    topic_words: list[str] | None
    neighbours: list[str]
    example: str | None


class Point(BaseModel):
    """A point is a word's position on a two-dimensional map."""

    word: str
    score: float
    x: float
    y: float


class Comparison(BaseModel):
    """A comparison holds the neighbours that two spaces give at one rank."""

    rank: int
    first: str | None
    first_score: float | None
    second: str | None
    second_score: float | None


class Sentence(BaseModel):
    """This is one sentence of a document."""

    sentence_id: int
    sentence: str


class Document(BaseModel):
    """This describes a document, and holds one page of its sentences."""

    corpus: str
    document_id: str
    title: str
    is_replaced: bool
    length: int
    offset: int
    sentences: list[Sentence]


class Verdicts(BaseModel):
    """Verdicts are one-way pairs of words, and single words that are rejected in every pair."""

    pairs: list[tuple[_Term, _Term]]
    words: list[_Term] = []
