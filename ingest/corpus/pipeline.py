"""Parse sources in worker processes, load them into a corpus, and index it."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from wordstill.db import locks
from wordstill.db.connection import Connection, scalar
from wordstill.db.console.progress import Advance, counted, progress
from wordstill.db.corpora import CURRENT_RULES, Corpus, check_name, corpus_named
from wordstill.db.errors import InputError
from wordstill.db.server import requirements
from wordstill.db.store import Store
from wordstill.ingest.corpus.accounting import Ledger
from wordstill.ingest.corpus.batching import Batch, Batcher
from wordstill.ingest.corpus.departures import Departures, all_at_once
from wordstill.ingest.corpus.documents import Source
from wordstill.ingest.corpus.index import index_corpus
from wordstill.ingest.corpus.loader import Identified, Loader
from wordstill.ingest.corpus.parsing import Parser, parse_batch, parser_for
from wordstill.ingest.corpus.preview import preview
from wordstill.ingest.corpus.reports import IngestReport, raise_faults
from wordstill.ingest.words import languages

log = logging.getLogger(__name__)


def ingest_sources(
    store: Store,
    name: str,
    language: str | None,
    sources: Iterable[Source],
    *,
    kind: str = "text",
    limit: int | None = None,
    fresh: bool = False,
    sync: bool = False,
    yes: bool = False,
    dry_run: bool = False,
) -> IngestReport:
    """Read at most `limit` documents from the sources into the corpus `name`, and index it.

    `sync` retires the documents that the sources no longer have. `fresh` does so too, and reads the others
    again by today's rules. Without `yes`, both refuse if most documents would go. If an input fails,
    everything else is indexed before the error is raised.
    """
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    if limit and sync:
        raise InputError("--sync must see the whole input. Leave out --limit.")
    connection, batcher = store.connection, Batcher(sources, limit)
    language = language and languages.language_code(language)
    parse = parser_for(store)
    if dry_run:
        corpus = _corpus_for(connection, check_name(name), kind, language, batcher, fresh)
        report = preview(connection, parse, corpus, batcher, count_departures=sync or fresh)
        if not report.sentences:
            raise_faults(batcher.failures, report)
        return report
    requirements.check_right_to_write(connection)
    with locks.hold(connection, f"the corpus {check_name(name)}"):
        corpus = _stored(connection, _corpus_for(connection, name, kind, language, batcher, fresh))
        loader, ledger = Loader(connection, corpus), Ledger()
        if fresh or sync:
            with all_at_once(connection, corpus):
                departures = Departures(connection, corpus)
                if fresh:
                    departures.retire_all()
                _load(parse, batcher, loader, ledger)
                if not yes:
                    departures.check(batcher.failures)
                retired = len(departures.lost()) if fresh else departures.retire_unseen()
        else:
            _load(parse, batcher, loader, ledger)
            index_corpus(connection, corpus)
            retired = 0
        report = _report(connection, loader, ledger, retired)
        if not report.sentences and corpus.revision == 0:
            _delete_empty_corpus(connection, corpus)
    ledger.warn()
    raise_faults(batcher.failures, report)
    return report


def _corpus_for(
    connection: Connection, name: str, kind: str, language: str | None, batcher: Batcher, fresh: bool
) -> Corpus:
    """Return the corpus to read into. A new one has the id 0, and is not stored yet."""
    sample = _sample(batcher.first_with_documents())
    corpus = corpus_named(connection, name)
    if corpus is None:
        return Corpus(0, name, kind, language or (languages.detect_language(sample) if sample else "en"))
    if corpus.kind != kind:
        raise InputError(f"The corpus {name} holds {corpus.kind}, not {kind}. Name another with --corpus.")
    if fresh:
        return replace(corpus, rules=CURRENT_RULES, language=language or corpus.language)
    if language not in (None, corpus.language):
        raise InputError(
            f"The corpus {name} is in the language {corpus.language}, not {language}. Name another with "
            "--corpus, or read it again with --fresh."
        )
    if corpus.rules == 1:
        languages.refuse_text_without_spaces(sample)
    if corpus.rules < CURRENT_RULES:
        log.info("The corpus %s keeps an earlier release's rules of reading. --fresh applies today's.", name)
    return corpus


def _sample(batch: Batch | None) -> str:
    """Return a sample of prose from across a batch of documents, for detecting the language."""
    if batch is None:
        return ""
    chosen = batch.documents[:: len(batch.documents) // 50 + 1]
    clipped = (document._replace(text=document.text[: 500_000 // len(chosen)]) for document in chosen)
    prose = (
        " ".join(piece.text for piece in batch.source.extract(part, "en", Counter()) if not piece.left_out)
        for part in clipped
    )
    return " ".join(text[: 30_000 // len(chosen)] for text in prose).strip()


def _stored(connection: Connection, corpus: Corpus) -> Corpus:
    """Store a corpus if it is new, and return it with its id."""
    if corpus.id:
        return corpus
    insert = "INSERT INTO wordstill.corpus (name, kind, language, rules) VALUES (%s, %s, %s, %s) RETURNING id"
    values = [corpus.name, corpus.kind, corpus.language, corpus.rules]
    return replace(corpus, id=scalar(connection, insert, values))


def _load(parse: Parser, batcher: Batcher, loader: Loader, ledger: Ledger) -> None:
    """Parse the new documents in parallel, and store them."""
    with progress("Reading", batcher.limit, "documents") as advance:
        for documents, parsed in parse(_parsing_tasks(batcher, loader, ledger, advance)):
            loader.load(documents, parsed)
            ledger.add(parsed.words_by_file)
    if loader.renamed:
        repeats = counted(loader.renamed, "document")
        log.warning("%s had the id of an earlier one, and got a suffix (#...) to tell them apart.", repeats)


def _parsing_tasks(
    batches: Iterable[Batch], loader: Loader, ledger: Ledger, advance: Advance
) -> Iterator[tuple[list[Identified], tuple[Any, ...]]]:
    """Store what needs no parsing, and yield the documents that are new."""
    for batch in batches:
        if batch.redirects:
            loader.load_redirects(batch.redirects)
        if new := loader.keep_new(batch.documents) if batch.documents else []:
            yield new, ([item.document for item in new], batch.source.extract, loader.corpus)
        if batch.emptied:
            loader.retire_emptied(batch.emptied)
        if batch.emptied and (new or not batch.documents):
            # A record with no text may still have words in its other fields.
            ledger.add(parse_batch(batch.emptied, batch.source.extract, loader.corpus).words_by_file)
        if batch.fingerprint:
            loader.record_source(batch.fingerprint, batch.source.skipped)
        advance(len(batch.documents))


def _report(connection: Connection, loader: Loader, ledger: Ledger, retired: int) -> IngestReport:
    corpus = loader.corpus
    totals = "SELECT documents, sentences, words, skipped FROM wordstill.corpora WHERE corpus = %s"
    ((documents, sentences, words, skipped),) = connection.execute(totals, [corpus.name])
    return IngestReport(
        corpus.name,
        corpus.language,
        *(loader.added, loader.replaced, loader.unchanged),
        *(documents, sentences, words, skipped),
        emptied=loader.emptied,
        retired=retired,
        words_stored=ledger.total.stored,
        words_left_out=dict(ledger.total.left_out),
    )


def _delete_empty_corpus(connection: Connection, corpus: Corpus) -> None:
    """Remove a new corpus that turned out to have no sentences."""
    with connection.transaction():
        connection.execute("DELETE FROM wordstill.document WHERE corpus_id = %s", [corpus.id])
        connection.execute("DELETE FROM wordstill.redirect WHERE corpus_id = %s", [corpus.id])
        connection.execute("DELETE FROM wordstill.corpus WHERE id = %s", [corpus.id])
