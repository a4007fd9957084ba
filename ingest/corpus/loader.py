"""Write documents and sentences to the store, one batch in each transaction."""

import re
from collections import Counter
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from psycopg.types.json import Jsonb

from wordstill.db import bulk
from wordstill.db.connection import Connection, column, scalar
from wordstill.db.corpora import Corpus
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Document, Redirect, digest, folded_title
from wordstill.ingest.corpus.parsing import ParsedBatch
from wordstill.ingest.words.blocks import last_token_id
from wordstill.ingest.words.sentences import normalise
from wordstill.ingest.words.tokens import Tokeniser, kind_of, tokeniser

CACHED_TOKENS = 1_000_000

_DOCUMENT_COLUMNS = {
    **dict.fromkeys(["id", "first_sentence_id"], "int8"),
    **dict.fromkeys(["corpus_id", "sentences", "added_in"], "int4"),
    **dict.fromkeys(["key", "digest"], "uuid"),
    **dict.fromkeys(["user_id", "title", "folded_title"], "text"),
    "score": "float4",
    "path_key": "uuid",
    "skipped": "jsonb",
}
_SENTENCE_COLUMNS = {
    **dict.fromkeys(["id", "document_id", "hash"], "int8"),
    "words": "int2",
    **dict.fromkeys(["in_intro", "opens_paragraph"], "bool"),
    "kind": "text",
    "text": "text",
    "tokens": bulk.ENCODED,
}
_TOKEN_COLUMNS = {"corpus_id": "int4", "id": "int4", "kind": "text", "text": "text", "folded": "text"}


class Identified(NamedTuple):
    """Holds a document with the hash of its id (`key`) and the hash of its content (`digest`)."""

    document: Document
    key: UUID
    digest: UUID

    def set_apart(self) -> "Identified":
        """Return a copy whose id ends in part of the content's hash, to tell it from others with that id."""
        user_id = f"{self.document.user_id}#{self.digest.hex[:12]}"
        return Identified(self.document._replace(user_id=user_id), UUID(bytes=digest(user_id)), self.digest)


def _identify(document: Document) -> Identified:
    # Text that is read with --keep-all gives other sentences, so it counts as changed.
    read = [document.file_digest.hex()] if document.file_digest else [document.title, document.text]
    content = digest(*read, repr(document.score) + "all" * document.keep_all)
    return Identified(document, UUID(bytes=digest(document.user_id)), UUID(bytes=content))


