"""Build a space's thesaurus in SQL, on several connections."""

from collections.abc import Iterator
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
from wordstill.distil.thesaurus.cells import Changes, add_entries_by_cells, find_changes, suits_cells

DEFAULT_DEPTH = 100
DEEPEST = 100_000
WORDS_PER_STATEMENT = 100
LEAST_MENDED = 0.5  # The share of entries below which mending saves little.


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


def fill_thesaurus(store: Store, space: Space | Draft, k: int, *, exact: bool = False) -> None:
    """Index a space or a draft, and store each word's `k` nearest neighbours. Its name must be claimed."""
    vectors, dimensions = space.vectors, space.dimensions or 0
    by_cells = not exact and suits_cells(vectors.count(store.connection), dimensions, k)
    ef_search, regions = prepare_search(store, vectors, dimensions, exact=exact, light=by_cells)
    with new_thesaurus(store.connection, space.id, k) as build:
        if by_cells:
            add_entries_by_cells(store, vectors, dimensions, build, k, Changes())
        _add_the_rest(store, vectors, build, k, None if by_cells else ef_search, regions)


def mend_thesaurus(store: Store, draft: Draft, k: int) -> bool:
    """Give a draft the thesaurus of the space that it replaces, mended for the vectors that differ.

    Return false, with nothing done, if a new thesaurus would be about as fast. No index is built.
    """
    connection, previous, vectors = store.connection, draft.previous, draft.vectors
    if not (previous and previous.thesaurus_depth == k and previous.dimensions == draft.dimensions):
        return False
    words, earlier = vectors.count(connection), current_thesaurus(connection, previous.id)
    if not (earlier and draft.dimensions and suits_cells(words, draft.dimensions, k)):
        return False
    vectors.analyse(connection)
    changes = find_changes(connection, previous.vectors, earlier, vectors)
    if len(changes.radius) < LEAST_MENDED * words:
        return False
    with new_thesaurus(connection, draft.id, k) as build:
        add_entries_by_cells(store, vectors, draft.dimensions, build, k, changes)
        _add_the_rest(store, vectors, build, k, None, {})
    return True


def _add_the_rest(
    store: Store, vectors: VectorTable, build: int, k: int, ef_search: int | None, regions: dict[str, int]
) -> None:
    """Search for the neighbours of each word that has no entry yet, region by region."""
    words = sorted(_unlisted(store.connection, vectors, build), key=lambda word: (regions.get(word, 0), word))
    in_batches(store, "Thesaurus", words, WORDS_PER_STATEMENT, partial(_search, vectors, build, k, ef_search))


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


def extend_thesaurus(connection: Connection, space: Space) -> None:
    """Give each new word of a space an entry, and its place in the entries of its neighbours."""
    if not space.thesaurus_depth or not (thesaurus_id := current_thesaurus(connection, space.id)):
        return
    words = _unlisted(connection, space.vectors, thesaurus_id)
    values = {"vectors": space.vectors.identifier, "build": thesaurus_id, "k": space.thesaurus_depth}
    sqlfile.load(__file__, "enter_neighbours").run(connection, values | {"words": words})
    _search(space.vectors, thesaurus_id, space.thesaurus_depth, space.ef_search, connection, words)


def _search(
    vectors: VectorTable, build: int, k: int, ef_search: int | None, connection: Connection, words: list[str]
) -> None:
    """Store the entries of some words. With no `ef_search`, or if the index finds too few, they are exact."""
    table = {"vectors": vectors.identifier, "table": vectors.bare_name}
    values = {"build": build, "words": words, "k": k, "ef_search": ef_search}
    sqlfile.load(__file__, "entries_by_search").run(connection, table | values)
