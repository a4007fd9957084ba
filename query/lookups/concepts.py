"""List the concepts of a space, with their links."""

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.errors import NotFound
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.headwords import reading


def concepts(store: Store, word: str | None = None, *, k: int = 0, space: str | None = None) -> list[Row]:
    """Return a space's first `k` concepts (0: all), the best terms first, or those that a label or id names.

    A row has the columns of `wordstill.concepts`, and the labels of the linked concepts under each relation.
    """
    with reading(store.connection, space) as found:
        values = {"name": found.name, "k": check_count("-k", k, 0) or None, "word": word}
        if listed := sqlfile.load(__file__, "list_concepts").run(store.connection, values):
            return listed
    if word is not None:
        raise NotFound(f"{word!r} names no concept of {found.name}. `query concepts` lists them all.")
    raise NotFound(f"{found.name} has no concepts: it has no terms of a field, or needs `distil judge`.")
