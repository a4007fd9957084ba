"""Find all words' neighbours by joining cells of similar words: an inverted file index, searched in bulk.

A word is compared with the words of its nearest cells, which are its probes. A pair costs a twentieth of a
step through an HNSW index, since most are dismissed by the Hamming distance of their SimHash codes (Charikar
2002). This module lays out the table, and `sql/entries_by_cells.sql` searches it.
"""

import math
import struct
from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from psycopg import sql
from scipy import sparse

from wordstill.db import bulk, sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.db.search import least_recall, reaches
from wordstill.db.vector_tables import FEWEST_WORDS_FOR_INDEX, WIDEST_INDEXED, VectorTable
from wordstill.db.vectors import ROWS_PER_READ, Matrix, Vectors, encode_halfvecs, stream_vectors, unit

MOST_WORDS = 400_000  # Cells take quadratic time, so beyond this the HNSW index wins.
MOST_VALUES = 2**28  # The client holds the vectors while it clusters them.
WORDS_PER_CELL = 100
TRAINING_WORDS_PER_CELL, KMEANS_ROUNDS = 32, 5
CODE_BITS = 2048
WORDS_TUNED_ON = 1000
STRIDE = 4  # One word in so many is a marker, by which a search guesses how far to look.
SPARE_SHARE = 0.2

_COLUMNS = {"cell": "int4", "is_marker": "bool", "is_changed": "bool", "word": "text"} | dict.fromkeys(
    ["code", "embedding", "probes"], bulk.ENCODED
)


@dataclass(frozen=True)
class Cells:
    """A space's words, laid out in a table so as to find the `k` nearest neighbours of each."""

    table: sql.Identifier
    k: int
    words: list[str]  # In the order of their cells.
    changed: list[str]  # Since an earlier thesaurus, with those that are new or gone.

    def add_entries(self, build: int, earlier: int | None, connection: Connection, words: list[str]) -> None:
        """Store the entries of those of `words` for which `k` neighbours are found.

        With an `earlier` thesaurus, mend its entries, which takes a search among the changed words only.
        """
        kept = _with_spares(self.k)
        values = {"cells": self.table, "build": build, "words": words, "k": self.k, "kept": kept}
        values |= {"earlier": earlier, "changed": self.changed if earlier else [], "bits": CODE_BITS}
        # Three standard deviations beyond the marker that is expected at the end of an entry.
        marker = math.ceil(kept / STRIDE + 3 * math.sqrt(kept / STRIDE))
        values |= {"marker": marker, "near": _near_cells(self.k)}
        sqlfile.load(__file__, "entries_by_cells").run(connection, values)


