"""Report what an ingest did, and raise the faults that it met."""

from dataclasses import dataclass, field
from typing import Any

from wordstill.db.console.progress import counted
from wordstill.db.corpora import Corpus
from wordstill.db.errors import InputError
from wordstill.ingest.corpus.accounting import Ledger

MOST_FAULTS_SHOWN = 10


@dataclass(frozen=True)
class IngestReport:
    """Reports what an ingest did, and the size of the corpus afterwards.

    `added`, `replaced`, `unchanged`, `emptied` and `retired` count this call's documents, and `added`
    includes `replaced`. `words_stored` and `words_left_out` (by reason) count the words of the added ones.
    `documents`, `sentences`, `words` and `skipped` describe the whole corpus or, in a dry run, the input.
    A dry run also gives some sentences as `examples`.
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
    retired: int = 0
    words_stored: int = 0
    words_left_out: dict[str, int] = field(default_factory=dict)
    examples: list[tuple[str, str]] = field(default_factory=list)  # Each is a kind and a text.

    @property
    def words_read(self) -> int:
        """The number of words that were stored or left out."""
        return self.words_stored + sum(self.words_left_out.values())


def report_on(corpus: Corpus, ledger: Ledger, **fields: Any) -> IngestReport:
    """Return a report with the ledger's counts of words. A count of documents that is not given is 0."""
    fields |= {"words_stored": ledger.stored.total(), "words_left_out": dict(ledger.left_out)}
    changes = [fields.pop(name, 0) for name in ("added", "replaced", "unchanged")]
    return IngestReport(corpus.name, corpus.language, *changes, **fields)


def fault_lines(failures: list[InputError]) -> list[str]:
    """Return the messages of the first distinct failures, and a count of the rest."""
    distinct = list(dict.fromkeys(map(str, failures)))
    lines = distinct[:MOST_FAULTS_SHOWN]
    if more := len(distinct) - len(lines):
        lines.append(f"There were {counted(more, 'more fault')}.")
    return lines


def raise_faults(failures: list[InputError], report: IngestReport) -> None:
    """Raise one error that lists the inputs that failed, or says that the input had no sentences."""
    lines = fault_lines(failures)
    has_text = report.sentences and report.added + report.unchanged
    if failures and has_text:
        documents = counted(report.documents, "document")
        lines.append(
            f"All else is kept and usable: the corpus {report.corpus} has {documents}. A rerun makes no "
            "duplicates."
        )
    if not failures and not has_text and not report.emptied + report.retired:
        reasons = "; ".join(f"{reason}: {number:,}" for reason, number in report.skipped.items())
        skipped = f" (skipped {reasons})" if reasons else ""
        lines.append(f"The input holds no sentences{skipped}. Check that it is the right one.")
    if lines:
        raise InputError("\n".join(lines))
