"""Build a space's thesaurus in SQL, on several connections."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from psycopg import sql

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, column, scalar
from wordstill.db.drafts import Draft, claim_spaces
from wordstill.db.errors import InputError
from wordstill.db.search import prepare_search
from wordstill.db.spaces import Space, current_thesaurus, find_space, require_vectors
from wordstill.db.store import Store
from wordstill.db.vector_tables import VectorTable
from wordstill.distil.thesaurus.batches import in_batches
from wordstill.distil.thesaurus.cells import add_entries_by_cells, suits_cells, with_spares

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
        fill_thesaurus(store, found, k, exact=exact)
    return find_space(store.connection, name)


def fill_thesaurus(
    store: Store, space: Space | Draft, k: int, *, exact: bool = False, then: Callable[[], None] | None = None
) -> None:
    """Index a space or a draft, and store each word's `k` nearest neighbours. Its name must be claimed.

    `then` is called once they are stored. If they needed no index, that is built meanwhile.
    """
    vectors, dimensions = space.vectors, space.dimensions or 0
    by_cells = not exact and suits_cells(vectors.count(store.connection), dimensions, k)
    ef_search, regions = (None, {}) if by_cells else prepare_search(store, vectors, dimensions, exact=exact)
    with new_thesaurus(store.connection, space.id, k) as build:
        if by_cells:
            vectors.analyse(store.connection)
            add_entries_by_cells(store, vectors, dimensions, build, k)
        words = _unlisted(store.connection, vectors, build)
        words.sort(key=lambda word: (regions.get(word, 0), word))
        search = partial(_search, vectors, build, k, ef_search)
        in_batches(store, "Thesaurus", words, WORDS_PER_STATEMENT, search)
    index = partial(prepare_search, vectors=vectors, dimensions=dimensions, light=True)
    if by_cells and then:
        with store.in_background(index):
            then()
    elif by_cells:
        index(store)
    elif then:
        then()


def _unlisted(connection: Connection, vectors: VectorTable, build: int) -> list[str]:
    """Return the words that have no entry."""
    unlisted = "SELECT word FROM {} EXCEPT SELECT word FROM wordstill.thesaurus_entry WHERE build_id = %s"
    return column(connection, sql.SQL(unlisted).format(vectors.identifier), [build])


@contextmanager
def new_thesaurus(connection: Connection, space_id: int, depth: int) -> Iterator[int]:
    """Yield the id of an empty thesaurus, to be filled with rows of `wordstill.thesaurus_entry`.

    At the end of the block it takes the place of any that the space or draft has.
    """
    new = "INSERT INTO wordstill.thesaurus_build (space_id, depth) VALUES (%s, %s) RETURNING id"
    delete = "DELETE FROM wordstill.thesaurus_build WHERE space_id = %s AND is_current = %s"
    connection.execute(delete, [space_id, False])  # What a killed command left.
    yield (build_id := scalar(connection, new, [space_id, depth]))
    with connection.transaction():
        connection.execute(delete, [space_id, True])
        connection.execute("UPDATE wordstill.thesaurus_build SET is_current = true WHERE id = %s", [build_id])


def mend_thesaurus(connection: Connection, space: Space, placed: list[str], stale: list[str]) -> None:
    """Take the `stale` words out of a thesaurus, and give the `placed` ones their entries and places."""
    if not (k := space.thesaurus_depth) or not (build := current_thesaurus(connection, space.id)):
        return
    delete = "DELETE FROM wordstill.thesaurus_entry WHERE build_id = %s AND "
    connection.execute(delete + "word = ANY (%b::text[])", [build, stale])
    values = {"vectors": space.vectors.identifier, "build": build, "k": k, "kept": with_spares(k)}
    sqlfile.load(__file__, "enter_neighbours").run(connection, values | {"words": placed, "stale": stale})
    if stale:  # An entry that has run out of spares is searched for again.
        connection.execute(delete + "cardinality(scores) < %s", [build, min(k, space.words - 1)])
    _search(space.vectors, build, k, space.ef_search, connection, _unlisted(connection, space.vectors, build))


def _search(
    vectors: VectorTable, build: int, k: int, ef_search: int | None, connection: Connection, words: list[str]
) -> None:
    """Store the entries of some words. With no `ef_search`, or if the index finds too few, they are exact."""
    table = {"vectors": vectors.identifier, "table": vectors.bare_name}
    values = {"build": build, "words": words, "k": k, "kept": with_spares(k), "ef_search": ef_search}
    sqlfile.load(__file__, "entries_by_search").run(connection, table | values)
