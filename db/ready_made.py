"""Store vectors that were made elsewhere as a space."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from wordstill.db import bulk, sqlfile
from wordstill.db.drafts import Draft, claim_spaces, draft_space
from wordstill.db.errors import InputError
from wordstill.db.lineage import StoredRecipe
from wordstill.db.search import prepare_search
from wordstill.db.spaces import Space, find_space, space_or_none
from wordstill.db.store import Store
from wordstill.db.vectors import Vectors


def add_space(
    store: Store, name: str, vectors: Mapping[str, Sequence[float]], *, replace: bool = False
) -> Space:
    """Store ready-made word vectors as a space, with an index but no thesaurus."""
    widths = {len(vector) for vector in vectors.values()}
    if len(widths) != 1:
        raise InputError(f"A space needs vectors of one width; these have {sorted(widths)}.")
    with np.errstate(over="ignore"):  # Infinity is refused by name when it is written.
        values = np.array(list(vectors.values()), dtype=np.float32)
    connection, dimensions = store.connection, widths.pop()
    recipe = StoredRecipe(source="add_space")
    with claim_spaces(connection, [name]), draft_space(connection, name, recipe) as draft:
        if not replace and space_or_none(connection, name):
            raise InputError(f"There is already a space named {name!r}. Pass replace=True, or another name.")
        fill_draft(draft, dimensions, [Vectors(list(vectors), values)])
        prepare_search(store, draft.vectors, dimensions)
        draft.publish()
    return find_space(connection, name)


def fill_draft(draft: Draft, dimensions: int, batches: Iterable[Vectors]) -> None:
    """Give an empty draft its vectors, words and aliases. No word may come twice; their order is kept."""
    connection, written = draft.connection, 0
    columns = ["space_id", "position", "word"]
    with connection.transaction():
        draft.create_vectors(dimensions)
        for batch in batches:
            draft.write_vectors(batch)
            listed = ((draft.id, *placed) for placed in enumerate(batch.words, written + 1))
            bulk.copy_rows(connection, "wordstill.space_word", columns, listed)
            written += len(batch.words)
        sqlfile.load(__file__, "alias_imported_words").run(connection, {"space": draft.id})
