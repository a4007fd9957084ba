"""Parse sources in worker processes, and load and index them as a corpus or, in a dry run, report on them."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from wordstill.db import locks
from wordstill.db.connection import Connection, rows, scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, progress
from wordstill.db.corpora import CURRENT_RULES, Corpus, check_name, corpus_named
from wordstill.db.errors import InputError
from wordstill.db.maintenance.deleting import delete_corpus
from wordstill.db.server import requirements
from wordstill.db.store import Store
from wordstill.ingest.corpus.accounting import Ledger
from wordstill.ingest.corpus.batching import Batch, Batcher
from wordstill.ingest.corpus.departures import UNSEEN, all_at_once, retire, retire_renamed, retire_unseen
from wordstill.ingest.corpus.documents import Document, Extractor, Kind, Source
from wordstill.ingest.corpus.identities import Identified, Identities
from wordstill.ingest.corpus.index import index_corpus
from wordstill.ingest.corpus.loader import Loader
from wordstill.ingest.corpus.parsing import Parser, parse_batch, parser_for
from wordstill.ingest.corpus.reports import IngestReport, fault_lines, raise_faults, report_on
from wordstill.ingest.text import languages, unspaced

EXAMPLES = 8  # The sentences that a dry run shows.

_NEW_CORPUS = (
    "INSERT INTO wordstill.corpus (name, kind, language, rules) "
    "VALUES (%(name)s, %(kind)s, %(language)s, %(rules)s) RETURNING id"
)
_TOTALS = "SELECT documents, sentences, words, skipped FROM wordstill.corpora WHERE corpus = %s"
_LEAVING = f"""
    SELECT count(*) FROM wordstill.document WHERE corpus_id = %s AND retired_in IS NULL AND sentences > 0
    AND {UNSEEN} AND NOT EXISTS (SELECT FROM pg_temp.seen WHERE seen.digest = document.digest)
