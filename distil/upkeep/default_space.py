"""Pin the default space."""

from wordstill.db.server import requirements
from wordstill.db.spaces import find_space
from wordstill.db.store import Store


def pin_default(store: Store, name: str | None) -> str:
    """Keep `name` as the default space, whatever is built later. None lifts that. Return the default."""
    requirements.check_right_to_write(store.connection)
    found = find_space(store.connection, name)
    store.connection.execute(
        "INSERT INTO wordstill.default_space (name, pinned) VALUES (%s, %s) ON CONFLICT (only_row) "
        "DO UPDATE SET name = excluded.name, pinned = excluded.pinned",
        [found.name, name is not None],
    )
    return found.name
