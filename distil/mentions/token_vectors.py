"""Encode the mentions of a draft space that have no token vector yet, storing as it goes."""

import logging
import time
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection, Row, scalar
from wordstill.db.console.progress import progress
from wordstill.db.errors import ModelError
from wordstill.db.spaces import Draft
from wordstill.db.store import Store
from wordstill.db.vector_tables import LARGEST_VALUE
from wordstill.db.workers.cluster import Cluster
from wordstill.db.workers.local import in_order
from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.pieces import Encoded, Target
from wordstill.distil.encoder.setup import Setup, encode_on_node

if TYPE_CHECKING:
    from wordstill.distil.encoder.batches import Encoder

# Enough to fill batches with sentences of one length. Each batch is committed by itself.
SENTENCES_PER_READ = 4_000
SENTENCES_PER_CPU_TASK = 400
BATCHES_WAITING = 16  # Enough to keep a GPU busy while the next read is tokenised.
SENTENCES_TIMED = 150

_Results = Generator[tuple[list[Row], list[Encoded]], None, None]

_COLUMNS = {
    "encoder_id": "int4",
    "sentence_hash": "int8",
    "span_start": "int2",
    "span_end": "int2",
    "embedding": bulk.ENCODED,
}

log = logging.getLogger(__name__)


class Backlog(NamedTuple):
    missing: int  # distinct (sentence, span) pairs with no vector
    passes: int  # of a sentence through the model, to make those


@dataclass
class TokenVectors:
    """The token vectors of one model, for encodings that share a pass. It loads only if it has work."""

    store: Store
    setup: Setup

    @property
    def connection(self) -> Connection:
        return self.store.connection

    @cached_property
    def encoder_ids(self) -> dict[Encoding, int]:
        return {encoding: self._register(encoding) for encoding in self.setup.encodings}

    def _register(self, encoding: Encoding) -> int:
        key = [self.setup.files.revision, encoding.key]
        self.connection.execute(
            "INSERT INTO wordstill.encoder (model, revision, encoding) VALUES (%s, %s, %s) "
            "ON CONFLICT DO NOTHING",
            [self.setup.files.name, *key],
        )
        return int(
            scalar(
                self.connection, "SELECT id FROM wordstill.encoder WHERE revision = %s AND encoding = %s", key
            )
        )

    @contextmanager
    def warming_up(self) -> Iterator[None]:
        """Import torch and transformers meanwhile, which takes seconds, if they are sure to be needed."""
        with ThreadPoolExecutor(1) as thread:
            if not self.store.ray and not self.width(self.setup.encodings[0]):
                thread.submit(_import_libraries)
            yield

    def list_backlog(self, draft: Draft) -> Backlog:
        """Find the draft's mentions that have no vector. `encode` and `measure` work through them."""
        connection = self.connection
        connection.execute("DROP TABLE IF EXISTS pg_temp.backlog")
        sqlfile.load(__file__, "list_backlog").run(
            connection, {"space": draft.id, "encoders": list(self.encoder_ids.values())}
        )
        connection.execute("CREATE INDEX ON pg_temp.backlog (place); ANALYZE pg_temp.backlog")
        ((missing, sentences),) = connection.execute(
            "SELECT count(*), coalesce(max(place), 0) FROM pg_temp.backlog"
        )
        shares_passes = not self.setup.encodings[0].masked and self.setup.encodings[0].window is None
        return Backlog(missing, sentences if shares_passes else missing)

    def encode(self, backlog: Backlog) -> int:
        """Return how many vectors were made."""
        if not backlog.missing:
            return 0
        results = (
            self._encode_on(Cluster(self.store.ray)) if self.store.ray else self._encode_here(self._encoder)
        )
        made = 0
        with progress("Encoding", backlog.missing, "mentions") as advance, closing(results):
            for mentions, batches in results:
                for encoded in batches:
                    self._store(mentions, encoded)
                    made += len(encoded.targets)
                    advance(len(encoded.targets))
            advance(backlog.missing - made)
        return made

    def _encode_here(self, encoder: "Encoder") -> _Results:
        """The model has a thread of its own, so it runs on while this one reads, tokenises and stores."""
        reads = self._missing(SENTENCES_PER_READ)
        tasks = ((mentions, (batch,)) for mentions in reads for batch in encoder.prepare(_targets(mentions)))
        with ThreadPoolExecutor(1) as thread:
            yield from in_order(lambda batch: thread.submit(encoder.run, batch), tasks, BATCHES_WAITING)

    def _encode_on(self, cluster: Cluster) -> _Results:
        on_gpus = cluster.gpus > 0 and self.setup.device.startswith(("auto", "cuda"))
        reads = self._missing(SENTENCES_PER_READ if on_gpus else SENTENCES_PER_CPU_TASK)
        tasks = ((mentions, (self.setup, _targets(mentions))) for mentions in reads)
        yield from cluster.map_in_order(encode_on_node, tasks, on_gpus=on_gpus)

    def measure(self, backlog: Backlog) -> tuple[float, int]:
        """Encode a sample, storing nothing. Return the seconds that the backlog would take, and the width."""
        for mentions in self._missing(SENTENCES_TIMED):
            encoder, began = self._encoder, time.perf_counter()
            width = max(
                (encoded.vectors[0].shape[1] for encoded in encoder.encode(_targets(mentions))), default=0
            )
            return (time.perf_counter() - began) * backlog.missing / len(mentions), width
        return 0.0, self.width(self.setup.encodings[0])

    def width(self, encoding: Encoding) -> int:
        stored = "SELECT vector_dims(embedding) FROM wordstill.token_vector WHERE encoder_id = %s LIMIT 1"
        return scalar(self.connection, stored, [self.encoder_ids[encoding]]) or 0

    @cached_property
    def _encoder(self) -> "Encoder":
        encoder = self.setup.load(self.store.jobs)
        log.info("The encoder runs on: %s.", encoder.model.description)
        return encoder

    def _missing(self, sentences: int) -> Iterator[list[Row]]:
        """In the order of their hashes, which is random, so that the pace is even."""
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
        rows = sorted(
            (encoder, mention["hash"], mention["start"], mention["end"], bulk.encode_halfvec(vector))
            for encoder, vectors in zip(self.encoder_ids.values(), encoded.vectors, strict=True)
            for mention, vector in zip((mentions[index] for index in encoded.targets), vectors, strict=True)
            if encoder in mention["encoders"]
        )
        bulk.insert_new_rows(self.connection, "wordstill.token_vector", _COLUMNS, rows)


def _import_libraries() -> None:
    for module in (
        "wordstill.distil.encoder.batches",
        "transformers.modeling_utils",
        "transformers.models.auto.tokenization_auto",
    ):
        import_module(module)


def _targets(mentions: list[Row]) -> list[Target]:
    return [Target(row["text"], row["start"], row["end"]) for row in mentions]
