"""Define the API's request and response models, from which its OpenAPI description is made."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from wordstill.db.relations import Relation
from wordstill.ingest.limits import TITLE_CHARACTERS

_Term = Annotated[str, Field(max_length=TITLE_CHARACTERS)]
Kind = Literal["accept", "reject"]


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
    score: float | None  # None for an accepted word that the space lacks.
    frequency: int | None
    relation: str | None
    confidence: float | None


class Result(BaseModel):
    """A result is a document that a search found. `matches` are spans of its snippet, in code points."""

    rank: int
    document_id: str
    title: str
    score: float
    snippet: str
    matches: list[tuple[int, int]]
    words: list[str]
    word_score: float
    meaning_score: float


class Suggestion(BaseModel):
    """A suggestion is a completion of a search that is being typed."""

    rank: int
    suggestion: str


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


class Find(Mention):
    """A find is a mention of an expansion, in a sentence that lacks its term."""

    term: str
    expansion: str
    matches_all: bool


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
    logdice: float | None = None


class Contrast(BaseModel):
    """A contrast is a collocate's strength with each of two words."""

    collocate: str
    first_shared: int
    second_shared: int
    first_logdice: float | None
    second_logdice: float | None
    difference: float


class Line(BaseModel):
    """A line is a sentence, cut before and after a mention. `total` counts all the concordance's lines."""

    line: int
    before: str
    keyword: str
    after: str
    source: str
    sentence_id: int
    total: int
    is_estimate: bool


class Sense(BaseModel):
    """A sense is a cluster of a word's mentions, its use in one topic, or a group of its neighbours."""

    topic: int
    share: float | None
    topic_words: list[str] | None
    neighbours: list[str]
    example: str | None
    examples: list[Mention]
    share_low: float | None
    share_high: float | None
    mentions: int | None
    collocates: list[str] | None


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


class Counterpart(BaseModel):
    """A counterpart is a word of an aligned space that stands for the one asked about."""

    rank: int
    neighbour: str
    score: float | None
    confidence: float | None
    is_accepted: bool


class Sentence(BaseModel):
    """This is one sentence of a document."""

    sentence_id: int
    sentence: str
    kind: str
    opens_paragraph: bool


class Document(BaseModel):
    """This describes a document, and holds one page of its sentences."""

    corpus: str
    document_id: str
    title: str
    is_replaced: bool
    length: int
    offset: int
    sentences: list[Sentence]


class Branch(BaseModel):
    """A branch is a concept as the tree lists it, with the number of its narrower concepts."""

    concept_id: str
    label: str
    frequency: int | None
    is_imported: bool
    narrower: int


class Concept(BaseModel):
    """A concept is a term of the field, with its notes and the labels of its linked concepts."""

    model_config = ConfigDict(extra="allow")  # For the further columns of `wordstill.concepts`.

    concept_id: str
    label: str
    alternatives: list[str]
    definition: str | None
    example: str | None
    frequency: int | None
    broader: list[str]
    narrower: list[str]


class Verdicts(BaseModel):
    """Verdicts are one-way pairs of words, and single words that are rejected in every pair."""

    pairs: list[tuple[_Term, _Term]]
    words: list[_Term] = []


class Proposal(BaseModel):
    """A proposal is a pair to review. Those with one `card` are decided together."""

    word: str
    neighbour: str
    relation: str | None
    confidence: float | None
    reason: str | None
    reason_sentence: str | None
    frequency: int | None
    neighbour_frequency: int | None
    since: datetime | None
    card: int


class State(BaseModel):
    """A state is a verdict and its relation, either of which may be absent."""

    model_config = ConfigDict(extra="forbid")  # Ignoring `neighbor` would reject the word everywhere.

    verdict: Kind | None
    relation: Relation | None = None


class Verdict(State):
    """A verdict says whether a search for a word should find a neighbour, or any at all if that is null."""

    word: _Term
    neighbour: _Term | None
    decided_by: str | None


class Decision(State):
    """A decision is a verdict to store, or a null one to withdraw. `was` is what the sender last saw."""

    word: _Term
    neighbour: _Term | None = None
    was: State | None = None


class StoredVerdict(Verdict):
    """A stored verdict also has its time, and the space's own words for its terms."""

    decided_at: datetime
    headword: str
    neighbour_headword: str | None


class Changes(BaseModel):
    """These are a space's latest verdicts, and the number of one-way pairs of headwords that have one."""

    total: int
    verdicts: list[StoredVerdict]


class Recorded(BaseModel):
    """This counts the verdicts that changed, and lists those that were reversed or left alone."""

    space: str
    changed: int
    reversed: list[Verdict]
    conflicts: list[Verdict]
