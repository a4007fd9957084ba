"""Define what a source gives the pipeline, and parse its documents into sentences and tokens."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.words.tokens import MARK, fold, kind_of, tokeniser

FEWEST_WORDS = 2


class Document(NamedTuple):
    """Holds a document as it was read, with any markup still in its text."""

    user_id: str
    title: str
    text: str
    score: float | None = None
    markup: str | None = None  # For a user's text: text, markdown or html, if its file says.
    is_continuation: bool = False  # A later part of a long file.
    ends_file: bool = False


class Redirect(NamedTuple):
    """Records that one page title leads to another."""

    title: str
    target: str


class Kind(StrEnum):
    """Says what a stored sentence is. Strategies take the other kinds only when real sentences run out."""

    SENTENCE = "sentence"
    TITLE = "title"
    HEADING = "heading"
    ITEM = "item"  # of a list
    CELL = "cell"  # of a table
    TERM = "term"  # of a definition list
    LINE = "line"  # Any other piece that is not a sentence: a caption, a label, a search query.


class Sentence(NamedTuple):
    """Holds a sentence, and whether it is in its document's introduction."""

    text: str
    in_intro: bool


class Extractor(Protocol):
    """Finds a document's sentences. It must be picklable, as it is sent to worker processes."""

    def __call__(self, document: Document, language: str, skipped: Counter[str], /) -> Iterable[Sentence]:
        """Return the document's sentences, and count in `skipped` what is left out."""


@dataclass
class Source:
    """Describes one input: its documents and redirects, and how to find their sentences.

    As `items` is read, `skipped` counts whatever never became a document. An error that need not stop the
    reading goes in `failures`.
    """

    name: str
    items: Iterator[Document | Redirect]
    extract: Extractor
    skipped: Counter[str] = field(default_factory=Counter)
    failures: list[InputError] = field(default_factory=list)


@dataclass
class ParsedBatch:
    """Holds the sentences and tokens of a batch of documents.

    Token ids here are indices into `vocabulary`. The loader replaces them with the corpus's own ids.
    """

    sentence_counts: list[int]  # for each document
    skipped: list[Counter[str]]  # for each document
    sentences: list[tuple[int, int, bool, str]]  # hash, words, in_intro and text: plain tuples pickle fastest
    vocabulary: list[str]
    tokens: Integers
    bounds: Integers  # sentence i is tokens[bounds[i]:bounds[i + 1]]


def sentence_hash(text: str) -> int:
    """Return a signed 64-bit hash of a sentence's text."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def digest(*parts: str) -> bytes:
    """Return a 16-byte hash of a sequence of strings."""
    return hashlib.blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=16).digest()


def folded_title(title: str) -> str:
    """Return a title as titles are compared: folded, with spaces for underscores, and cut to the limit."""
    return fold(title.replace("_", " "))[: limits.TITLE_CHARACTERS]


def parse_batch(documents: list[Document], extract: Extractor, language: str) -> ParsedBatch:
    """Split documents into sentences and tokens, skipping and counting the unusable sentences."""
    tokenise = tokeniser(language).tokens
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    sentence_counts, all_skipped, bounds = [], [], [0]
    kept: list[Sentence] = []
    token_ids: list[int] = []
    for document in documents:
        before = len(kept)
        skipped: Counter[str] = Counter()
        for sentence in extract(document, language, skipped):
            text = sentence.text
            if len(text) > limits.SENTENCE_CHARACTERS:
                skipped["sentences over the length limit"] += 1
            elif "\ufffd" in text:
                skipped["sentences with undecodable characters"] += 1
            elif not _has_enough_words(tokens := tokenise(text)):
                skipped["sentences of one word or none"] += 1
            elif len(text) > limits.TOKEN_CHARACTERS and max(map(len, tokens)) > limits.TOKEN_CHARACTERS:
                skipped["sentences with a token over the length limit"] += 1
            else:
                kept.append(sentence)
                token_ids.extend(map(vocabulary.__getitem__, tokens))
                bounds.append(len(token_ids))
        sentence_counts.append(len(kept) - before)
        all_skipped.append(skipped)
    ids = np.array(token_ids, np.int32)
    is_word = np.array([kind_of(token) != MARK for token in vocabulary], dtype=bool)
    words = np.diff(np.append(0, is_word[ids].cumsum())[bounds]).tolist()
    sentences = [
        (sentence_hash(text), length, in_intro, text)
        for (text, in_intro), length in zip(kept, words, strict=True)
    ]
    return ParsedBatch(sentence_counts, all_skipped, sentences, list(vocabulary), ids, np.array(bounds))


def _has_enough_words(tokens: list[str]) -> bool:
    words = 0
    for token in tokens:
        words += kind_of(token) != MARK
        if words == FEWEST_WORDS:
            return True
    return False
