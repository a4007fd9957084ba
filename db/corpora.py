"""Find corpora, and keep one from changing while it is read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wordstill.db import locks
from wordstill.db.connection import Connection, rows
from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError, NotFound

# Documents and sentences are numbered `corpus id * IDS_PER_CORPUS + serial`, so a corpus is one range
# of each primary key. The SQL functions rely on this number too.
IDS_PER_CORPUS = 10_000_000_000
LONGEST_NAME = 100
# The version of the rules by which a new corpus splits and folds words, and names its documents.
# A corpus keeps the version that it was first read by, until it is read afresh.
CURRENT_RULES = 2


@dataclass(frozen=True)
class Corpus:
    """A named set of documents in one language, as of one revision."""

    id: int
    name: str
    kind: str
    language: str
    rules: int = CURRENT_RULES
    revision: int = 0
    documents: int = 0
    sentences: int = 0
    words: int = 0

    @property
    def first_id(self) -> int:
        """The lowest id that its documents and sentences can have."""
        return self.id * IDS_PER_CORPUS

    @property
    def last_id(self) -> int:
        """The highest id that its documents and sentences can have."""
        return self.first_id + IDS_PER_CORPUS - 1

    @property
    def index_lock(self) -> str:
        """The subject of the lock that guards its revision."""
        return f"the index of {self.name}"


def all_corpora(connection: Connection) -> list[Corpus]:
    """Return every corpus, the last one ingested first."""
    found = rows(
        connection,
        "SELECT id, name, kind, language, rules, revision, documents, sentences, words FROM wordstill.corpus "
        "ORDER BY ingested_at DESC NULLS LAST, id DESC",
    )
    return [Corpus(**row) for row in found]


def corpus_named(connection: Connection, name: str) -> Corpus | None:
    """Return the corpus called `name`, finished or not, or None if there is none."""
    return next((corpus for corpus in all_corpora(connection) if corpus.name == name), None)


def find_corpus(connection: Connection, name: str | None = None, *, even_unfinished: bool = False) -> Corpus:
    """Return the corpus called `name`, or else the corpus of running text that was ingested last."""
    corpora = all_corpora(connection)
    for corpus in corpora:
        if corpus.name == name or (name is None and corpus.kind == "text"):
            if corpus.revision == 0 and not even_unfinished:
                raise NotFound(f"The ingest of {corpus.name!r} has not finished. Run that command again.")
            return corpus
    if name is None or not corpora:
        raise NotFound("The store has no corpus yet. Load one with `ingest wikipedia` or `ingest text PATH`.")
    raise NotFound(f"No corpus is named {name!r}. The store has: {some_of([c.name for c in corpora])}.")


@contextmanager
def steady_corpus(connection: Connection, name: str | None) -> Iterator[Corpus]:
    """Yield a corpus, and keep ingests from publishing a new revision of it meanwhile."""
    corpus = find_corpus(connection, name)
    with locks.hold(connection, corpus.index_lock, shared=True):
        yield find_corpus(connection, corpus.name)


def check_name(name: str) -> str:
    """Return the name for a corpus or a space, or raise an error if it cannot be one."""
    if not name.strip() or len(name) > LONGEST_NAME or re.search(r"[\x00-\x1f\x7f]", name):
        raise InputError(f"A name must be 1 to {LONGEST_NAME} printable characters. Choose another.")
    return name
