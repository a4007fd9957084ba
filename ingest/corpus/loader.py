"""Write documents and sentences to the store, one batch in each transaction."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import count, islice
from typing import Any
from uuid import UUID

import numpy as np
from psycopg.types.json import Jsonb

from wordstill.db import bulk
from wordstill.db.connection import Connection, scalar
from wordstill.db.corpora import Corpus
from wordstill.ingest import limits
from wordstill.ingest.corpus.departures import UNSEEN, retire
from wordstill.ingest.corpus.documents import Document, Redirect, key_of, stored_id
from wordstill.ingest.corpus.identities import Identified
from wordstill.ingest.corpus.parsing import ParsedBatch
from wordstill.ingest.text.blocks import last_token_id
from wordstill.ingest.text.sentences import normalise
from wordstill.ingest.text.tokens import kind_of, tokeniser

CACHED_TOKENS = 1_000_000

_HAS_KEY = "key = ANY (%b::uuid[])"
_DOCUMENT_COLUMNS = (
    "id first_sentence_id sentences corpus_id added_in key digest path_key user_id title folded_title path "
    "score skipped"
).split()
_SENTENCE_COLUMNS = (
    "id",
    "document_id",
    "hash",
    "words",
    "in_intro",
    "opens_paragraph",
    "kind",
    "text",
    "tokens",
)


class Loader:
    """Writes documents to a corpus, and counts what changed.

    It is the corpus's only writer, so it assigns the ids of rows itself.
    """

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        self.connection, self.corpus = connection, corpus
        self.tokeniser = tokeniser(corpus.language, corpus.rules)
        self.changes: Counter[str] = Counter()  # Documents that were added, replaced or emptied.
        # The last sentences may have been deleted, and their ids are not used again.
        indexed_to = scalar(connection, "SELECT indexed_to FROM wordstill.corpus WHERE id = %s", [corpus.id])
        self._last_document = self._last_id("document")
        self._last_sentence: int = max(self._last_id("sentence"), indexed_to)
        self._last_token = last_token_id(connection, corpus)
        self._token_ids: dict[str, int] = {}
        self._caches_every_token = self._last_token == 0

    def _last_id(self, table: str) -> int:
        last = f"SELECT max(id) FROM wordstill.{table} WHERE id BETWEEN %s AND %s"
        found = scalar(self.connection, last, [self.corpus.first_id, self.corpus.last_id])
        return found or self.corpus.first_id

    def load(self, batch: list[Identified], parsed: ParsedBatch) -> None:
        """Store a parsed batch in one transaction, and retire earlier versions of its documents."""
        with self.connection.transaction():
            # The index is committed synchronously after these, and a lost batch is simply read again.
            self.connection.execute("SET LOCAL synchronous_commit = off")
            replaced = retire(self.connection, self.corpus, _HAS_KEY, [item.key for item in batch])
            arrays = bulk.encode_arrays(self._ids_of(parsed.vocabulary)[parsed.tokens], parsed.bounds)
            rows, documents, sentences = zip(parsed.sentences, arrays, strict=True), [], []
            for item, size, skipped in zip(batch, parsed.sentence_counts, parsed.skipped, strict=True):
                self._last_document += 1
                documents.append(self._document_row(item, size, skipped))
                for row, tokens in islice(rows, size):
                    self._last_sentence += 1
                    sentences.append((self._last_sentence, self._last_document, *row, tokens))
            bulk.copy_rows(self.connection, "wordstill.document", _DOCUMENT_COLUMNS, documents)
            bulk.copy_rows(self.connection, "wordstill.sentence", _SENTENCE_COLUMNS, sentences)
        self.changes.update(added=len(batch), replaced=len(replaced))

    def _document_row(self, item: Identified, sentences: int, skipped: Counter[str]) -> list[Any]:
        document, place = item.document, (self._last_document, self._last_sentence + 1, sentences)
        title = normalise(document.title[: limits.TITLE_CHARACTERS])
        return [
            *(*place, self.corpus.id, self.corpus.revision + 1, item.key, item.digest, document.path_key),
            *(stored_id(document.user_id), title, self._folded(title)),
            *(document.path, document.score, Jsonb(skipped) if skipped else None),
        ]

    def _folded(self, title: str) -> str:
        """Return a title as titles are compared: folded, with spaces for underscores, and cut short."""
        return self.tokeniser.fold(title.replace("_", " "))[: limits.TITLE_CHARACTERS]

    def retire_emptied(self, documents: list[Document]) -> None:
        """Retire the stored versions of documents that now have no text, with any later parts."""
        with self.connection.transaction():
            self.changes["emptied"] += len(self._retire_unseen(document.user_id for document in documents))
            self.retire_lost_parts(documents)

    def retire_lost_parts(self, documents: Iterable[Document]) -> None:
        """Retire the trailing parts of long files that now have fewer parts than before."""
        ends = (part for part in documents if part.ends_file)
        ids = [part.user_id if part.is_continuation else f"{part.user_id}#1" for part in ends]
        with self.connection.transaction():
            while ids:
                ids = self._retire_unseen(map(_next_part, ids))

    def _retire_unseen(self, ids: Iterable[str]) -> list[str]:
        return retire(self.connection, self.corpus, f"{_HAS_KEY} AND {UNSEEN}", list(map(key_of, ids)))

    def _ids_of(self, vocabulary: list[str]) -> bulk.Integers:
        """Return the corpus's id for each token, inserting the tokens that are new.

        The cache of ids has a limit, because a vocabulary can be of any size.
        """
        known, fold = self._token_ids, self.tokeniser.fold
        if not self._caches_every_token:
            known.update(self._look_up([token for token in vocabulary if token not in known]))
        new = dict(zip((token for token in vocabulary if token not in known), count(self._last_token + 1)))
        rows = ((self.corpus.id, id_, kind_of(token), token, fold(token)) for token, id_ in new.items())
        bulk.copy_rows(self.connection, "wordstill.token", None, rows)
        known |= new
        self._last_token += len(new)
        ids = np.array([known[token] for token in vocabulary], dtype=np.int32)
        if len(known) > CACHED_TOKENS:
            # Frequent tokens turn up early, so the first entries are the ones worth keeping.
            self._token_ids = dict(islice(known.items(), CACHED_TOKENS * 3 // 4))
            self._caches_every_token = False
        return ids

    def _look_up(self, tokens: list[str]) -> Iterable[tuple[str, int]]:
        """Return those of the tokens that the corpus has, with their ids."""
        return self.connection.execute(
            "SELECT text, id FROM unnest(string_to_array(%s, ' '), string_to_array(%s, ' ')) "
            # The + 0 keeps the planner, which has no statistics on a new corpus, off the primary key.
            "AS wanted (text, folded), LATERAL (SELECT id FROM wordstill.token WHERE corpus_id + 0 = %s "
            "AND folded = wanted.folded AND text = wanted.text OFFSET 0) AS found",
            # Tokens hold no white space, and one string travels much faster than an array.
            [" ".join(tokens), " ".join(map(self.tokeniser.fold, tokens)), self.corpus.id],
        ).fetchall()

    def load_redirects(self, redirects: list[Redirect]) -> None:
        """Store redirects, updating any whose target has changed."""
        targets = {title[: limits.TITLE_CHARACTERS]: target for title, target in redirects}
        folded = [self._folded(title) for title in targets]
        self.connection.execute(
            "INSERT INTO wordstill.redirect AS old (corpus_id, folded_title, title, target) "
            "SELECT %s, * FROM unnest(%b::text[], %b::text[], %b::text[]) "
            "ON CONFLICT (corpus_id, folded_title, title) "
            "DO UPDATE SET target = excluded.target WHERE old.target <> excluded.target",
            [self.corpus.id, folded, list(targets), list(targets.values())],
        )

    def record_source(self, fingerprint: UUID, skipped: Counter[str]) -> None:
        """Store the counts of what was skipped in a source, replacing those of an earlier reading."""
        self.connection.execute(
            "INSERT INTO wordstill.source AS old VALUES (%s, %s, %s) ON CONFLICT (corpus_id, fingerprint) "
            "DO UPDATE SET skipped = excluded.skipped WHERE old.skipped <> excluded.skipped",
            [self.corpus.id, fingerprint, Jsonb(skipped)],
        )


def _next_part(user_id: str) -> str:
    return re.sub(r"(?<=#)[0-9]+$", lambda number: str(int(number[0]) + 1), user_id)
