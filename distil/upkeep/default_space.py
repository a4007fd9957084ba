"""Pin the default space."""

from sqlalchemy.dialects.postgresql import insert

from wordstill.db.catalogue import execute
from wordstill.db.server import requirements
from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.db.tables import default_space


def pin_default(store: Store, name: str | None) -> str:
    """Keep `name` as the default space, whatever is built later. None lifts that. Return the default."""
    requirements.check_right_to_write(store.connection)
    found = find_space(store.connection, name)
    values = {"only_row": True, "name": found.name, "pinned": name is not None}
    upsert = (
        insert(default_space).values(values).on_conflict_do_update(index_elements=["only_row"], set_=values)
    )
    execute(store.connection, upsert)
    return found.name
