"""Build a space's thesaurus in SQL, on several connections."""

from psycopg import sql

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.errors import InputError
from wordstill.db.progress import progress
from wordstill.db.search_effort import least_effort, set_effort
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
        found.vectors.index(store.connection, found.dimensions or 0)
        fill_thesaurus(store, found.vectors, found.dimensions or 0, k, exact=exact)
    return find_space(store.connection, name)


def fill_thesaurus(
    store: Store, vectors: VectorTable, dimensions: int, k: int, *, exact: bool = False
) -> None:
    """For a published space or a draft, whose name the caller has claimed."""
    connection, space_id = store.connection, vectors.space_id
    listed = sql.SQL("SELECT word FROM {} ORDER BY word").format(vectors.identifier)
    words = [word for (word,) in connection.execute(listed)]
    table = {"vectors": vectors.identifier, "table": vectors.bare_name}
    ef_search = None if exact else least_effort(connection, vectors, dimensions)
    connection.execute(
        "DELETE FROM wordstill.thesaurus_build WHERE space_id = %s AND NOT is_current", [space_id]
    )
    insert = "INSERT INTO wordstill.thesaurus_build (space_id, depth) VALUES (%s, %s) RETURNING id"
    values = table | {"build": scalar(connection, insert, [space_id, k]), "k": k, "ef_search": ef_search}

    def work(connection: Connection, batch: list[str]) -> int:
        sqlfile.load(__file__, "thesaurus_entries").run(connection, values | {"words": batch})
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
        connection.execute(
            "UPDATE wordstill.thesaurus_build SET is_current = true WHERE id = %s", [values["build"]]
        )
        set_effort(connection, space_id, ef_search)