class Loader:
    """Writes documents to a corpus, and counts what changed.

    It is the corpus's only writer, so it assigns the ids of rows itself.
    """

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        self.connection, self.corpus = connection, corpus
        self.tokeniser = tokeniser(corpus.language, corpus.rules)
        self.added = self.replaced = self.unchanged = self.emptied = self.renamed = 0
        # The last sentences may have been deleted, and their ids are not used again.
        indexed_to = scalar(connection, "SELECT indexed_to FROM wordstill.corpus WHERE id = %s", [corpus.id])
        self._last_document = self._last_id("document")
        self._last_sentence: int = max(self._last_id("sentence"), indexed_to)
        self._last_token = last_token_id(connection, corpus)
        self._token_ids: dict[str, int] = {}
        self._caches_every_token = self._last_token == 0
        connection.execute(
            "DROP TABLE IF EXISTS pg_temp.seen;"
            "CREATE TEMP TABLE seen (key uuid, digest uuid, suffixed_key uuid, PRIMARY KEY (key, digest))"
        )

    def _last_id(self, table: str) -> int:
        last = f"SELECT max(id) FROM wordstill.{table} WHERE id BETWEEN %s AND %s"
        found = scalar(self.connection, last, [self.corpus.first_id, self.corpus.last_id])
        return found or self.corpus.first_id

    def keep_new(self, documents: list[Document]) -> list[Identified]:
        """Return the documents that the corpus does not already have with the same id and content."""
        batch = self.see(documents)
        # An earlier command may have had to set the document apart, under a suffixed id.
        stored = self.connection.execute(
            "SELECT ARRAY(SELECT digest FROM wordstill.document "
            "             WHERE corpus_id = %s AND key IN (plain, suffixed) AND retired_in IS NULL) "
            "FROM unnest(%b::uuid[], %b::uuid[]) AS wanted (plain, suffixed)",
            [self.corpus.id, [item.key for item in batch], [item.set_apart().key for item in batch]],
        )
        new = [item for item, (known,) in zip(batch, stored, strict=True) if item.digest not in known]
        self.unchanged += len(documents) - len(new)
        if files := [item for item in batch if item.document.path_key]:
            self.connection.execute(
                "UPDATE wordstill.document SET path_key = moved.path_key "
                "FROM unnest(%b::uuid[], %b::uuid[]) AS moved (key, path_key) WHERE corpus_id = %s "
                "AND document.key = moved.key AND retired_in IS NULL AND document.path_key <> moved.path_key",
                [[item.key for item in files], [item.document.path_key for item in files], self.corpus.id],
            )
        return new

    def see(self, documents: list[Document]) -> list[Identified]:
        """List documents in `pg_temp.seen`, and return them without exact duplicates.

        An id that this command has already seen gets a suffix. Otherwise, documents that share an id within
        one command would replace each other.
        """
        unique = {(item.key, item.digest): item for item in map(_identify, documents)}
        suffixed_keys = [item.set_apart().key for item in unique.values()]
        fresh = self.connection.execute(
            "INSERT INTO pg_temp.seen SELECT * FROM unnest(%b::uuid[], %b::uuid[], %b::uuid[]) "
            "ON CONFLICT DO NOTHING "
            # The subquery sees the table as it was before this statement.
            "RETURNING key, digest, (SELECT true FROM pg_temp.seen AS old WHERE old.key = seen.key LIMIT 1)",
            [[key for key, _ in unique], [content for _, content in unique], suffixed_keys],
        ).fetchall()
        taken = {key for key, _, seen_before in fresh if seen_before}
        kept = []
        for key, content, _ in fresh:
            item = unique[key, content]
            if key in taken:
                item = item.set_apart()
                self.renamed += 1
            taken.add(key)
            kept.append(item)
        return kept

    def load(self, batch: list[Identified], parsed: ParsedBatch) -> None:
        """Store a parsed batch in one transaction, and retire earlier versions of its documents."""
        revision = self.corpus.revision + 1
        document_ids = np.arange(len(batch)) + self._last_document + 1
        first_sentences = np.cumsum([self._last_sentence + 1, *parsed.sentence_counts]).tolist()
        documents = (
            (
                id_,
                first,
                self.corpus.id,
                sentences,
                revision,
                item.key,
                item.digest,
                *_labels(item.document, self.tokeniser),
                item.document.path_key,
                counts,
            )
            for id_, first, sentences, item, counts in zip(
                document_ids.tolist(),
                first_sentences,
                parsed.sentence_counts,
                batch,
                (Jsonb(skipped) if skipped else None for skipped in parsed.skipped),
                strict=False,
            )
        )
        with self.connection.transaction():
            # The index is committed synchronously after these, and a lost batch is simply read again.
            self.connection.execute("SET LOCAL synchronous_commit = off")
            retired = self.connection.execute(
                "UPDATE wordstill.document SET retired_in = %s "
                "WHERE corpus_id = %s AND key = ANY (%b::uuid[]) AND retired_in IS NULL",
                [revision, self.corpus.id, [item.key for item in batch]],
            )
            if retired.rowcount:
                self._retire_lost_parts([item.document for item in batch])
            bulk.copy_rows(self.connection, "wordstill.document", _DOCUMENT_COLUMNS, documents)
            arrays = bulk.encode_arrays(self._ids_of(parsed.vocabulary)[parsed.tokens], parsed.bounds)
            sentence_document_ids = np.repeat(document_ids, parsed.sentence_counts).tolist()
            sentences = (
                (id_, document_id, *row, tokens)
                for id_, (document_id, row, tokens) in enumerate(
                    zip(sentence_document_ids, parsed.sentences, arrays, strict=True), self._last_sentence + 1
                )
            )
            bulk.copy_rows(self.connection, "wordstill.sentence", _SENTENCE_COLUMNS, sentences)
        self._last_document += len(batch)
        self._last_sentence += len(parsed.sentences)
        self.added += len(batch)
        self.replaced += retired.rowcount

    def retire_emptied(self, documents: list[Document]) -> None:
        """Retire the stored versions of documents that now have no text."""
        with self.connection.transaction():
            self.emptied += len(self._retire([document.user_id for document in documents]))
            self._retire_lost_parts(documents)

    def _retire_lost_parts(self, documents: list[Document]) -> None:
        """Retire the trailing parts of long files that now have fewer parts than before."""
        ids = [
            _next_part(part.user_id) if part.is_continuation else f"{part.user_id}#2"
            for part in documents
            if part.ends_file
        ]
        while ids:
            ids = list(map(_next_part, self._retire(ids)))

    def _retire(self, ids: list[str]) -> list[str]:
        """Retire the documents with these ids, and return the ids of those that were retired.

        A document that this command has also seen with text is kept.
        """
        by_key = {UUID(bytes=digest(id_)): id_ for id_ in ids}
        retired = self.connection.execute(
            "UPDATE wordstill.document SET retired_in = %s "
            "WHERE corpus_id = %s AND key = ANY (%b::uuid[]) AND retired_in IS NULL "
            "AND NOT EXISTS (SELECT FROM pg_temp.seen WHERE seen.key = document.key) RETURNING key",
            [self.corpus.revision + 1, self.corpus.id, list(by_key)],
        )
        return [by_key[key] for (key,) in retired]

    def _ids_of(self, vocabulary: list[str]) -> bulk.Integers:
        """Return the corpus's id for each token, inserting the tokens that are new.

        The cache of ids has a limit, because a vocabulary can be of any size.
        """
        known = self._token_ids
        if missing := [token for token in vocabulary if token not in known]:
            folded = [self.tokeniser.fold(token) for token in missing]
            stored = [None] * len(missing) if self._caches_every_token else self._look_up(missing, folded)
            new = []
            for token, folded_token, token_id in zip(missing, folded, stored, strict=True):
                if token_id is None:
                    token_id = self._last_token = self._last_token + 1
                    new.append((self.corpus.id, token_id, kind_of(token), token, folded_token))
                known[token] = token_id
            bulk.copy_rows(self.connection, "wordstill.token", _TOKEN_COLUMNS, new)
        ids = np.array([known[token] for token in vocabulary], dtype=np.int32)
        if len(known) > CACHED_TOKENS:
            # Frequent tokens turn up early, so the first entries are the ones worth keeping.
            self._token_ids = dict(islice(known.items(), CACHED_TOKENS * 3 // 4))
            self._caches_every_token = False
        return ids

    def _look_up(self, tokens: list[str], folded: list[str]) -> list[Any]:
        """Return each token's stored id, or None if the corpus lacks it."""
        return column(
            self.connection,
            # The + 0 keeps the planner, which has no statistics on a new corpus, off the primary key.
            "SELECT (SELECT id FROM wordstill.token WHERE corpus_id + 0 = %s "
            "        AND folded = wanted.folded AND text = wanted.text) "
            "FROM unnest(string_to_array(%s, ' '), string_to_array(%s, ' ')) AS wanted (text, folded)",
            # Tokens hold no white space, and one string travels much faster than an array.
            [self.corpus.id, " ".join(tokens), " ".join(folded)],
        )

    def load_redirects(self, redirects: list[Redirect]) -> None:
        """Store redirects, updating any whose target has changed."""
        targets = {title[: limits.TITLE_CHARACTERS]: target for title, target in redirects}
        self.connection.execute(
            "INSERT INTO wordstill.redirect AS old (corpus_id, folded_title, title, target) "
            "SELECT %s, * FROM unnest(%b::text[], %b::text[], %b::text[]) "
            "ON CONFLICT (corpus_id, folded_title, title) "
            "DO UPDATE SET target = excluded.target WHERE old.target <> excluded.target",
            [
                self.corpus.id,
                [folded_title(title, self.tokeniser) for title in targets],
                list(targets),
                list(targets.values()),
            ],
        )

    def record_source(self, fingerprint: bytes, skipped: Counter[str]) -> None:
        """Store the counts of what was skipped in a source, replacing those of an earlier reading."""
        self.connection.execute(
            "INSERT INTO wordstill.source AS old VALUES (%s, %s, %s) ON CONFLICT (corpus_id, fingerprint) "
            "DO UPDATE SET skipped = excluded.skipped WHERE old.skipped <> excluded.skipped",
            [self.corpus.id, UUID(bytes=fingerprint), Jsonb(skipped)],
        )


def _next_part(user_id: str) -> str:
    return re.sub(r"(?<=#)[0-9]+$", lambda number: str(int(number[0]) + 1), user_id)


def _labels(document: Document, tokeniser: Tokeniser) -> tuple[str, str, str, float | None]:
    """Return the user's id, the title, the folded title and the score, as they are stored."""
    title = normalise(document.title[: limits.TITLE_CHARACTERS])
    user_id = normalise(document.user_id[: limits.SENTENCE_CHARACTERS])
    return user_id, title, folded_title(title, tokeniser), document.score
