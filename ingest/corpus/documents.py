"""Define what a source gives the pipeline: documents, and a way to find their sentences."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.text.sentences import normalise

MOST_RECORDS_NAMED = 10_000  # Further faulty records are only counted.


class Document(NamedTuple):
    """Holds a document as it was read, with any markup still in its text."""

    user_id: str
    title: str
    text: str
    score: float | None = None
    markup: str | None = None  # For a user's text: text, markdown or html, if its file says.
    is_continuation: bool = False  # A later part of a long file.
    ends_file: bool = False
    file: str = ""  # The name of the user's file or query, for warnings.
    path: bytes | None = None  # The absolute path of its file, with links as they were named.
    path_key: UUID | None = None  # A hash of the file's real path. A record has none.
    file_digest: UUID | None = None  # A hash of the bytes of a file that has to be converted.
    unread: "Sentence | None" = None  # The text of a record's other fields.
    keep_all: bool = False  # Store code, navigation and the like too.

    @property
    def digest(self) -> UUID:
        """A hash of its content. Text that is read with --keep-all gives other sentences, so it differs."""
        content = [self.file_digest.hex] if self.file_digest else [self.title, self.text]
        return key_of(*content, repr(self.score) + "all" * self.keep_all)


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


class Block(NamedTuple):
    """Holds one paragraph, heading, list item or other piece of a document, as plain text.

    A reader returns all the text of a document, in order. For a piece that should not be stored, it gives the
    reason in `left_out`, such as "navigation", so that the words are counted and `--keep-all` can keep them.
    A paragraph has the kind SENTENCE. A TERM stands directly before its definition.
    """

    text: str
    kind: Kind = Kind.SENTENCE
    left_out: str | None = None


class Sentence(NamedTuple):
    """Holds a sentence or another piece of a document. If it is not to be stored, `left_out` says why."""

    text: str
    in_intro: bool
    kind: Kind = Kind.SENTENCE
    left_out: str | None = None
    opens_paragraph: bool = False


# Takes a document and its language, returns its sentences, and counts any loss that is not one of them.
# It must be picklable, as it is sent to worker processes.
Extractor = Callable[[Document, str, Counter[str]], Iterable[Sentence]]


class Skipped(Counter[str]):
    """Counts by reason whatever never became a document. `faults` are the errors that stop no reading."""

    def __init__(self) -> None:
        super().__init__()
        self.faults: list[InputError] = []

    def reject(self, reason: str, fault: str | InputError) -> None:
        """Count a record that cannot be read, and report it as a fault."""
        self[reason] += 1
        if len(self.faults) < MOST_RECORDS_NAMED:
            self.faults.append(InputError(str(fault)))


@dataclass
class Source:
    """Describes one input: its documents and redirects, and how to find their sentences.

    `skipped` is filled as `items` is read.
    """

    name: str
    items: Iterator[Document | Redirect]
    extract: Extractor
    skipped: Skipped = field(default_factory=Skipped)
    kind: str = "text"  # That of its corpus.


def sentence_hash(text: str) -> int:
    """Return a signed 64-bit hash of a sentence's text."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def key_of(*parts: str) -> UUID:
    """Return a 16-byte hash of a sequence of strings."""
    data = "\0".join(parts).encode(errors="surrogatepass")
    return UUID(bytes=hashlib.blake2b(data, digest_size=16).digest())


def stored_id(user_id: str) -> str:
    """Return a document's id as it is stored and shown."""
    return normalise(user_id[: limits.SENTENCE_CHARACTERS])
