"""Make, index and drop the tables behind the view `wordstill.word_vectors`.

An HNSW index needs a column of fixed width. So there is one partitioned table for each width, with one
partition for each space. A partition is filled and indexed apart, and attached just before its space is
published. When the space is replaced, its partition is retired: it stays for as long as a reader may need it.
"""

from dataclasses import dataclass
from functools import partial

import psycopg
from psycopg import sql

from wordstill.db import locks, sqlfile
from wordstill.db.connection import Connection, column, scalar
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.db.server import definitions
from wordstill.db.server.requirements import can_index_in_parallel

FEWEST_WORDS_FOR_INDEX = 5_000  # Below this, an exact search is about as fast.
LARGE_SPACE = 50_000
# HNSW's m and ef_construction, over pgvector's 16 and 64: a more careful graph is repaid by cheaper searches.
GRAPH, GRAPH_IF_LARGE = (16, 100), (24, 200)
LIGHT_GRAPH = (12, 40)  # For a space whose stored thesaurus answers nearly all look-ups.
PASSAGE_GRAPH = (16, 64)
MOST_INDEX_HELPERS = 15
WIDEST_INDEXED = 4000  # pgvector's limit for HNSW on halfvec
WIDEST_STORED = 16_000
LARGEST_VALUE = 65_504  # half precision
SECONDS_TO_WAIT_FOR_READERS, SECONDS_TO_WAIT_WHEN_DELETING = 1, 10


@dataclass(frozen=True)
class VectorTable:
    """The table that holds the vectors of one space."""

    space_id: int
    prefix: str = "vectors_of_space"  # A restore fills it under another name.

    @property
    def name(self) -> str:
        """Its name, with the schema."""
        return f"wordstill.{self.bare_name}"

    @property
    def bare_name(self) -> str:
        """Its name, without the schema."""
        return f"{self.prefix}_{self.space_id}"

    @property
    def identifier(self) -> sql.Identifier:
        """Its name, for use in a composed statement."""
        return sql.Identifier(*self.name.split("."))

    @property
    def scratch_names(self) -> dict[str, str]:
        """The names of the tables that exist only while its thesaurus is being built, by kind."""
        return {kind: f"{self.name}_{kind}" for kind in ("cells", "pairs")}

    def create(self, connection: Connection, space: str, dimensions: int) -> None:
        """Create it empty, for vectors of this many dimensions."""
        if not 0 < dimensions <= WIDEST_STORED:
            raise InputError(f"Vectors must have 1 to {WIDEST_STORED:,} dimensions, not {dimensions:,}.")
        values = {"table": self.identifier, "space": space, "width": dimensions, "id": self.space_id}
        sqlfile.load(__file__, "create_vectors").run_script(connection, values)  # DDL takes no parameters.

    def count(self, connection: Connection) -> int:
        """Return the number of its vectors."""
        return int(scalar(connection, f"SELECT count(*) FROM {self.name}"))

    def has_index(self, connection: Connection) -> bool:
        """Tell whether it has its HNSW index."""
        return scalar(connection, "SELECT to_regclass(%s)", [f"{self.name}_embedding_idx"]) is not None

    def index(self, connection: Connection, dimensions: int, jobs: int, *, light: bool = False) -> None:
        """Build the HNSW index, unless it is there. A `light` one builds faster, and searches slower."""
        if dimensions <= WIDEST_INDEXED:
            words = self.count(connection)
            graph = LIGHT_GRAPH if light else GRAPH if words < LARGE_SPACE else GRAPH_IF_LARGE
            target = f"{self.name} USING hnsw (embedding halfvec_cosine_ops)"
            build_hnsw(connection, f"{self.bare_name}_embedding_idx", target, words, dimensions, jobs, graph)
        self.analyse(connection)

    def analyse(self, connection: Connection) -> None:
        """Give the query planner statistics on it."""
        connection.execute(f"ANALYZE {self.name}")

    def attach(self, connection: Connection, space: str, dimensions: int) -> None:
        """Make it a partition of the table for its width. Only a new width has to wait for readers."""
        parent = sql.Identifier("wordstill", f"vectors_{dimensions}")
        if not scalar(connection, "SELECT to_regclass(%s)", [parent.as_string()]):
            add_width = partial(_add_width, connection, dimensions)
            locks.alter_tables(connection, ["wordstill.word_vectors"], add_width)
        attach = sql.SQL("ALTER TABLE {0} ATTACH PARTITION {1} FOR VALUES FROM ({2}, {3}) TO ({2}, {4})")
        connection.execute(attach.format(parent, self.identifier, space, self.space_id, self.space_id + 1))

    def parent(self, connection: Connection) -> str | None:
        """Return the name of the table that it is attached to, if any."""
        name: str | None = scalar(connection, "SELECT pg_partition_root(to_regclass(%s))::text", [self.name])
        return name

    def retire(self, connection: Connection, space: str | None) -> None:
        """List it for `drop_retired_tables`, or drop it at once if no reader can have reached it."""
        if self.parent(connection):
            connection.execute(
                "INSERT INTO wordstill.retired_vectors VALUES (%s, %s)", [self.space_id, space]
            )
        else:
            self.drop(connection)

    def drop(self, connection: Connection) -> None:
        """Drop it, if it exists."""
        self.drop_scratch(connection)
        connection.execute(f"DROP TABLE IF EXISTS {self.name}")
        connection.execute("DELETE FROM wordstill.retired_vectors WHERE space_id = %s", [self.space_id])

    def drop_scratch(self, connection: Connection) -> None:
        """Drop the tables in which its thesaurus was built, if they exist."""
        connection.execute(f"DROP TABLE IF EXISTS {', '.join(self.scratch_names.values())}")


