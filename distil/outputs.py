"""A space that a command is about to build: whether it is there already, and how it is finished."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

from wordstill.db.connection import Connection
from wordstill.db.errors import InputError
from wordstill.db.search import prepare_search, search_effort
from wordstill.db.spaces import Draft, Space, all_spaces
from wordstill.db.store import Store
from wordstill.db.vector_tables import FEWEST_WORDS_FOR_INDEX
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH, fill_thesaurus


class Role(Flag):
    """What a space is given."""

    INTERMEDIATE = 0
    INDEX = auto()
    THESAURUS = auto()
    DEFAULT_IF_FIRST = auto()
    DEFAULT = auto()
    AS_BEFORE = auto()  # Whatever index and thesaurus the space that it replaces had.
    UNCHANGED_WORDS = auto()  # That space's work on the words that the corpus has hardly changed.
    NEW_BUILD = auto()  # Even if that space has its recipe.
    RESULT = INDEX | THESAURUS | DEFAULT_IF_FIRST

    @staticmethod
    def of_step(thesaurus: bool) -> "Role":
        return Role.RESULT if thesaurus else Role.DEFAULT_IF_FIRST


@dataclass(frozen=True)
class Output:
    name: str
    resolved: dict[str, Any]  # Stored with the space. Two runs are the same if these are equal.
    role: Role

    def is_built(self, connection: Connection, *, replace: bool) -> bool:
        """Whether the space already has this recipe. Another one there needs `replace`."""
        stored = self.stored(connection)
        # A user's own SQL may read tables that have changed since.
        if stored is None or Role.NEW_BUILD in self.role or (replace and "strategy_sql" in self.resolved):
            return False
        earlier = stored.recipe
        if stored.corpus is None and "corpus" in earlier:  # Another has taken the name of its removed corpus.
            earlier = earlier | {"corpus": None}
        if earlier == self.resolved:
            return True
        if not replace:
            raise InputError(
                f"The space {self.name} exists with another recipe (it differs in: "
                f"{', '.join(sorted(_differences(earlier, self.resolved)))}). "
                "Add --replace to rebuild it, or --name NAME to keep both."
            )
        return False

    def publish(self, store: Store, draft: Draft, dimensions: int | None) -> None:
        """`dimensions` is None for a draft that holds a thesaurus alone."""
        depth = DEFAULT_DEPTH if Role.THESAURUS in self.role else None
        indexed, exact, earlier = Role.INDEX in self.role, False, self.stored(store.connection)
        if earlier and self.role is Role.INTERMEDIATE:
            depth = earlier.thesaurus_depth  # Someone asked for it.
        if earlier and Role.AS_BEFORE in self.role:
            depth, indexed = earlier.thesaurus_depth, earlier.vectors.has_index(store.connection)
            exact = earlier.words >= FEWEST_WORDS_FOR_INDEX and not search_effort(store.connection, earlier)
        if dimensions is not None:
            if depth:
                fill_thesaurus(store, draft.vectors, dimensions, depth, exact=exact)
            elif indexed:
                prepare_search(store, draft.vectors, dimensions)
            else:
                draft.vectors.analyse(draft.connection)
        draft.publish(
            dimensions, as_default=Role.DEFAULT in self.role, if_first=Role.DEFAULT_IF_FIRST in self.role
        )

    def complete(self, store: Store) -> bool:
        """Give the built space a thesaurus if it should have one and has none. Return whether it did."""
        space = self.stored(store.connection)
        if (
            space is None
            or space.dimensions is None
            or space.thesaurus_depth
            or Role.THESAURUS not in self.role
        ):
            return False
        fill_thesaurus(store, space.vectors, space.dimensions, DEFAULT_DEPTH)
        return True

    def stored(self, connection: Connection) -> Space | None:
        return next((space for space in all_spaces(connection) if space.name == self.name), None)


def _differences(earlier: dict[str, Any], later: dict[str, Any]) -> set[str]:
    """The settings that differ, in the step itself or in those before it."""
    if earlier.get("step") != later.get("step") or len(earlier.get("from", ())) != len(later.get("from", ())):
        return {"its steps"}
    keys = {key for key in earlier | later if key != "from" and earlier.get(key) != later.get(key)}
    for old, new in zip(earlier.get("from", ()), later.get("from", ()), strict=True):
        inner = _differences(old["recipe"], new["recipe"]) if old["space"] == new["space"] else {"name"}
        keys |= {key if " of its input " in key else f"{key} of its input {old['space']}" for key in inner}
    return keys
