"""List the concepts of a space, with their links."""

from wordstill.db import sqlfile
from wordstill.db.connection import Row, scalar
from wordstill.db.errors import NotFound
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.headwords import headword, reading

_HAS_FACTS = "SELECT true FROM wordstill.word_fact WHERE space_id = %s LIMIT 1"


def concepts(
    store: Store, word: str | None = None, k: int | None = None, *, space: str | None = None
) -> list[Row]:
    """Return a space's first `k` concepts or all, the field's best terms first, or those that `word` names.

    `word` is a label in any form, or an id. A row has the columns of the view `wordstill.concepts`, and the
    labels of its `broader`, `narrower`, `related` and `contrast` concepts.
    """
    with reading(store.connection, space) as found:
        values = {"name": found.name, "space": found.id, "k": k if k is None else check_count("-k", k)}
        listing = sqlfile.load(__file__, "list_concepts")
        listed = listing.run(store.connection, values | {"word": word and word.replace("\0", "")})
        if not listed and not scalar(store.connection, _HAS_FACTS, [found.id]):
            command = ["distil", "judge", "--space", found.name]
            raise NotFound(f"The space {found.name} has no concepts yet. Run:", command=command)
        if not listed and word is not None:
            own = headword(store.connection, found, word)
            if not (listed := listing.run(store.connection, values | {"word": own})):
                cause = f"{own!r} is in no concept: it is private, rejected, or no term of the field."
                raise NotFound(f"{cause} `query thesaurus` has its entry.")
    return listed
