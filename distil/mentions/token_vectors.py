"""Encode those mentions of a draft that have no token vector yet, and store each batch as it comes."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection, Row, scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, progress
from wordstill.db.drafts import Draft
from wordstill.db.errors import ModelError
from wordstill.db.store import Store
from wordstill.db.vector_tables import LARGEST_VALUE
from wordstill.db.vectors import encode_halfvecs
from wordstill.db.workers.cluster import Cluster
from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.encoder.pieces import Encoded, Target
from wordstill.distil.encoder.precisions import FASTEST, bits_of
from wordstill.distil.encoder.setup import Setup, run_on_node

# Enough to fill batches with sentences of one length. Each batch is committed by itself.
SENTENCES_PER_READ = 4_000
SENTENCES_PER_CPU_TASK = 400
SENTENCES_TIMED = 150

_Read = Callable[[int], Iterable[list[Row]]]  # Yields rows of text, start and end, in lists of about a size.
_Keep = Callable[[list[Row], Encoded], None]

_COLUMNS = ("encoder_id", "sentence_hash", "span_start", "span_end", "embedding", "precision_bits")


class Backlog(NamedTuple):
    """How much there is to encode."""

    missing: int  # distinct (sentence, span) pairs with no vector
    passes: int  # of a sentence through the model, to make those


@dataclass
class TokenVectors:
    """Makes one model's token vectors, for encodings that share a forward pass.

    The model is loaded only if there is something to encode.
    """

    store: Store
    setup: Setup
    least_bits: int  # A stored vector of a lower precision is made again.

    @property
    def connection(self) -> Connection:
        """The store's main connection."""
        return self.store.connection

    @property
    def encoder_id(self) -> int:
        """The id under which the vectors of the first encoding are stored. Others serve later steps."""
        return self._encoder_ids[0]

    @cached_property
    def _encoder_ids(self) -> list[int]:
        return [self._register(encoding) for encoding in self.setup.encodings]

    def _register(self, encoding: Encoding) -> int:
        files = self.setup.files
        modules = files.sentence_modules.label if encoding.whole_sentence else ""
        key = [files.revision, ", ".join(filter(None, [encoding.key, modules]))]
        new = "INSERT INTO wordstill.encoder (model, revision, encoding) VALUES (%s, %s, %s)"
        self.connection.execute(f"{new} ON CONFLICT DO NOTHING", [files.name, *key])
        stored = "SELECT id FROM wordstill.encoder WHERE revision = %s AND encoding = %s"
        return int(scalar(self.connection, stored, key))

    def list_backlog(self, draft: Draft) -> Backlog:
        """Find the draft's mentions that have no vector. `encode` and `measure` work through them."""
        connection = self.connection
        connection.execute("DROP TABLE IF EXISTS pg_temp.backlog; ANALYZE wordstill.selection")
        values = {"space": draft.id, "encoders": self._encoder_ids, "bits": self.least_bits}
        sqlfile.load(__file__, "list_backlog").run(connection, values)
        connection.execute("CREATE INDEX ON pg_temp.backlog (place); ANALYZE pg_temp.backlog")
        ((missing, sentences),) = connection.execute(
            "SELECT count(*), coalesce(max(place), 0) FROM pg_temp.backlog"
        )
        encoding = self.setup.encodings[0]
        return Backlog(missing, missing if encoding.masked or encoding.window is not None else sentences)

    def encode(self, backlog: Backlog) -> int:
        """Encode and store the backlog, and return how many mentions got a vector."""
        log.debug("%s to encode.", f"{backlog.missing:,}")
        if not backlog.missing:
            return 0
        self.connection.execute(
            "CREATE TEMP TABLE IF NOT EXISTS encoded (LIKE wordstill.token_vector INCLUDING STORAGE) "
            "ON COMMIT DELETE ROWS"
        )
        made = self.encode_rows(self._missing, self._store, backlog.missing, "mentions")
        if unknown := backlog.missing - made:
            log.warning(
                "The model knows no piece of the word in %s. They are left out.", counted(unknown, "mention")
            )
        return made

    def encode_rows(self, read: _Read, keep: _Keep, total: int, unit: str) -> int:
        """Hand `keep` each batch of rows with their vectors, and return how many of the `total` got one."""
        made = 0
        with progress("Encoding", total, unit) as advance, closing(self._batches(read)) as batches:
            for rows, encoded in batches:
                keep([rows[index] for index in encoded.targets], encoded)
                made += len(encoded.targets)
                advance(len(encoded.targets))
        return made

    def _batches(self, read: _Read) -> Generator[tuple[list[Row], Encoded], None, None]:
        """Encode here or on Ray. Yield each batch with the list of rows that it was taken from."""
        if not self.store.ray:
            yield from self._encoder.encode_each((rows, _targets(rows)) for rows in read(SENTENCES_PER_READ))
            return
        cluster = Cluster(self.store.ray)
        setup = replace(self.setup, device=cluster.claim_gpus(self.setup.device))
        reads = read(SENTENCES_PER_READ if cluster.gpu_workers else SENTENCES_PER_CPU_TASK)
        tasks = ((rows, (setup, _targets(rows))) for rows in reads)
        for rows, batches in cluster.map_in_order(run_on_node, tasks):
            yield from ((rows, encoded) for encoded in batches)

    def measure(self, backlog: Backlog) -> tuple[float, int]:
        """Encode a sample, storing nothing. Return the seconds that the backlog would take, and the width."""
        for mentions in self._missing(SENTENCES_TIMED):
            encoder, began = self._encoder, time.perf_counter()
            width = max(
                (encoded.vectors[0].shape[1] for encoded in encoder.encode(_targets(mentions))), default=0
            )
            return (time.perf_counter() - began) * backlog.missing / len(mentions), width
        return 0.0, self.width()

    def width(self) -> int:
        """Return the dimensions of the stored vectors, or 0 if there is none yet."""
        stored = "SELECT vector_dims(embedding) FROM wordstill.token_vector WHERE encoder_id = %s LIMIT 1"
        return scalar(self.connection, stored, [self.encoder_id]) or 0

    @cached_property
    def _encoder(self) -> Any:
        encoder = self.setup.load(self.store.jobs)
        log.debug("The encoder runs on: %s.", encoder.model.description)
        return encoder

    def _missing(self, sentences: int) -> Iterator[list[Row]]:
        """Yield the backlog in batches, in the random order of hashes, so that the pace is even."""
        read, done = sqlfile.load(__file__, "read_backlog"), 0
        while mentions := read.run(self.connection, {"done": done, "sentences": sentences}):
            yield mentions
            done += sentences

    def _store(self, mentions: list[Row], encoded: Encoded) -> None:
        if not all((np.abs(vectors) <= LARGEST_VALUE).all() for vectors in encoded.vectors):
            raise ModelError(
                f"{self.setup.files.name} gave values that are not finite or exceed {LARGEST_VALUE:,}. "
                "Try --precision fp32, or another layer."
            )
        bits = bits_of(encoded.precision)
        rows = (
            (encoder, mention["hash"], mention["start"], mention["end"], vector, bits)
            for encoder, vectors in zip(self._encoder_ids, encoded.vectors, strict=True)
            for mention, vector in zip(mentions, encode_halfvecs(vectors), strict=True)
            if encoder in mention["encoders"]
        )
        with self.connection.transaction():
            self.connection.execute("SET LOCAL synchronous_commit = off")  # A lost batch is made again.
            bulk.copy_rows(self.connection, "pg_temp.encoded", _COLUMNS, rows)
            sqlfile.load(__file__, "store_token_vectors").run(self.connection, {})


def fastest_encoder(
    store: Store, files: ModelFiles, encoding: Encoding, device: str, precision: str
) -> TokenVectors:
    """Return the token vectors of one encoding, for work in which `auto` may mean int8."""
    setup = Setup(files, (encoding,), device, FASTEST if precision == "auto" else precision)
    return TokenVectors(store, setup, bits_of(setup.precision))


def _targets(mentions: list[Row]) -> list[Target]:
    return [Target(row["text"], row["start"], row["end"]) for row in mentions]
