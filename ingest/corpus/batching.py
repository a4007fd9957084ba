"""Cut sources into batches, recording the inputs that fail and continuing with the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any
from uuid import UUID

from wordstill.db.errors import InputError
from wordstill.ingest.corpus.documents import Document, Redirect, Source, key_of

BATCH_CHARACTERS = 1_500_000
BATCH_ITEMS = 2_000


@dataclass
class Batch:
    """Holds consecutive items of one source, which are parsed and stored together."""

    source: Source
    documents: list[Document] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    emptied: list[Document] = field(default_factory=list)  # With no text; they retire an earlier version.
    characters: int = 0
    fingerprint: UUID | None = None  # Set on a source's last batch.


class Batcher:
    """Reads sources in `batches`, up to `limit` documents, and collects their errors in `failures`.

    It reads at once up to the `first` batch that has documents, or else to the last.
    """

    def __init__(self, sources: Iterable[Source], limit: int | None) -> None:
        self.limit = limit
        self.failures: list[InputError] = []
        start, unread = list[Batch](), self._read(sources)
        while not (start and start[-1].documents) and (batch := next(unread, None)):
            start.append(batch)
        self.first, self.batches = start[-1] if start else None, chain(start, unread)

    def _read(self, sources: Iterable[Source]) -> Iterator[Batch]:
        """Yield the batches of each source in turn, until the limit is reached."""
        documents = 0
        for source in _until_failure(sources, self.failures):
            batch, fingerprint = Batch(source), None
            for number, item in enumerate(_until_failure(source.items, source.skipped.faults), 1):
                if isinstance(item, Redirect):
                    batch.redirects.append(item)
                elif not item.text and not item.file_digest:  # A known file is not converted again.
                    batch.emptied.append(item)
                else:
                    # Identify an input by its first document, so that its name and length do not matter.
                    fingerprint = fingerprint or item.file_digest or key_of(item.user_id, item.text)
                    batch.documents.append(item)
                    batch.characters += len(item.text)
                    if (documents := documents + 1) == self.limit:
                        break
                if batch.characters >= BATCH_CHARACTERS or number % BATCH_ITEMS == 0:
                    yield batch
                    batch = Batch(source)
            self.failures += source.skipped.faults
            batch.fingerprint = fingerprint or key_of(source.name)
            yield batch
            if documents == self.limit:
                return


def _until_failure(items: Iterable[Any], failures: list[InputError]) -> Iterator[Any]:
    try:
        yield from items
    except InputError as error:
        failures.append(error)
