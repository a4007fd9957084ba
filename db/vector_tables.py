"""The tables behind the view `wordstill.word_vectors`.

An HNSW index needs a column of fixed width. So there is one partitioned table for each width, and one
partition for each space, which is filled and indexed apart and attached when the space is published.
"""

import re
from dataclasses import dataclass

import psycopg
from psycopg import sql

from wordstill.db.connection import Connection, scalar
from wordstill.db.errors import InputError

FEWEST_WORDS_FOR_INDEX = 5_000  # Below this, an exact search is about as fast.
LARGE_SPACE = 50_000
# HNSW's m and ef_construction, over pgvector's 16 and 64: a more careful graph is repaid by cheaper searches.
GRAPH, GRAPH_IF_LARGE = (16, 100), (24, 200)
MOST_INDEX_HELPERS = 15
WIDEST_INDEXED = 4000  # pgvector's limit for HNSW on halfvec
WIDEST_STORED = 16_000
LARGEST_VALUE = 65_504  # half precision
TABLE_NAME = re.compile(r"vectors_(of_space_)?\d+")


@dataclass(frozen=True)
class VectorTable:
    space_id: int

    @property
    def name(self) -> str:
        return f"wordstill.{self.bare_name}"

    @property
    def bare_name(self) -> str:
        return f"vectors_of_space_{self.space_id}"

    @property
    def identifier(self) -> sql.Identifier:
        return sql.Identifier(*self.name.split("."))

    def create(self, connection: Connection, space: str, dimensions: int) -> None:
        if not 0 < dimensions <= WIDEST_STORED:
            raise InputError(f"Vectors must have 1 to {WIDEST_STORED:,} dimensions, not {dimensions:,}.")
        # The CHECK spares ATTACH a scan. MAIN keeps vectors out of TOAST, which makes scans 5 times slower.
        template = (
            "CREATE TABLE {table} ({columns}, PRIMARY KEY (word), CHECK (space = {space}));"
            "ALTER TABLE {table} ALTER embedding SET STORAGE MAIN"
        )
        connection.execute(
            sql.SQL(template).format(table=self.identifier, columns=_columns(dimensions), space=space)
        )

    def count(self, connection: Connection) -> int:
        return int(scalar(connection, sql.SQL("SELECT count(*) FROM {}").format(self.identifier)))

    def has_index(self, connection: Connection) -> bool:
        return scalar(connection, "SELECT to_regclass(%s)", [f"{self.name}_embedding_idx"]) is not None

    def index(self, connection: Connection, dimensions: int, jobs: int) -> None:
        """Build the HNSW index, unless it is there."""
        if dimensions <= WIDEST_INDEXED:
            words = self.count(connection)
            helpers = min(jobs - 1, MOST_INDEX_HELPERS) if words >= FEWEST_WORDS_FOR_INDEX else 0
            try:
                self._build_index(connection, words, dimensions, helpers)
            except (psycopg.errors.DiskFull, psycopg.errors.OutOfMemory):
                if not helpers:
                    raise
                # Helpers need shared memory, of which a server in a container often has only 64 MB.
                self._build_index(connection, words, dimensions, 0)
        self.analyse(connection)

    def _build_index(self, connection: Connection, words: int, dimensions: int, helpers: int) -> None:
        # The build is many times slower once the graph outgrows this memory. Each helper needs 32 MB.
        megabytes = min(64 + 32 * helpers + words * (2 * dimensions + 1400) // 2**20, 4096)
        index = sql.SQL(
            "CREATE INDEX IF NOT EXISTS {} ON {} USING hnsw (embedding halfvec_cosine_ops) "
            "WITH (m = {}, ef_construction = {})"
        )
        graph = GRAPH if words < LARGE_SPACE else GRAPH_IF_LARGE
        name = sql.Identifier(f"{self.bare_name}_embedding_idx")
        with connection.transaction():
            connection.execute(
                "SELECT set_config('maintenance_work_mem', %s, true), "
                "set_config('max_parallel_maintenance_workers', %s, true), "
                "set_config('min_parallel_table_scan_size', '0', true)",
                [f"{megabytes}MB", str(helpers)],
            )
            connection.execute(index.format(name, self.identifier, *graph))

    def analyse(self, connection: Connection) -> None:
        connection.execute(sql.SQL("ANALYZE {}").format(self.identifier))

    def attach(self, connection: Connection, space: str, dimensions: int) -> None:
        parent = sql.Identifier("wordstill", f"vectors_{dimensions}")
        if f"vectors_{dimensions}" not in _parents(connection):
            create = "CREATE TABLE {} ({}) PARTITION BY LIST (space)"
            connection.execute(sql.SQL(create).format(parent, _columns(dimensions)))
            _redefine_view(connection)
        attach = "ALTER TABLE {} ATTACH PARTITION {} FOR VALUES IN ({})"
        connection.execute(sql.SQL(attach).format(parent, self.identifier, space))

    def withdraw(self, connection: Connection) -> None:
        """Drop an attached table. Readers lock the view before the tables, so this must too, or deadlock."""
        _redefine_view(connection)
        self.drop(connection)

    def drop(self, connection: Connection) -> None:
        connection.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(self.identifier))


def _columns(dimensions: int) -> sql.Composed:
    columns = (
        'space text COLLATE "C" NOT NULL, word text COLLATE "C" NOT NULL, embedding halfvec({}) NOT NULL'
    )
    return sql.SQL(columns).format(dimensions)


def _parents(connection: Connection) -> list[str]:
    listed = "SELECT relname FROM pg_class WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'p'"
    return sorted(name for (name,) in connection.execute(listed) if TABLE_NAME.fullmatch(name))


def _redefine_view(connection: Connection) -> None:
    select = sql.SQL("SELECT space, word, embedding::halfvec AS embedding FROM {}")
    branches = [select.format(sql.Identifier("wordstill", parent)) for parent in _parents(connection)]
    if branches:
        view = sql.SQL("CREATE OR REPLACE VIEW wordstill.word_vectors AS {}")
        connection.execute(view.format(sql.SQL(" UNION ALL ").join(branches)))
