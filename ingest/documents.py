"""What a source gives the pipeline, and the work that turns it into rows."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.tokens import MARK, fold, kind_of, tokeniser

FEWEST_WORDS = 2


class Document(NamedTuple):
    """As read, markup and all."""

    user_id: str
    title: str
    text: str
    score: float | None = None
    markup: str | None = None  # For a user's text: text, markdown or html, if its file says.
    is_continuation: bool = False  # A later part of a long file.


class Redirect(NamedTuple):
    title: str
    target: str


class Sentence(NamedTuple):
    text: str
    in_intro: bool


class Extractor(Protocol):
    """Finds a document's sentences, and counts what it leaves out. It is sent to worker processes."""

    def __call__(self, document: Document, language: str, skipped: Counter[str], /) -> Iterable[Sentence]: ...


@dataclass
class Source:
    """One input. `skipped` fills up as `items` is read, with what never became a document.

    A fault that need not stop the reading goes in `failures`.
    """

    name: str
    items: Iterator[Document | Redirect]
    extract: Extractor
    skipped: Counter[str] = field(default_factory=Counter)
    failures: list[InputError] = field(default_factory=list)


class SentenceRow(NamedTuple):
    hash: int
    words: int
    in_intro: bool
    text: str


@dataclass
class ParsedBatch:
    """Token ids here are positions in `vocabulary`; the loader exchanges them for the corpus's own."""

    sentence_counts: list[int]  # for each document
    skipped: list[Counter[str]]  # for each document
    sentences: list[SentenceRow]
    vocabulary: list[str]
    tokens: Integers
    bounds: Integers  # sentence i is tokens[bounds[i]:bounds[i + 1]]


def sentence_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def digest(*parts: str) -> bytes:
    return hashlib.blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=16).digest()


def folded_title(title: str) -> str:
    return fold(title.replace("_", " "))[: limits.TITLE_CHARACTERS]


class _Marks(dict[str, bool]):
    def __missing__(self, token: str) -> bool:
        self[token] = kind_of(token) == MARK
        return self[token]


def parse_batch(documents: list[Document], extract: Extractor, language: str) -> ParsedBatch:
    tokenise, is_mark = tokeniser(language).tokens, _Marks().__getitem__
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    sentence_counts, all_skipped, bounds = [], [], [0]
    sentences: list[SentenceRow] = []
    token_ids: list[int] = []
    for document in documents:
        before = len(sentences)
        skipped: Counter[str] = Counter()
        for text, in_intro in extract(document, language, skipped):
            if len(text) > limits.SENTENCE_CHARACTERS:
                skipped["sentences over the length limit"] += 1
                continue
            if "\ufffd" in text:
                skipped["sentences with undecodable characters"] += 1
                continue
            tokens = tokenise(text)
            words = len(tokens) - sum(map(is_mark, tokens))
            if words < FEWEST_WORDS:
                skipped["sentences of one word or none"] += 1
            elif len(text) > limits.TOKEN_CHARACTERS and max(map(len, tokens)) > limits.TOKEN_CHARACTERS:
                skipped["sentences with a token over the length limit"] += 1
            else:
                sentences.append(SentenceRow(sentence_hash(text), words, in_intro, text))
                token_ids.extend(map(vocabulary.__getitem__, tokens))
                bounds.append(len(token_ids))
        sentence_counts.append(len(sentences) - before)
        all_skipped.append(skipped)
    return ParsedBatch(
        sentence_counts,
        all_skipped,
        sentences,
        list(vocabulary),
        np.array(token_ids, np.int32),
        np.array(bounds),
    )
