"""Parse an input as an ingest would, and report on it without storing anything."""

import heapq
import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from wordstill.db.connection import Connection, scalar
from wordstill.db.console.progress import progress
from wordstill.db.corpora import Corpus
from wordstill.ingest.corpus.accounting import Ledger
from wordstill.ingest.corpus.batching import Batcher
from wordstill.ingest.corpus.departures import UNSEEN
from wordstill.ingest.corpus.documents import Kind
from wordstill.ingest.corpus.identities import Identities
from wordstill.ingest.corpus.parsing import Parser
from wordstill.ingest.corpus.reports import IngestReport, fault_lines, raise_faults, report_on

EXAMPLES = 8
_LEAVING = f"""
    SELECT count(*) FROM wordstill.document WHERE corpus_id = %s AND retired_in IS NULL AND sentences > 0
    AND {UNSEEN} AND NOT EXISTS (SELECT FROM pg_temp.seen WHERE seen.digest = document.digest)
"""

log = logging.getLogger(__name__)


def preview(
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
