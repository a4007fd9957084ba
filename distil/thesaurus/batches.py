"""Share out a thesaurus's words over several connections."""

from collections.abc import Callable

from wordstill.db.bulk import batched
from wordstill.db.connection import Connection
from wordstill.db.console.progress import progress
from wordstill.db.store import Store


def in_batches(
    store: Store, label: str, words: list[str], size: int, work: Callable[[Connection, list[str]], None]
) -> None:
    """Call `work` on `size` words at a time, each time in a transaction, and show the progress."""

    def transact(connection: Connection, batch: list[str]) -> int:
        with connection.transaction():
            # A lost batch is made again, and the swap of the whole thesaurus is committed synchronously.
            connection.execute("SET LOCAL synchronous_commit = off")
            work(connection, batch)
        return len(batch)

    if batches := batched(words, size):
        with progress(label, len(words), "words") as advance:
            for done in store.in_parallel(transact, batches):
                advance(done)
