"""Remove a space, and choose the default one."""

from wordstill.db import locks
from wordstill.db.connection import scalar
from wordstill.db.drafts import delete_spaces
from wordstill.db.lineage import SEARCH_INDEX
from wordstill.db.maintenance.deleting import Removal
from wordstill.db.server import requirements
from wordstill.db.spaces import Space, all_spaces, find_space
from wordstill.db.store import Store
from wordstill.db.vector_tables import drop_retired_tables


def remove_space(store: Store, space: str, *, dry_run: bool = False) -> Removal:
    """Delete a space, with those of its own inputs (NAME.context and so on) that no other space reads.

    Spaces made from it go on answering. Token vectors stay until `prune`.
    """
    connection = store.connection
    with locks.writing(connection, alone=True):
        drop_retired_tables(connection)  # A killed removal leaves its tables, and no space to name.
        spaces = all_spaces(connection)
        removed = _with_own_inputs(find_space(connection, space), spaces)
        names, ids = [one.name for one in removed], [one.id for one in removed]
        kept = [one for one in spaces if one.name not in names]
        counts = {
            "spaces": len(removed),
            "word vectors": sum(one.words for one in removed if one.dimensions),
            "search indexes": sum(one.recipe.source == SEARCH_INDEX for one in removed),
            "thesauri": sum(bool(one.thesaurus_depth) for one in removed),
            "mentions": scalar(
                connection, "SELECT count(*) FROM wordstill.selection WHERE space_id = ANY (%s)", [ids]
            ),
        }
        if not dry_run:
            with connection.transaction():
                delete_spaces(connection, "name = ANY (%s)", [names])  # With the drafts of killed runs.
                connection.execute("DELETE FROM wordstill.sense WHERE space = ANY (%s)", [names])
                connection.execute("DELETE FROM wordstill.alignment WHERE ARRAY[space, other] && %s", [names])
            drop_retired_tables(connection)
    return Removal(counts, names, [one.name for one in kept if space in one.inputs])


def _with_own_inputs(space: Space, spaces: list[Space]) -> list[Space]:
    removed = {space.name: space}
    while more := {
        one.name: one
        for one in spaces
        if one.name not in removed
        and one.name.startswith(f"{space.name}.")
        and (readers := {other.name for other in spaces if one.name in other.inputs})
        and readers <= removed.keys()
    }:
        removed |= more
    return list(removed.values())


def pin_default(store: Store, name: str | None) -> str:
    """Keep `name` as the default space, whatever is built later. None lifts that. Return the default."""
    requirements.check_right_to_write(store.connection)
    found = find_space(store.connection, name)
    store.connection.execute(
        "INSERT INTO wordstill.default_space (name, pinned) VALUES (%s, %s) "
        "ON CONFLICT (only_row) DO UPDATE SET name = excluded.name, pinned = excluded.pinned",
        [found.name, name is not None],
    )
    return found.name
