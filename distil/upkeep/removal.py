"""Remove a space."""

from wordstill.db import locks
from wordstill.db.connection import Connection, scalar
from wordstill.db.maintenance.deleting import Removal
from wordstill.db.server import requirements
from wordstill.db.spaces import Space, all_spaces, find_space, set_default, swap_spaces, wait_briefly
from wordstill.db.store import Store


def remove_space(store: Store, space: str, *, dry_run: bool = False) -> Removal:
    """Its own inputs (NAME.context and so on) go too, unless another space reads them.

    Spaces made from it go on answering. Token vectors stay until `prune`.
    """
    connection = store.connection
    requirements.check_right_to_write(connection)
    with locks.hold_store(connection):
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
            swap_spaces(connection, lambda: _delete(connection, going, staying))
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
    connection.execute("DELETE FROM wordstill.space WHERE id = ANY (%s)", [[one.id for one in going]])
    if any(one.is_default for one in going):
        connection.execute("DELETE FROM wordstill.default_space")
        if staying:
            inputs = {name for one in staying for name in one.inputs}
            set_default(connection, max(staying, key=lambda one: (one.name not in inputs, one.id)).name)
    wait_briefly(connection)
    for one in going:
        one.vectors.withdraw(connection)
