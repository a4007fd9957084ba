"""Run sources through the workers into a corpus, then index it."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from wordstill.db import locks, requirements
from wordstill.db.connection import Connection, scalar
from wordstill.db.corpora import Corpus, all_corpora, check_name
from wordstill.db.errors import InputError
from wordstill.db.progress import Advance, counted, progress
from wordstill.db.store import Store
from wordstill.ingest.documents import Document, Redirect, Source, digest, parse_batch
from wordstill.ingest.index import index_corpus
from wordstill.ingest.loader import Identified, Loader
from wordstill.ingest.workers import map_in_order

BATCH_CHARACTERS = 1_500_000
BATCH_ITEMS = 2_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class IngestReport:
    """`added` and `unchanged` count this call's documents. The rest describes the whole corpus."""

    corpus: str
    added: int
    unchanged: int
    documents: int
    sentences: int
    words: int
    skipped: dict[str, int]


def ingest_sources(
    store: Store,
    name: str,
    language: str,
    sources: Iterable[Source],
    *,
    kind: str = "text",
    limit: int | None = None,
) -> IngestReport:
    """Add at most `limit` documents. If an input fails, what came before is indexed, and then it raises."""
    connection = store.connection
    requirements.check_right_to_write(connection)
    with locks.hold(connection, f"the corpus {check_name(name)}"):
        corpus = _find_or_create(connection, name, kind, language)
        loader = Loader(connection, corpus)
        with progress("Reading", limit, "documents") as advance:
            reader = _Reader(loader, limit, advance)
            for batch, parsed in map_in_order(parse_batch, reader.tasks(sources), store.jobs):
                loader.load(batch, parsed)
        if loader.renamed:
            repeats = counted(loader.renamed, "document")
            log.warning(
                "%s had the id of an earlier one, and got a suffix (#...) to tell them apart.", repeats
            )
        index_corpus(connection, corpus)
        report = _report(connection, corpus, loader)
        if not report.sentences and corpus.revision == 0:
            _forget(connection, corpus)
    if reader.failure and report.sentences:
        raise InputError(
            f"{reader.failure} What came before is kept: the corpus {name} has "
            f"{counted(report.documents, 'document')}, and a rerun makes no duplicates."
        )
    if reader.failure:
        raise reader.failure
    if not report.sentences:
        reasons = "; ".join(f"{reason}: {number:,}" for reason, number in report.skipped.items())
        skipped = f" (skipped {reasons})" if reasons else ""
        raise InputError(f"The input holds no sentences{skipped}. Check that it is the right file.")
    return report


class _Reader:
    """Cuts sources into batches of new documents. It stops at the first bad input and keeps the error."""

    def __init__(self, loader: Loader, limit: int | None, advance: Advance) -> None:
        self.failure: InputError | None = None
        self._loader, self._left, self._advance = loader, limit, advance
        self._documents: list[Document] = []
        self._redirects: list[Redirect] = []

    def tasks(self, sources: Iterable[Source]) -> Iterator[tuple[list[Identified], tuple[Any, ...]]]:
        try:
            for source in sources:
                yield from self._read(source)
                if self.failure or self._left == 0:
                    return
        except InputError as error:
            self.failure = error

    def _read(self, source: Source) -> Iterator[tuple[list[Identified], tuple[Any, ...]]]:
        fingerprint, characters = None, 0
        try:
            for item in source.items:
                if isinstance(item, Redirect):
                    self._redirects.append(item)
                else:
                    # Its first document identifies an input, however it is named or wherever it is cut.
                    fingerprint = fingerprint or digest(item.user_id, item.text)
                    self._documents.append(item)
                    characters += len(item.text)
                    if self._left is not None:
                        self._left -= 1
                if self._left == 0:
                    break
                if (
                    characters >= BATCH_CHARACTERS
                    or len(self._documents) + len(self._redirects) >= BATCH_ITEMS
                ):
                    yield from self._flush(source)
                    characters = 0
        except InputError as error:
            self.failure = error
        yield from self._flush(source)
        self._loader.record_source(fingerprint or digest(source.name), source.skipped)

    def _flush(self, source: Source) -> Iterator[tuple[list[Identified], tuple[Any, ...]]]:
        documents, self._documents = self._documents, []
        if self._redirects:
            self._loader.load_redirects(self._redirects)
            self._redirects = []
        if documents and (new := self._loader.keep_new(documents)):
            yield new, ([item.document for item in new], source.extract, self._loader.corpus.language)
        self._advance(len(documents))


def _find_or_create(connection: Connection, name: str, kind: str, language: str) -> Corpus:
    corpus = next((corpus for corpus in all_corpora(connection) if corpus.name == name), None)
    if corpus is None:
        insert = "INSERT INTO wordstill.corpus (name, kind, language) VALUES (%s, %s, %s) RETURNING id"
        return Corpus(scalar(connection, insert, [name, kind, language]), name, kind, language, 0, 0, 0, 0)
    if (corpus.kind, corpus.language) != (kind, language):
        raise InputError(
            f"The corpus {name} holds {corpus.kind} in the language {corpus.language}, and this input "
            f"is {kind} in {language}. Name another corpus with --corpus, or set --language."
        )
    return corpus


def _report(connection: Connection, corpus: Corpus, loader: Loader) -> IngestReport:
    totals = "SELECT documents, sentences, words, skipped FROM wordstill.corpora WHERE corpus = %s"
    (row,) = connection.execute(totals, [corpus.name])
    return IngestReport(corpus.name, loader.added, loader.unchanged, *row)


def _forget(connection: Connection, corpus: Corpus) -> None:
    """Remove a new corpus that turned out to have no sentences."""
    with connection.transaction():
        connection.execute("DELETE FROM wordstill.document WHERE corpus_id = %s", [corpus.id])
        connection.execute("DELETE FROM wordstill.redirect WHERE corpus_id = %s", [corpus.id])
        connection.execute("DELETE FROM wordstill.corpus WHERE id = %s", [corpus.id])
