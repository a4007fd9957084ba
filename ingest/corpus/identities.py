"""Decide which stored document, if any, each document of the input is."""

from typing import NamedTuple
from uuid import UUID

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.corpus.documents import Document, key_of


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
        wanted = {"keys": [item.key for item in plain + apart], "corpus": self.corpus.id}
        found = sqlfile.load(__file__, "find_documents").run(self.connection, wanted, binary=True)
        seen = {row["key"]: row["seen"] for row in found if row["seen"]}
        stored = {row["key"]: row["stored"] for row in found}
        # An earlier release stored only a path's hash. If most files there differ, it was another folder.
        hashed = {row["key"]: row["path_key"] for row in found if not self._is_whole_input}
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
        bulk.copy_rows(self.connection, "pg_temp.seen", ["key", "digest"], rows)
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