def suits_cells(words: int, dimensions: int, k: int) -> bool:
    """Tell whether cells are the fastest way to a thesaurus of this size."""
    fewest = max(FEWEST_WORDS_FOR_INDEX, 10 * k)
    return fewest <= words <= min(MOST_WORDS, MOST_VALUES // dimensions) and dimensions <= WIDEST_INDEXED


@contextmanager
def cells_of(
    connection: Connection, vectors: VectorTable, dimensions: int, k: int, changed: Collection[str]
) -> Iterator[Cells]:
    """Lay out the words whose vectors are not zero, in a table that lasts until the end of the block."""
    table = sql.Identifier("wordstill", vectors.cells_name)
    create = """
        DROP TABLE IF EXISTS {0};
        CREATE UNLOGGED TABLE {0} (
            cell integer, is_marker boolean, is_changed boolean,
            code varbit, embedding halfvec, word text COLLATE "C", probes integer[]
        ) WITH (toast_tuple_target = 8160, autovacuum_enabled = false)
    """
    index = """
        CREATE INDEX ON {0} (word); CREATE INDEX ON {0} (cell, is_changed);
        CREATE INDEX ON {0} (cell) WHERE is_marker; ANALYZE {0} (cell, is_marker, is_changed, word)
    """
    connection.execute(sql.SQL(create).format(table))
    try:
        words = _fill(connection, vectors, _read(connection, vectors, dimensions), k, set(changed))
        connection.execute(sql.SQL(index).format(table))
        yield Cells(table, k, words, list(changed))
    finally:
        if connection.is_usable:
            vectors.drop_cells(connection)


def _with_spares(k: int) -> int:
    return k + max(math.ceil(SPARE_SHARE * k), 5)


def _near_cells(k: int) -> int:
    """Return how many of a word's cells hold enough markers for a close guess."""
    return 2 + 12 * _with_spares(k) // WORDS_PER_CELL


def _read(connection: Connection, vectors: VectorTable, dimensions: int) -> Vectors:
    """Return the vectors that are not zero."""
    query = sql.SQL("SELECT word, halfvec_send(embedding) FROM {} WHERE l2_norm(embedding) > 0")
    words: list[str] = []
    values = np.empty((vectors.count(connection), dimensions), dtype=np.float32)
    for (found,), batch in stream_vectors(connection, query.format(vectors.identifier)):
        values[len(words) : len(words) + len(found)] = batch
        words += found
    return Vectors(words, values[: len(words)])


def _fill(
    connection: Connection, table: VectorTable, vectors: Vectors, k: int, changed: set[str]
) -> list[str]:
    """Cluster the words, and write them cell by cell. Return them in that order."""
    words, values = vectors
    if len(words) <= k:
        return []
    rng = np.random.default_rng(0)
    centroids = _centroids(values, rng)
    cells = np.concatenate(
        [(values[rows] @ centroids.T).argmax(1) for rows in _blocks(np.arange(len(words)))]
    )
    probe_count = min(max(_probes_needed(values, centroids, cells, k, rng), _near_cells(k)), len(centroids))
    planes = _hyperplanes(values.shape[1], rng)
    order = np.lexsort([rng.random(len(words)), cells])

    def rows() -> Iterator[tuple[object, ...]]:
        for block in _blocks(order):
            probes = np.argsort(values[block] @ -centroids.T)[:, :probe_count].astype(np.int32)
            yield from zip(
                cells[block].tolist(),
                (np.arange(len(block)) % STRIDE == 0).tolist(),
                (words[row] in changed for row in block),
                (words[row] for row in block),
                (
                    struct.pack(">i", CODE_BITS) + code.tobytes()
                    for code in np.packbits(values[block] @ planes > 0, axis=1)
                ),
                encode_halfvecs(values[block]),
                bulk.encode_arrays(probes.ravel(), np.arange(len(block) + 1) * probe_count),
                strict=True,
            )

    bulk.copy_rows(connection, f"wordstill.{table.cells_name}", _COLUMNS, rows())
    return [words[row] for row in order]


def _blocks(rows: Integers, size: int = ROWS_PER_READ) -> list[Integers]:
    return np.array_split(rows, math.ceil(len(rows) / size))


def _centroids(values: Matrix, rng: np.random.Generator) -> Matrix:
    """Return the centres of the cells, by spherical k-means on a sample."""
    count = math.ceil(len(values) / WORDS_PER_CELL)
    sample = unit(values[rng.permutation(len(values))[: count * TRAINING_WORDS_PER_CELL]])
    centroids, rows = sample[:count], np.arange(len(sample))
    for _ in range(KMEANS_ROUNDS):
        nearest = np.concatenate([(sample[block] @ centroids.T).argmax(1) for block in _blocks(rows)])
        members = sparse.csr_array((np.ones(len(rows), np.float32), (nearest, rows)), (count, len(rows)))
        centroids = unit(members @ sample)
    return centroids


def _probes_needed(
    values: Matrix, centroids: Matrix, cells: Integers, k: int, rng: np.random.Generator
) -> int:
    """Return the fewest probes that give sample words enough recall, by a standard error."""
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
    needs = []  # For each sample word and true neighbour, the place of the neighbour's cell among the probes.
    for block in _blocks(rng.permutation(len(values))[:WORDS_TUNED_ON], 100):
        scores = values[block] @ values.T / lengths
        scores[np.arange(len(block)), block] = -np.inf
        places = np.argsort(values[block] @ -centroids.T).argsort()
        needs.append(np.take_along_axis(places, cells[np.argpartition(scores, -k)[:, -k:]], axis=1))
    needed = np.vstack(needs)

    def is_enough(probes: int) -> bool:
        return reaches((needed < probes).mean(1), least_recall(len(values)))

    return bisect_left(range(len(centroids)), True, key=is_enough)


def _hyperplanes(dimensions: int, rng: np.random.Generator) -> Matrix:
    """Return a random normal for each bit of a code. Making them orthogonal lowers the codes' variance."""
    tall, _ = np.linalg.qr(rng.normal(size=sorted([dimensions, CODE_BITS], reverse=True)))
    return (tall.T if dimensions <= CODE_BITS else tall).astype(np.float32)
