"""Decide which stored document, if any, each document of the input is."""

from typing import NamedTuple
from uuid import UUID

from wordstill.db import bulk
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.corpus.documents import Document, key_of

# OFFSET 0 keeps the planner, which has no statistics on a new corpus, on the indexes.
_LOOK_UP = """
    SELECT wanted.key, seen, digest, CASE WHEN path IS NULL THEN path_key END
    FROM unnest(%b::uuid[]) AS wanted (key)
    LEFT JOIN LATERAL (SELECT digest FROM pg_temp.seen WHERE key = wanted.key OFFSET 0) AS now (seen) ON true
    LEFT JOIN LATERAL (SELECT digest, path_key, path FROM wordstill.document WHERE corpus_id = %s
                       AND key = wanted.key AND retired_in IS NULL OFFSET 0) AS old ON true
    WHERE coalesce(seen, digest) IS NOT NULL
"""


class Identified(NamedTuple):
    """Holds a document with the hash of its id (`key`) and the hash of its content (`digest`)."""

    document: Document
    key: UUID
    digest: UUID

    def set_apart(self) -> "Identified":
        """Return a copy whose id ends in part of the content's hash, to tell it from others with that id."""
        user_id = f"{self.document.user_id}#{self.digest.hex[:12]}"
        return Identified(self.document._replace(user_id=user_id), key_of(user_id), self.digest)


class Identities:
    """Matches documents to the corpus's by id and content, and lists their keys in `pg_temp.seen`."""

    def __init__(self, connection: Connection, corpus: Corpus, *, is_whole_input: bool) -> None:
        self.connection, self.corpus, self._is_whole_input = connection, corpus, is_whole_input
        self.unchanged = self.suffixed = 0
        connection.execute(
            "DROP TABLE IF EXISTS pg_temp.seen; CREATE TEMP TABLE seen (key uuid PRIMARY KEY, digest uuid)"
        )

    def see(self, documents: list[Document]) -> tuple[list[Identified], list[Identified]]:
        """Return the documents that the corpus has, and those that it lacks, without exact duplicates.

        One whose id this command has given to other content gets a suffix, so that neither is lost.
        """
        plain = [Identified(document, key_of(document.user_id), document.digest) for document in documents]
        apart = [item.set_apart() for item in plain]
        keys = [item.key for item in plain + apart]
        found = self.connection.execute(_LOOK_UP, [keys, self.corpus.id]).fetchall()
        seen = {key: digest for key, digest, _, _ in found if digest}
        stored = {key: digest for key, _, digest, _ in found}
        # An earlier release stored only a path's hash. If most files there differ, it was another folder.
        hashed = {key: path_key for key, _, _, path_key in found if not self._is_whole_input}
        moved = [item for item in plain if hashed.get(item.key) not in (None, item.document.path_key)]
        if 2 * len(changed := [item.key for item in moved if item.digest != stored[item.key]]) > len(moved):
            seen |= {key: stored[key] for key in changed}
        batch = []
        for item, suffixed in zip(plain, apart, strict=True):
            is_taken = seen.get(item.key, item.digest) != item.digest
            chosen = suffixed if is_taken or stored.get(suffixed.key) == item.digest else item
            if chosen.key not in seen:
                seen[chosen.key] = chosen.digest
                batch.append(chosen)
                self.suffixed += is_taken
        rows = ((item.key, item.digest) for item in batch)
        bulk.copy_rows(self.connection, "pg_temp.seen", {"key": "uuid", "digest": "uuid"}, rows)
        known = [item for item in batch if stored.get(item.key) == item.digest]
        new = [item for item in batch if stored.get(item.key) != item.digest]
        self.unchanged += len(documents) - len(new)
        return known, new

    def record_files(self, known: list[Identified]) -> None:
        """Store where the files of unchanged documents now lie."""
        if places := [(key, one.path_key, one.path) for one, key, _ in known if one.path]:
            self.connection.execute(
                "UPDATE wordstill.document SET (path_key, path) = (now.path_key, now.path) "
                "FROM unnest(%b::uuid[], %b::uuid[], %b::bytea[]) AS now (key, path_key, path) "
                "WHERE corpus_id = %s AND document.key = now.key AND retired_in IS NULL "
                "AND (document.path_key, document.path) IS DISTINCT FROM (now.path_key, now.path)",
                [*map(list, zip(*places, strict=True)), self.corpus.id],
            )
