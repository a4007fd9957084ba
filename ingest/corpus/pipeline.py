"""Parse sources in worker processes, load them into a corpus, and index it."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from wordstill.db import locks
from wordstill.db.connection import Connection, scalar
from wordstill.db.console.progress import Advance, counted, progress
from wordstill.db.corpora import CURRENT_RULES, Corpus, all_corpora, check_name
from wordstill.db.errors import InputError
from wordstill.db.server import requirements
from wordstill.db.store import Store
from wordstill.db.workers.cluster import Cluster
from wordstill.db.workers.local import map_in_order
from wordstill.ingest.corpus.batching import Batch, Batcher
from wordstill.ingest.corpus.documents import Source, parse_batch
from wordstill.ingest.corpus.index import index_corpus
from wordstill.ingest.corpus.loader import Identified, Loader
from wordstill.ingest.words import languages

MOST_FAULTS_SHOWN = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class IngestReport:
    """Reports what an ingest did, and the size of the corpus afterwards.

    `added`, `replaced`, `unchanged` and `emptied` count this call's documents, and `added` includes
    `replaced`. The other fields describe the whole corpus.
    """

    corpus: str
    language: str
    added: int
    replaced: int
    unchanged: int
    documents: int
    sentences: int
    words: int
    skipped: dict[str, int]
    emptied: int = 0


def ingest_sources(
    store: Store,
    name: str,
    language: str | None,
    sources: Iterable[Source],
    *,
    kind: str = "text",
    limit: int | None = None,
) -> IngestReport:
    """Read at most `limit` documents from the sources into the corpus `name`, and index it.

    If an input fails, everything else is indexed before the error is raised.
    """
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    connection, batcher = store.connection, Batcher(limit)
    language = language and languages.language_code(language)
    requirements.check_right_to_write(connection)
    parse = Cluster(store.ray).map_in_order if store.ray else partial(map_in_order, jobs=store.jobs)
    with locks.hold(connection, f"the corpus {check_name(name)}"):
        batches, leading = batcher.batches(sources), []
        for batch in batches:
            leading.append(batch)
            if batch.documents:
                break
        corpus = _find_or_create(connection, name, kind, language, _sample(leading))
        loader = Loader(connection, corpus)
        with progress("Reading", limit, "documents") as advance:
            tasks = _parsing_tasks(chain(leading, batches), loader, advance)
            for documents, parsed in parse(parse_batch, tasks):
                loader.load(documents, parsed)
        if loader.renamed:
            repeats = counted(loader.renamed, "document")
            log.warning(
                "%s had the id of an earlier one, and got a suffix (#...) to tell them apart.", repeats
            )
        index_corpus(connection, corpus)
        report = _report(connection, corpus, loader)
        if not report.sentences and corpus.revision == 0:
            _delete_empty_corpus(connection, corpus)
    _raise_faults(batcher.failures, report)
    return report


def _sample(batches: list[Batch]) -> str:
    """Return a sample of prose from across the first documents, for detecting the language."""
    if not batches or not (documents := batches[-1].documents):
        return ""
    chosen = documents[:: len(documents) // 50 + 1]
    clipped = (document._replace(text=document.text[: 500_000 // len(chosen)]) for document in chosen)
    prose = (
        " ".join(text for text, _ in batches[-1].source.extract(part, "en", Counter())) for part in clipped
    )
    return " ".join(text[: 30_000 // len(chosen)] for text in prose).strip()


def _find_or_create(
    connection: Connection, name: str, kind: str, language: str | None, sample: str
) -> Corpus:
    languages.refuse_text_without_spaces(sample)
    corpus = next((corpus for corpus in all_corpora(connection) if corpus.name == name), None)
    if corpus is None:
        language = language or (languages.detect_language(sample) if sample else "en")
        insert = (
            "INSERT INTO wordstill.corpus (name, kind, language, rules) VALUES (%s, %s, %s, %s) RETURNING id"
        )
        return Corpus(scalar(connection, insert, [name, kind, language, CURRENT_RULES]), name, kind, language)
    if corpus.kind != kind:
        raise InputError(f"The corpus {name} holds {corpus.kind}, not {kind}. Name another with --corpus.")
    if language not in (None, corpus.language):
        raise InputError(
            f"The corpus {name} is in the language {corpus.language}, not {language}. Name another with "
            "--corpus."
        )
    return corpus


def _parsing_tasks(
    batches: Iterable[Batch], loader: Loader, advance: Advance
) -> Iterator[tuple[list[Identified], tuple[Any, ...]]]:
    """Store what needs no parsing, and yield the documents that are new."""
    for batch in batches:
        if batch.redirects:
            loader.load_redirects(batch.redirects)
        if batch.documents and (new := loader.keep_new(batch.documents)):
            yield new, ([item.document for item in new], batch.source.extract, loader.corpus.language)
        if batch.emptied:
            loader.retire_emptied(batch.emptied)
        if batch.fingerprint:
            loader.record_source(batch.fingerprint, batch.source.skipped)
        advance(len(batch.documents))


def _report(connection: Connection, corpus: Corpus, loader: Loader) -> IngestReport:
    totals = "SELECT documents, sentences, words, skipped FROM wordstill.corpora WHERE corpus = %s"
    ((documents, sentences, words, skipped),) = connection.execute(totals, [corpus.name])
    counts = loader.added, loader.replaced, loader.unchanged
    return IngestReport(
        corpus.name, corpus.language, *counts, documents, sentences, words, skipped, loader.emptied
    )


def _delete_empty_corpus(connection: Connection, corpus: Corpus) -> None:
    """Remove a new corpus that turned out to have no sentences."""
    with connection.transaction():
        connection.execute("DELETE FROM wordstill.document WHERE corpus_id = %s", [corpus.id])
        connection.execute("DELETE FROM wordstill.redirect WHERE corpus_id = %s", [corpus.id])
        connection.execute("DELETE FROM wordstill.corpus WHERE id = %s", [corpus.id])


def _raise_faults(failures: list[InputError], report: IngestReport) -> None:
    """Raise one error that lists the inputs that failed, or says that the input had no sentences."""
    lines = [str(failure) for failure in failures[:MOST_FAULTS_SHOWN]]
    if len(failures) > MOST_FAULTS_SHOWN:
        lines.append(f"{counted(len(failures) - MOST_FAULTS_SHOWN, 'more input')} failed too.")
    if failures and report.added + report.unchanged and report.sentences:
        documents = counted(report.documents, "document")
        lines.append(
            f"All else is kept and usable: the corpus {report.corpus} has {documents}. A rerun makes no "
            "duplicates."
        )
    if not failures and not report.emptied and not (report.sentences and report.added + report.unchanged):
        reasons = "; ".join(f"{reason}: {number:,}" for reason, number in report.skipped.items())
        skipped = f" (skipped {reasons})" if reasons else ""
        lines.append(f"The input holds no sentences{skipped}. Check that it is the right one.")
    if lines:
        raise InputError("\n".join(lines))
