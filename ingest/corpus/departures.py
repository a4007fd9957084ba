"""Retire the documents that have left the input, unless that looks like a mistake."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from wordstill.db import locks
from wordstill.db.connection import Connection, scalar
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import Corpus
from wordstill.db.errors import InputError
from wordstill.db.maintenance.versions import lost_documents, renamed_documents
from wordstill.ingest.corpus.index import index_corpus
from wordstill.ingest.corpus.reports import fault_lines

UNSEEN = "NOT EXISTS (SELECT FROM pg_temp.seen WHERE seen.key = document.key)"


@contextmanager
def all_at_once(
    connection: Connection, corpus: Corpus, failures: list[InputError], yes: bool
) -> Iterator[None]:
    """Make the changes inside, and index them, in one transaction. A refusal or a kill changes nothing.

    It refuses if any input could not be read and, without `yes`, if most documents would be lost.
    """
    live = "SELECT count(*) FROM wordstill.documents WHERE corpus = %s"
    total = scalar(connection, live, [corpus.name])
    with ExitStack() as until_committed, connection.transaction():
        connection.execute("DELETE FROM wordstill.source WHERE corpus_id = %s", [corpus.id])
        yield
        if failures and total:
            refusal = "Not all of the input could be read, so nothing was changed."
            raise InputError("\n".join([*fault_lines(failures), refusal]))
        if not yes and 2 * len(lost := lost_documents(connection, corpus)) > total:
            raise InputError(
                f"The corpus {corpus.name} would lose {len(lost):,} of its {counted(total, 'document')}, or "
                f"most of their text ({some_of(lost, 3)}), so nothing was changed. Give all of the corpus's "
                "input, or add --yes."
            )
        until_committed.enter_context(locks.hold(connection, corpus.index_lock))
        connection.execute(
            "UPDATE wordstill.corpus SET rules = %s, language = %s WHERE id = %s",
            [corpus.rules, corpus.language, corpus.id],
        )
        index_corpus(connection, corpus)
        connection.execute("SET LOCAL synchronous_commit TO DEFAULT")  # The loader turned it off.


def retire(connection: Connection, corpus: Corpus, condition: str, *parameters: object) -> list[str]:
    """Retire the corpus's documents that meet `condition`, and return their ids."""
    retired = connection.execute(
        "UPDATE wordstill.document SET retired_in = %s "
        f"WHERE corpus_id = %s AND retired_in IS NULL AND {condition} RETURNING user_id",
        [corpus.revision + 1, corpus.id, *parameters],
    )
    return [user_id for (user_id,) in retired]


def retire_unseen(connection: Connection, corpus: Corpus) -> int:
    """Retire the documents whose ids the input lacks, and count them with any that --fresh has retired."""
    return connection.execute(
        "UPDATE wordstill.document SET retired_in = %(next)s "
        f"WHERE corpus_id = %(corpus)s AND coalesce(retired_in, %(next)s) = %(next)s AND {UNSEEN}",
        {"next": corpus.revision + 1, "corpus": corpus.id},
    ).rowcount


def retire_renamed(connection: Connection, corpus: Corpus) -> int:
    """Retire the documents whose file is gone and has just been read under another name, and count them."""
    unseen = connection.execute(
        f"SELECT id, path FROM wordstill.document WHERE corpus_id = %s AND retired_in IS NULL AND {UNSEEN} "
        "AND path_key IS NOT NULL AND path IS NOT NULL",
        [corpus.id],
    )
    gone = [id_ for id_, path in unseen if not os.path.lexists(path)]
    with connection.transaction():
        renamed = renamed_documents(connection, corpus, gone) if gone else []
        return len(retire(connection, corpus, "id = ANY (%b::bigint[])", renamed))
