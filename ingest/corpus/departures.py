"""Make a corpus hold only what the input now holds, for `--sync` and `--fresh`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from wordstill.db import locks, sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import Corpus
from wordstill.db.errors import InputError
from wordstill.ingest.corpus.index import index_corpus


@contextmanager
def all_at_once(connection: Connection, corpus: Corpus) -> Iterator[None]:
    """Make the changes inside, and index them, in one transaction. A refusal or a kill changes nothing."""
    with ExitStack() as until_committed, connection.transaction():
        connection.execute("DELETE FROM wordstill.source WHERE corpus_id = %s", [corpus.id])
        yield
        until_committed.enter_context(locks.hold(connection, corpus.index_lock))
        connection.execute(
            "UPDATE wordstill.corpus SET rules = %s, language = %s WHERE id = %s",
            [corpus.rules, corpus.language, corpus.id],
        )
        index_corpus(connection, corpus)
        connection.execute("SET LOCAL synchronous_commit TO DEFAULT")  # The loader turned it off.


class Departures:
    """Finds the documents that a corpus had before this ingest, and that the input no longer has.

    It compares them with the table `pg_temp.seen`, in which the loader lists the input's documents.
    """

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        self.connection, self.corpus = connection, corpus
        connection.execute("DROP TABLE IF EXISTS pg_temp.earlier")
        connection.execute(
            "CREATE TEMP TABLE earlier AS SELECT id, key, digest, user_id, sentences, first_sentence_id "
            f"FROM wordstill.document WHERE corpus_id = {corpus.id:d} AND retired_in IS NULL"
        )

    def lost(self) -> list[str]:
        """Return the ids of those that would go. A document that was only moved or edited is not lost."""
        self.connection.execute("ANALYZE pg_temp.earlier, pg_temp.seen")
        values = {"corpus": self.corpus.id, "revision": self.corpus.revision}
        lost = sqlfile.load(__file__, "find_lost_documents").run(self.connection, values)
        return [row["user_id"] for row in lost]

    def check(self, failures: list[InputError]) -> None:
        """Refuse if most documents would go, or if any would while a part of the input could not be read."""
        lost = self.lost()
        total = scalar(self.connection, "SELECT count(*) FROM pg_temp.earlier WHERE sentences > 0")
        if len(lost) * 2 > total or (lost and failures):
            refusal = (
                f"The corpus {self.corpus.name} would lose {len(lost):,} of its {counted(total, 'document')} "
                f"({some_of(lost, 3)}), so nothing was changed. Give all of the corpus's input, or add --yes."
            )
            raise InputError("\n".join([*map(str, failures[:3]), refusal]))

    def retire_all(self) -> None:
        """Retire every document, so that each is read again."""
        self._retire("true")

    def retire_unseen(self) -> int:
        """Retire those that the input does not have under the same id, and return their number."""
        return self._retire(
            "NOT EXISTS (SELECT FROM pg_temp.seen "
            "            WHERE seen.digest = earlier.digest AND earlier.key IN (seen.key, seen.suffixed_key))"
        )

    def _retire(self, condition: str) -> int:
        return self.connection.execute(
            "UPDATE wordstill.document SET retired_in = %s FROM pg_temp.earlier "
            f"WHERE document.id = earlier.id AND retired_in IS NULL AND {condition}",
            [self.corpus.revision + 1],
        ).rowcount
