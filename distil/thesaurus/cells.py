"""Find all words' neighbours in SQL, by joining each word with the cells of words that lie near it.

Most pairs are dismissed by the Hamming distance of their codes, which costs far less than a step through an
HNSW index.
"""

import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from psycopg import sql

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection
from wordstill.db.store import Store
from wordstill.db.vector_tables import FEWEST_WORDS_FOR_INDEX, WIDEST_INDEXED, VectorTable
from wordstill.db.vectors import encode_halfvecs, fetch_vectors, unit
from wordstill.distil.thesaurus.batches import in_batches
from wordstill.distil.thesaurus.layout import CODE_BITS, ROWS_AT_ONCE, lay_out

MOST_WORDS = 500_000  # Cells take more than linear time, so the HNSW index wins in the end.
MOST_VALUES = 2**28  # The client holds the vectors while it lays them out.
SPARE_SHARE, FEWEST_SPARES = 0.1, 10
NEIGHBOURS_PER_STATEMENT = 100_000  # What a statement finds should fit in work_mem.
ROUNDING = 1e-6  # Of a cosine.

_CREATE_CELLS = """
    CREATE UNLOGGED TABLE {cells} (
        most_bits float8, radius float8, cell integer, code varbit, embedding halfvec, probes integer[],
        word text COLLATE "C"
    ) WITH (toast_tuple_target = 8160, autovacuum_enabled = false)
"""
_CREATE_PAIRS = """
    CREATE UNLOGGED TABLE {pairs} (place tid, neighbours text[], scores real[])
    WITH (toast_tuple_target = 8160, autovacuum_enabled = false)
"""
_INDEX_CELLS = "CREATE INDEX ON {cells} (word); CREATE INDEX ON {cells} (cell); ANALYZE {cells} (cell, word)"
_INDEX_PAIRS = "CREATE INDEX ON {pairs} (place); ANALYZE {pairs} (place)"


def suits_cells(words: int, dimensions: int, k: int) -> bool:
    """Tell whether cells are the fastest way to a thesaurus of this size."""
    fewest = max(FEWEST_WORDS_FOR_INDEX, 10 * k)
    return fewest <= words <= min(MOST_WORDS, MOST_VALUES // dimensions) and dimensions <= WIDEST_INDEXED


def with_spares(k: int) -> int:
    """Return how many neighbours an entry of depth `k` keeps. Spares move up when an update takes others."""
    return k + max(math.ceil(SPARE_SHARE * k), FEWEST_SPARES)


def add_entries_by_cells(store: Store, vectors: VectorTable, dimensions: int, build: int, k: int) -> None:
    """Store the entries of nearly all words. A word with under `k` others within its radius gets none."""
    connection = store.connection

    def run(label: str, name: str, **values: Any) -> None:
        def work(connection: Connection, batch: list[str]) -> None:
            sqlfile.load(__file__, name).run(connection, {**tables, **values, "words": batch})

        in_batches(store, label, words, math.ceil(NEIGHBOURS_PER_STATEMENT / max(k, 100)), work)

    with _scratch_tables(connection, vectors) as tables:
        words = _write_cells(connection, vectors, dimensions, k)
        connection.execute(sql.SQL(_INDEX_CELLS).format(**tables))
        run("Comparing words", "find_pairs")
        connection.execute(sql.SQL(_INDEX_PAIRS).format(**tables))
        run("Thesaurus", "entries_from_pairs", build=build, k=k, kept=with_spares(k))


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


def _write_cells(connection: Connection, table: VectorTable, dimensions: int, k: int) -> list[str]:
    """Write the words whose vectors are not zero cell by cell, and return them in that order."""
    query = sql.SQL("SELECT word, halfvec_send(embedding) FROM {} WHERE l2_norm(embedding) > 0 ORDER BY word")
    shape = table.count(connection), dimensions
    words, values = fetch_vectors(connection, query.format(table.identifier), None, shape)
    if len(words) <= k:
        return []
    layout = lay_out(unit(values), k)
    order = np.argsort(layout.cells, kind="stable")
    for some in bulk.batched(order, ROWS_AT_ONCE):
        rows = zip(
            layout.most_bits[some].tolist(),
            (layout.radius[some] + ROUNDING).tolist(),
            layout.cells[some].tolist(),
            [struct.pack(">i", CODE_BITS) + code.tobytes() for code in layout.codes[some]],
            encode_halfvecs(values[some]),
            bulk.encode_arrays(
                layout.probes[some].ravel(), np.arange(len(some) + 1) * layout.probes.shape[1]
            ),
            [words[row] for row in some],
            strict=True,
        )
        bulk.copy_rows(connection, table.scratch_names["cells"], None, rows)
    return [words[row] for row in order]
