"""Cut sources into batches, recording the inputs that fail and continuing with the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from wordstill.db.errors import InputError
from wordstill.ingest.corpus.documents import Document, Redirect, Source, digest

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
    fingerprint: bytes | None = None  # Set on a source's last batch.

    @property
    def is_full(self) -> bool:
        """Return whether the batch has reached its limit of characters or of items."""
        items = len(self.documents) + len(self.redirects) + len(self.emptied)
        return self.characters >= BATCH_CHARACTERS or items >= BATCH_ITEMS


class Batcher:
    """Reads sources in batches, up to `limit` documents, and collects their errors in `failures`."""

    def __init__(self, sources: Iterable[Source], limit: int | None) -> None:
        self.limit = limit
        self.failures: list[InputError] = []
        self._remaining = -1 if limit is None else limit
        self._read_ahead: list[Batch] = []
        self._unread = self._batches(sources)

    def __iter__(self) -> Iterator[Batch]:
        return chain(self._read_ahead, self._unread)

    def first_with_documents(self) -> Batch | None:
        """Read ahead to the first batch that has documents, and return it. Iterating still gives them all."""
        for batch in self._unread:
            self._read_ahead.append(batch)
            if batch.documents:
                return batch
        return None

    def _batches(self, sources: Iterable[Source]) -> Iterator[Batch]:
        """Yield the batches of each source in turn, until the limit is reached."""
        try:
            for source in sources:
                yield from self._read(source)
                if self._remaining == 0:
                    return
        except InputError as error:
            self.failures.append(error)

    def _read(self, source: Source) -> Iterator[Batch]:
        batch, fingerprint = Batch(source), None
        try:
            for item in source.items:
                if isinstance(item, Redirect):
                    batch.redirects.append(item)
                elif not item.text and not item.file_digest:  # A known file is not converted again.
                    batch.emptied.append(item)
                else:
                    # Identify an input by its first document, so that its name and length do not matter.
                    fingerprint = fingerprint or item.file_digest or digest(item.user_id, item.text)
                    batch.documents.append(item)
                    batch.characters += len(item.text)
                    self._remaining -= 1
                if self._remaining == 0:
                    break
                if batch.is_full:
                    yield batch
                    batch = Batch(source)
        except InputError as error:
            source.failures.append(error)
        self.failures += source.failures
        batch.fingerprint = fingerprint or digest(source.name)
        yield batch
