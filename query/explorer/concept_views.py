"""Define the tree of concepts and the page of each, and the same as JSON."""

from functools import partial
from typing import Literal

from wordstill import query
from wordstill.db import sqlfile
from wordstill.db.connection import Row, rows
from wordstill.db.errors import NotFound
from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.query.explorer import shapes
from wordstill.query.explorer.api import add_look_up
from wordstill.query.explorer.pages import page
from wordstill.query.explorer.parameters import LARGEST_PAGE, FarOffset, Name

CONCEPTS_PER_PAGE = 50


def linked_concepts(
    store: Store,
    concept_id: str | None = None,
    relation: Literal["narrower", "broader", "related", "contrast"] = "narrower",
    n: int = CONCEPTS_PER_PAGE,
    offset: int = 0,
    space: str | None = None,
) -> list[Row]:
    """Return the top concepts, or those that have a `relation` to one. The field's best come first."""
    values = {"space": find_space(store.connection, space).name, "n": n, "offset": offset}
    values |= {"concept_id": concept_id, "relation": relation}
    return sqlfile.load(__file__, "linked_concepts").run(store.connection, values)


add_look_up("concepts", query.concepts, list[shapes.Concept], ranked=True, k=CONCEPTS_PER_PAGE)
add_look_up("tree", linked_concepts, list[shapes.Branch])


@page("/concepts", "concepts.html")
def concept_page(store: Store, concept_id: Name = None, space: Name = None, offset: FarOffset = 0) -> Row:
    """Gather the top concepts, or one with its links and a path that goes through each first parent."""
    space = find_space(store.connection, space).name
    linked = partial(linked_concepts, store, space=space)
    shown = {"tree": linked(concept_id, n=CONCEPTS_PER_PAGE + 1, offset=offset), "step": CONCEPTS_PER_PAGE}
    if concept_id is None:
        return shown
    own = "SELECT * FROM wordstill.concepts WHERE space = %s AND concept_id = %s"
    if not (found := rows(store.connection, own, [space, concept_id])):
        raise NotFound(f"{space} has no concept {concept_id!r}. It may have been merged. Look its word up.")
    links = {one: linked(concept_id, one, LARGEST_PAGE) for one in ("broader", "related", "contrast")}
    path = links["broader"][:1]
    while path and (above := linked(path[0]["concept_id"], "broader", 1)) and above[0] not in path:
        path = above + path
    return shown | {"concept": found[0], "links": links, "path": path}
