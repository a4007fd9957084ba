"""Build a space's thesaurus in SQL, on several connections."""

from psycopg import sql

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.db.search import MOST_EFFORT, prepare_search
from wordstill.db.spaces import Space, claim_name, find_space, require_vectors
from wordstill.db.store import Store
from wordstill.db.vector_tables import VectorTable

DEFAULT_DEPTH = 100
DEEPEST = 100_000
WORDS_PER_STATEMENT = 100


def build_thesaurus(
    store: Store, space: str | None = None, k: int = DEFAULT_DEPTH, *, exact: bool = False
) -> Space:
    """Store every word's `k` nearest neighbours. The earlier thesaurus answers until this one is whole."""
    if not 1 <= k <= DEEPEST:
        raise InputError(f"-k must be between 1 and {DEEPEST:,}, not {k:,}.")
    name = find_space(store.connection, space).name
    with claim_name(store.connection, name):
        found = require_vectors(find_space(store.connection, name))
        fill_thesaurus(store, found.vectors, found.dimensions or 0, k, exact=exact)
    return find_space(store.connection, name)


def fill_thesaurus(
    store: Store, vectors: VectorTable, dimensions: int, k: int, *, exact: bool = False
) -> None:
    """For a published space or a draft, whose name the caller has claimed. It is indexed first."""
    connection, space_id = store.connection, vectors.space_id
    listed = sql.SQL("SELECT word FROM {} ORDER BY word").format(vectors.identifier)
    words = [word for (word,) in connection.execute(listed)]
    ef_search, regions = prepare_search(store, vectors, dimensions, exact=exact)
    words.sort(key=lambda word: regions.get(word, 0))
    connection.execute(
        "DELETE FROM wordstill.thesaurus_build WHERE space_id = %s AND NOT is_current", [space_id]
    )
    insert = "INSERT INTO wordstill.thesaurus_build (space_id, depth) VALUES (%s, %s) RETURNING id"
    build = scalar(connection, insert, [space_id, k])

    def work(connection: Connection, batch: list[str]) -> int:
        add_entries(connection, vectors, build, batch, k, ef_search)
        return len(batch)

    batches = [
        words[start : start + WORDS_PER_STATEMENT] for start in range(0, len(words), WORDS_PER_STATEMENT)
    ]
    with progress("Thesaurus", len(words), "words") as advance:
        for done in store.in_parallel(work, batches):
            advance(done)
    with connection.transaction():
        connection.execute(
            "DELETE FROM wordstill.thesaurus_build WHERE space_id = %s AND is_current", [space_id]
        )
        connection.execute("UPDATE wordstill.thesaurus_build SET is_current = true WHERE id = %s", [build])


def add_entries(
    connection: Connection, vectors: VectorTable, build: int, words: list[str], k: int, ef_search: int | None
) -> None:
    """With no `ef_search`, or where the index finds too few, the search is exact."""
    values = {
        "vectors": vectors.identifier,
        "table": vectors.bare_name,
        "build": build,
        "words": words,
        "k": k,
    }
    with connection.transaction():
        # A lost batch is made again, and the swap of the whole thesaurus is committed synchronously.
        connection.execute("SET LOCAL synchronous_commit = off")
        if ef_search and k < MOST_EFFORT:
            connection.execute(
                "SELECT set_config('hnsw.ef_search', %s, true), "
                "set_config('hnsw.iterative_scan', 'off', true)",
                [str(max(ef_search, k + 1))],
            )
            sqlfile.load(__file__, "entries_by_index").run(connection, values)
        sqlfile.load(__file__, "entries_by_scan").run(connection, values)
