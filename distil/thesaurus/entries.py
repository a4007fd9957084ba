"""Build a space's thesaurus in SQL, on several connections."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import sql

from wordstill.db import sqlfile
from wordstill.db.catalogue import execute
from wordstill.db.connection import Connection, column
from wordstill.db.console.progress import progress
from wordstill.db.drafts import claim_spaces
from wordstill.db.errors import InputError
from wordstill.db.search import MOST_EFFORT, prepare_search
from wordstill.db.spaces import Space, current_thesaurus, find_space, require_vectors
from wordstill.db.store import Store
from wordstill.db.tables import thesaurus_build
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
    with claim_spaces(store.connection, [name]):
        found = require_vectors(find_space(store.connection, name))
        fill_thesaurus(store, found.vectors, found.dimensions or 0, k, exact=exact)
    return find_space(store.connection, name)


def fill_thesaurus(
    store: Store, vectors: VectorTable, dimensions: int, k: int, *, exact: bool = False
) -> None:
    """Index a space or a draft, and store each word's `k` nearest neighbours. Its name must be claimed."""
    words = column(store.connection, sql.SQL("SELECT word FROM {} ORDER BY word").format(vectors.identifier))
    ef_search, regions = prepare_search(store, vectors, dimensions, exact=exact)
    words.sort(key=lambda word: regions.get(word, 0))
    batches = [
        words[start : start + WORDS_PER_STATEMENT] for start in range(0, len(words), WORDS_PER_STATEMENT)
    ]
    with new_thesaurus(store.connection, vectors.space_id, k) as thesaurus_id:

        def work(connection: Connection, batch: list[str]) -> int:
            _add_entries(connection, vectors, thesaurus_id, batch, k, ef_search)
            return len(batch)

        with progress("Thesaurus", len(words), "words") as advance:
            for done in store.in_parallel(work, batches):
                advance(done)


@contextmanager
def new_thesaurus(connection: Connection, space_id: int, depth: int) -> Iterator[int]:
    """Yield the id of an empty thesaurus, to be filled with rows of `wordstill.thesaurus_entry`.

    At the end of the block it takes the place of any that the space or draft has.
    """
    new = thesaurus_build.insert().values(space_id=space_id, depth=depth).returning(thesaurus_build.c.id)
    own = thesaurus_build.delete().filter_by(space_id=space_id)
    execute(connection, own.filter_by(is_current=False))  # What a killed command left.
    yield (thesaurus_id := execute(connection, new)[0].id)
    with connection.transaction():
        execute(connection, own.filter_by(is_current=True))
        execute(connection, thesaurus_build.update().filter_by(id=thesaurus_id).values(is_current=True))


def extend_thesaurus(connection: Connection, space: Space) -> None:
    """Give each new word of a space an entry, and its place in the entries of its neighbours."""
    if not space.thesaurus_depth or not (thesaurus_id := current_thesaurus(connection, space.id)):
        return
    unlisted = "SELECT word FROM {} EXCEPT SELECT word FROM wordstill.thesaurus_entry WHERE build_id = %s"
    words = column(connection, sql.SQL(unlisted).format(space.vectors.identifier), [thesaurus_id])
    values = {
        "vectors": space.vectors.identifier,
        "build": thesaurus_id,
        "words": words,
        "k": space.thesaurus_depth,
    }
    sqlfile.load(__file__, "enter_neighbours").run(connection, values)
    _add_entries(connection, space.vectors, thesaurus_id, words, space.thesaurus_depth, space.ef_search)
    connection.execute("SET LOCAL synchronous_commit TO DEFAULT")  # `_add_entries` has turned it off.


def _add_entries(
    connection: Connection, vectors: VectorTable, build: int, words: list[str], k: int, ef_search: int | None
) -> None:
    """Store the entries of some words.

    With no `ef_search`, or where the index finds too few, search exactly.
    """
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
