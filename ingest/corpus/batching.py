"""Cut sources into batches, noting faulty inputs and going on with the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from wordstill.db.errors import InputError
from wordstill.ingest.corpus.documents import Document, Redirect, Source, digest

BATCH_CHARACTERS = 1_500_000
BATCH_ITEMS = 2_000


@dataclass
class Batch:
    source: Source
    documents: list[Document] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    emptied: list[Document] = field(default_factory=list)  # They only retire an earlier version.
    characters: int = 0
    fingerprint: bytes | None = None  # Set on a source's last batch.

    @property
    def is_full(self) -> bool:
        items = len(self.documents) + len(self.redirects) + len(self.emptied)
        return self.characters >= BATCH_CHARACTERS or items >= BATCH_ITEMS


class Batcher:
    def __init__(self, limit: int | None) -> None:
        self.failures: list[InputError] = []
        self._left = -1 if limit is None else limit

    def batches(self, sources: Iterable[Source]) -> Iterator[Batch]:
        try:
            for source in sources:
                yield from self._read(source)
                if self._left == 0:
                    return
        except InputError as error:
            self.failures.append(error)

    def _read(self, source: Source) -> Iterator[Batch]:
        batch, fingerprint = Batch(source), None
        try:
            for item in source.items:
                if isinstance(item, Redirect):
                    batch.redirects.append(item)
                elif not item.text:
                    batch.emptied.append(item)
                else:
                    # Its first document identifies an input, however it is named or wherever it is cut.
                    fingerprint = fingerprint or digest(item.user_id, item.text)
                    batch.documents.append(item)
                    batch.characters += len(item.text)
                    self._left -= 1
                if self._left == 0:
                    break
                if batch.is_full:
                    yield batch
                    batch = Batch(source)
        except InputError as error:
            source.failures.append(error)
        self.failures += source.failures
        batch.fingerprint = fingerprint or digest(source.name)
        yield batch