def build_hnsw(
    connection: Connection,
    name: str,
    target: str,
    rows: int,
    dimensions: int,
    jobs: int,
    graph: tuple[int, int],
    condition: str | None = None,
) -> None:
    """Build the HNSW index `name` on `target`, a table with its method and column, unless it is there."""
    settings = "m = {}, ef_construction = {}".format(*graph)
    where = f"WHERE {condition}" if condition else ""
    create = f"CREATE INDEX IF NOT EXISTS {name} ON {target} WITH ({settings}) {where}"
    build = partial(_build_index, connection, create, rows * (2 * dimensions + 1400) // 2**20)
    is_shared = jobs > 1 and rows >= FEWEST_WORDS_FOR_INDEX and can_index_in_parallel(connection)
    try:
        build(min(jobs - 1, MOST_INDEX_HELPERS) if is_shared else 0)
    except (psycopg.errors.DiskFull, psycopg.errors.OutOfMemory):
        if not is_shared:
            raise
        # Helpers need shared memory, of which a server in a container often has only 64 MB.
        build(0)


def _build_index(connection: Connection, create: str, graph_megabytes: int, helpers: int) -> None:
    megabytes = _memory_for_index(connection, 64 + 32 * helpers + graph_megabytes)  # Each helper needs 32.
    with connection.transaction():
        connection.execute(
            "SELECT set_config('maintenance_work_mem', %s, true), "
            "set_config('max_parallel_maintenance_workers', %s, true), "
            "set_config('min_parallel_table_scan_size', '0', true)",
            [f"{megabytes}MB", str(helpers)],
        )
        connection.execute(create)


def _memory_for_index(connection: Connection, wanted: int) -> int:
    """Return the megabytes to build an index in: those `wanted`, if the server's settings allow so many."""
    most: int = scalar(
        connection,
        "SELECT max(pg_size_bytes(current_setting(name))) >> 20 "
        "FROM unnest('{maintenance_work_mem, shared_buffers}'::text[]) AS name",
    )
    if wanted > most:
        log.info(
            "The index will build slowly. For speed, raise the role's maintenance_work_mem to %dMB.", wanted
        )
    return min(wanted, most)


def retired_tables(connection: Connection) -> list[VectorTable]:
    """Return the tables of replaced and removed spaces that are still kept for readers."""
    return list(map(VectorTable, column(connection, "SELECT space_id FROM wordstill.retired_vectors")))


def drop_retired_tables(connection: Connection, *, insist: bool = False) -> None:
    """Drop the retired tables that no transaction can read any more.

    With `insist`, wait longer for their readers, and warn of any table that stays.
    """
    if not (connection.is_idle and retired_tables(connection)):
        return
    # The lock keeps out a restore, which would give the same names to other tables.
    with locks.writing(connection):
        unseen = sqlfile.load(__file__, "retired_on_standbys").run(connection, {})
        patience = SECONDS_TO_WAIT_WHEN_DELETING if insist else SECONDS_TO_WAIT_FOR_READERS
        if locks.wait_for_readers(connection, snapshots=True, patience=patience):
            in_use = set()  # Parents. Dropping a partition needs its parent to itself.
            for table in (VectorTable(row["space_id"]) for row in unseen):
                if (parent := table.parent(connection) or table.name) not in in_use:
                    drop = partial(table.drop, connection)
                    if not locks.alter_tables(connection, [table.name, parent], drop, patience=patience):
                        in_use.add(parent)
    if insist and retired_tables(connection):
        log.warning(
            "The old vectors of replaced spaces stay for now, with their words, since another client or a "
            "standby may still read them. Run `db prune` again later."
        )


def _add_width(connection: Connection, dimensions: int) -> None:
    """Make the parent table for vectors of a new width, and add it to the view `word_vectors`."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('wordstill widths', 0))")
    connection.execute(
        f'CREATE TABLE IF NOT EXISTS wordstill.vectors_{dimensions:d} (space text COLLATE "C" NOT NULL, '
        f'word text COLLATE "C" NOT NULL, embedding halfvec({dimensions:d}) NOT NULL, '
        "space_id integer NOT NULL) PARTITION BY RANGE (space, space_id)"
    )
    connection.execute(definitions.read_files()["word_vectors"])