"""


def ingest_sources(
    store: Store,
    name: str,
    language: str | None,
    sources: Iterable[Source],
    *,
    limit: int | None = None,
    fresh: bool = False,
    sync: bool = False,
    yes: bool = False,
    dry_run: bool = False,
) -> IngestReport:
    """Read at most `limit` documents from the sources into the corpus `name`, and index it.

    `sync` retires the documents that the sources no longer have. `fresh` does so too, and reads the others
    again by today's rules. Both refuse if an input fails or, without `yes`, if most documents would go.
    Otherwise, if an input fails, everything else is indexed before the error is raised.
    """
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    if limit and sync:
        raise InputError("--sync must see the whole input. Leave out --limit.")
    language = language and languages.language_code(language)
    connection, parse, name = store.connection, parser_for(store), check_name(name)
    if not dry_run:
        requirements.check_right_to_write(connection)
    with nullcontext() if dry_run else locks.hold(connection, f"the corpus {name}"):
        batcher = Batcher(sources, limit)
        corpus = _corpus_for(connection, name, language, batcher.first, fresh)
        if dry_run:
            return _preview(connection, parse, corpus, batcher, count_departures=sync or fresh)
        if not corpus.id:
            corpus = replace(corpus, id=scalar(connection, _NEW_CORPUS, vars(corpus)))
        loader, ledger = Loader(connection, corpus), Ledger()
        identities = Identities(connection, corpus, is_whole_input=fresh or sync)
        if fresh or sync:
            with all_at_once(connection, corpus, batcher.failures, yes):
                if fresh:
                    retire(connection, corpus, "true")
                _load(parse, batcher, identities, loader, ledger)
                retired = retire_unseen(connection, corpus)
        else:
            _load(parse, batcher, identities, loader, ledger)
            retired = retire_renamed(connection, corpus)
            index_corpus(connection, corpus)
        (totals,) = rows(connection, _TOTALS, [name])
        loader.changes.update(unchanged=identities.unchanged, retired=retired)
        report = report_on(corpus, ledger, **totals, **loader.changes)
        if not report.sentences and corpus.revision == 0:
            with connection.transaction():
                delete_corpus(connection, corpus)
    ledger.warn()
    raise_faults(batcher.failures, report)
    return report


def _corpus_for(
    connection: Connection, name: str, language: str | None, first: Batch | None, fresh: bool
) -> Corpus:
    """Return the corpus to read into. A new one has the id 0, and is not stored yet."""
    corpus, kind = corpus_named(connection, name), first.source.kind if first else "text"
    needs_sample = corpus.rules == 1 if corpus else not language
    sample = prose_sample(first.documents, first.source.extract) if first and needs_sample else ""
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
    if corpus.rules == 1 and unspaced.is_mostly_unspaced(sample):
        raise InputError(
            f"This text has no spaces between its words, and the corpus {name} keeps tokens that need them. "
            "Read the corpus again with --fresh, or name a new one with --corpus."
        )
    if corpus.rules < CURRENT_RULES:
        log.info("The corpus %s keeps an earlier release's tokens. --fresh applies today's.", name)
    return corpus


def prose_sample(documents: list[Document], extract: Extractor) -> str:
    """Return a sample of prose from across some documents, for detecting the language."""
    chosen = documents[:: len(documents) // 50 + 1]
    clipped = (document._replace(text=document.text[: 500_000 // len(chosen)]) for document in chosen)
    prose = (
        " ".join(piece.text for piece in extract(part, "en", Counter()) if not piece.left_out)
        for part in clipped
    )
    return " ".join(text[: 30_000 // len(chosen)] for text in prose).strip()


def _load(parse: Parser, batcher: Batcher, identities: Identities, loader: Loader, ledger: Ledger) -> None:
    """Parse the new documents in parallel, and store them."""

    def tasks() -> Iterator[tuple[list[Identified], tuple[Any, ...]]]:
        """Store what needs no parsing, and yield the documents that are new."""
        for batch in batcher.batches:
            if batch.redirects:
                loader.load_redirects(batch.redirects)
            known, new = identities.see(batch.documents)
            identities.record_files(known)
            loader.retire_lost_parts(item.document for item in known + new)
            if new:
                yield new, ([item.document for item in new], batch.source.extract, loader.corpus)
            if batch.emptied:
                loader.retire_emptied(batch.emptied)
            if batch.emptied and (new or not batch.documents):
                # A record with no text may still have words in its other fields.
                ledger.add(parse_batch(batch.emptied, batch.source.extract, loader.corpus).ledger)
            if batch.fingerprint:
                loader.record_source(batch.fingerprint, batch.source.skipped)
            advance(len(batch.documents))

    with progress("Reading", batcher.limit, "documents") as advance:
        for documents, parsed in parse(tasks()):
            loader.load(documents, parsed)
            ledger.add(parsed.ledger)
    if identities.suffixed:
        repeats = counted(identities.suffixed, "document")
        log.warning("%s had the id of an earlier one, and got a suffix (#...) to tell them apart.", repeats)


def _preview(
    connection: Connection, parse: Parser, corpus: Corpus, batcher: Batcher, *, count_departures: bool
) -> IngestReport:
    """Return the report of a dry run, which counts the whole input and has a sample of its sentences."""
    identities = Identities(connection, corpus, is_whole_input=True) if count_departures else None
    skipped: Counter[str] = Counter()
    ledger, documents, sentences = Ledger(), 0, 0
    sample: list[tuple[bool, int, str, str]] = []

    def tasks() -> Iterator[tuple[None, tuple[Any, ...]]]:
        for batch in batcher.batches:
            if identities:
                identities.see(batch.documents)
            if batch.fingerprint:
                skipped.update(batch.source.skipped)
            yield None, (batch.documents + batch.emptied, batch.source.extract, corpus)

    with progress("Reading", batcher.limit, "documents") as advance:
        for _, parsed in parse(tasks()):
            ledger.add(parsed.ledger)
            documents += sum(map(bool, parsed.sentence_counts))
            sentences += len(parsed.sentences)
            for counts in parsed.skipped:
                skipped.update(counts)
            # The lowest hashes are a random sample. Real sentences come first, as they do for strategies.
            new = ((kind != Kind.SENTENCE, hash_, kind, text) for hash_, *_, kind, text in parsed.sentences)
            sample = heapq.nsmallest(EXAMPLES, {*sample, *new})
            advance(len(parsed.sentence_counts))
    ledger.warn()
    report = report_on(
        corpus,
        ledger,
        documents=documents,
        sentences=sentences,
        words=ledger.stored.total(),
        skipped=dict(skipped),
        retired=scalar(connection, _LEAVING, [corpus.id]) if identities else 0,
        examples=[(kind, text) for _, _, kind, text in sample],
    )
    if not sentences:
        raise_faults(batcher.failures, report)
    for fault in fault_lines(batcher.failures):
        log.warning("%s", fault)
    return report
