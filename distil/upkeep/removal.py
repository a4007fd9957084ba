"""Remove a space."""

from wordstill.db import locks, tables
from wordstill.db.catalogue import execute
from wordstill.db.connection import Connection, scalar
from wordstill.db.drafts import delete_spaces, set_default
from wordstill.db.maintenance.deleting import Removal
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
        going = _with_own_inputs(find_space(connection, space), spaces)
        names, ids = [one.name for one in going], [one.id for one in going]
        staying = [one for one in spaces if one.name not in names]
        counts = {
            "spaces": len(going),
            "word vectors": sum(one.words for one in going if one.dimensions),
            "thesauri": sum(bool(one.thesaurus_depth) for one in going),
            "mentions": scalar(
                connection, "SELECT count(*) FROM wordstill.selection WHERE space_id = ANY (%s)", [ids]
            ),
        }
        if not dry_run:
            _delete(connection, going, staying)
            drop_retired_tables(connection)
    return Removal(counts, names, [one.name for one in staying if space in one.inputs])


def _with_own_inputs(space: Space, spaces: list[Space]) -> list[Space]:
    going = {space.name: space}
    while more := {
        one.name: one
        for one in spaces
        if one.name not in going
        and one.name.startswith(f"{space.name}.")
        and (readers := {other.name for other in spaces if one.name in other.inputs})
        and readers <= going.keys()
    }:
        going |= more
    return list(going.values())


def _delete(connection: Connection, going: list[Space], staying: list[Space]) -> None:
    """Delete spaces. If the default is among them, the newest space that is no input takes its place."""
    with connection.transaction():
        delete_spaces(connection, tables.space.c.id.in_([one.id for one in going]))
        if any(one.is_default for one in going):
            execute(connection, tables.default_space.delete())
            inputs = {name for one in staying for name in one.inputs}
            if staying:
                set_default(connection, max(staying, key=lambda one: (one.name not in inputs, one.id)).name)
