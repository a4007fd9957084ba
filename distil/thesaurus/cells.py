"""Find all words' neighbours in SQL, by joining each word with the cells of words that lie near it.

Most pairs are dismissed by the Hamming distance of their codes, which costs far less than a step through an
HNSW index. After an update, only the pairs that hold a changed word are compared.
"""

import math
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from psycopg import sql

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection
from wordstill.db.store import Store
from wordstill.db.vector_tables import FEWEST_WORDS_FOR_INDEX, WIDEST_INDEXED, VectorTable
from wordstill.db.vectors import encode_halfvecs, fetch_vectors
from wordstill.distil.thesaurus.batches import in_batches
from wordstill.distil.thesaurus.layout import CODE_BITS, lay_out

MOST_WORDS = 500_000  # Cells take more than linear time, so the HNSW index wins in the end.
MOST_VALUES = 2**28  # The client holds the vectors while it lays them out.
SPARE_SHARE, FEWEST_SPARES = 0.25, 10
NEIGHBOURS_PER_STATEMENT = 100_000  # What a statement finds should fit in work_mem.
ROUNDING = 1e-6  # Of a cosine.

_CREATE_CELLS = """
    CREATE UNLOGGED TABLE {cells} (
        most_bits float8, radius float8, cell integer, is_searched boolean, is_changed boolean,
        code varbit, embedding halfvec, probes integer[], word text COLLATE "C"
    ) WITH (toast_tuple_target = 8160, autovacuum_enabled = false)
"""
_CREATE_PAIRS = """
    CREATE UNLOGGED TABLE {pairs} (place tid, neighbours text[], scores real[])
    WITH (toast_tuple_target = 8160, autovacuum_enabled = false)
"""
_INDEX_CELLS = """
    CREATE INDEX ON {cells} (word); CREATE INDEX ON {cells} (cell, is_searched);
    ANALYZE {cells} (cell, is_searched, word)
"""
_INDEX_PAIRS = "CREATE INDEX ON {pairs} (place); ANALYZE {pairs} (place)"


@dataclass(frozen=True)
class Changes:
    """How vectors differ from those of an earlier thesaurus.

    An entry with its spares lists the words within some distance, its radius. If its own vector is the same,
    it is mended by taking out the changed words, and putting in those of them that are now within radius.
    """

    earlier: int | None = None
    changed: frozenset[str] = frozenset()  # With the words that are new or gone.
    radius: Mapping[str, float] = field(default_factory=dict)  # Of each entry that can be mended.


def suits_cells(words: int, dimensions: int, k: int) -> bool:
    """Tell whether cells are the fastest way to a thesaurus of this size."""
    fewest = max(FEWEST_WORDS_FOR_INDEX, 10 * k)
    return fewest <= words <= min(MOST_WORDS, MOST_VALUES // dimensions) and dimensions <= WIDEST_INDEXED


def find_changes(connection: Connection, old: VectorTable, earlier: int, new: VectorTable) -> Changes:
    """Compare the vectors `new` with the vectors `old`, whose thesaurus is `earlier`."""
    values = {"old": old.identifier, "new": new.identifier, "earlier": earlier}
    found = sqlfile.load(__file__, "compare_vectors").run(connection, values)
    changed = frozenset(row["word"] for row in found if row["is_changed"])
    return Changes(earlier, changed, {row["word"]: row["radius"] for row in found if not row["is_changed"]})


def add_entries_by_cells(
    store: Store, vectors: VectorTable, dimensions: int, build: int, k: int, changes: Changes
) -> None:
    """Store the entries of nearly all words. A word with under `k` others within its radius gets none."""
    connection, kept = store.connection, k + max(math.ceil(SPARE_SHARE * k), FEWEST_SPARES)

    def run(label: str, name: str, words: list[str], **values: Any) -> None:
        def work(connection: Connection, batch: list[str]) -> None:
            sqlfile.load(__file__, name).run(connection, {**tables, **values, "words": batch})

        in_batches(store, label, words, math.ceil(NEIGHBOURS_PER_STATEMENT / max(k, 100)), work)

    with _scratch_tables(connection, vectors) as tables:
        words = _write_cells(connection, vectors, dimensions, k, kept, changes)
        connection.execute(sql.SQL(_INDEX_CELLS).format(**tables))
        searched = [word for word in words if word not in changes.radius]
        mended = [word for word in words if word in changes.radius]
        run("Comparing words", "find_pairs", searched, only_searched=False)
        run("Comparing unchanged words", "find_pairs", mended if searched else [], only_searched=True)
        connection.execute(sql.SQL(_INDEX_PAIRS).format(**tables))
        earlier = {"earlier": changes.earlier, "changed": list(changes.changed)}
        run("Thesaurus", "entries_from_pairs", words, build=build, k=k, kept=kept, **earlier)


@contextmanager
def _scratch_tables(connection: Connection, vectors: VectorTable) -> Iterator[dict[str, sql.Identifier]]:
    """Make the tables of cells and of pairs. They are not temporary, since several connections use them."""
    tables = {kind: sql.Identifier(*name.split(".")) for kind, name in vectors.scratch_names.items()}
    vectors.drop_scratch(connection)  # What a killed command left.
    connection.execute(sql.SQL(f"{_CREATE_CELLS}; {_CREATE_PAIRS}").format(**tables))
    try:
        yield tables
    finally:
        if connection.is_usable:
            vectors.drop_scratch(connection)


def _write_cells(
    connection: Connection, table: VectorTable, dimensions: int, k: int, kept: int, changes: Changes
) -> list[str]:
    """Write the words whose vectors are not zero cell by cell, and return them in that order."""
    query = sql.SQL("SELECT word, halfvec_send(embedding) FROM {} WHERE l2_norm(embedding) > 0 ORDER BY word")
    shape = table.count(connection), dimensions
    vectors = fetch_vectors(connection, query.format(table.identifier), None, shape)
    written: list[str] = []
    known_radius = np.array([changes.radius.get(word, np.nan) for word in vectors.words], dtype=np.float32)

    def rows() -> Iterator[tuple[object, ...]]:
        for number, cell in lay_out(vectors.values, k, kept, known_radius):
            words = [vectors.words[row] for row in cell.rows]
            written.extend(words)
            yield from zip(
                cell.most_bits.tolist(),
                (cell.radius + ROUNDING).tolist(),
                [number] * len(words),
                [word not in changes.radius for word in words],
                [word in changes.changed for word in words],
                [struct.pack(">i", CODE_BITS) + code.tobytes() for code in cell.codes],
                encode_halfvecs(vectors.values[cell.rows]),
                bulk.encode_arrays(cell.probes.ravel(), np.arange(len(words) + 1) * cell.probes.shape[1]),
                words,
                strict=True,
            )

    if len(vectors.words) > k:
        bulk.copy_rows(connection, table.scratch_names["cells"], None, rows())
    return written
