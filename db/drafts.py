"""Draft, publish and delete spaces. Readers see a space whole or not at all."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa
from psycopg import sql
from sqlalchemy.dialects.postgresql import insert

from wordstill.db import bulk, locks
from wordstill.db.catalogue import execute
from wordstill.db.connection import Connection, scalar
from wordstill.db.corpora import check_name
from wordstill.db.errors import InputError
from wordstill.db.lineage import StoredRecipe
from wordstill.db.spaces import Space, space_or_none
from wordstill.db.tables import default_space, space, space_parent, space_word
from wordstill.db.vector_tables import LARGEST_VALUE, VectorTable, drop_retired_tables
from wordstill.db.vectors import Vectors, encode_halfvecs
from wordstill.db.verdicts import attach_verdicts

IS_DRAFT = space.c.published_at.is_(None)

_BEST_DEFAULT = """
    SELECT space FROM wordstill.spaces ORDER BY space IN (SELECT parent FROM wordstill.lineage), space_id DESC
"""

log = logging.getLogger(__name__)


@dataclass
class Draft:
    """A space under construction, which no view shows."""

    connection: Connection
    id: int
    name: str
    recipe: StoredRecipe
    inputs: Sequence[Space]
    previous: Space | None  # The space of its name, which it will replace.
    dimensions: int | None = None  # None until it has a table of vectors.

    @property
    def vectors(self) -> VectorTable:
        """The table of its vectors."""
        return VectorTable(self.id)

    @property
    def is_reordered(self) -> bool:
        """Whether its entries will put rare words later than their cosines would."""
        return self.recipe.has_every_word and self.recipe.has_vectors

    def set(self, **columns: Any) -> None:
        """Change columns of its row in the table `space`."""
        execute(self.connection, space.update().where(space.c.id == self.id).values(columns))

    def create_vectors(self, dimensions: int) -> None:
        """Make its table of vectors."""
        self.vectors.create(self.connection, self.name, dimensions)
        self.dimensions = dimensions

    def write_vectors(self, vectors: Vectors) -> None:
        """Add vectors to it. The first ones decide its width."""
        if not (fits := (np.abs(vectors.values) <= LARGEST_VALUE).all(axis=1)).all():
            word = vectors.words[int(fits.argmin())]
            raise InputError(f"The vector of {word!r} must hold finite numbers within ±{LARGEST_VALUE:,}.")
        if self.dimensions is None:
            self.create_vectors(vectors.values.shape[1])
        rows = zip(vectors.words, encode_halfvecs(vectors.values), strict=True)
        bulk.copy_rows(self.connection, self.vectors.name, ["word", "embedding"], rows)

    def copy_vectors(self, source: Space, words: list[str]) -> None:
        """Add the vectors that another space has for `words`, exactly as they are."""
        if self.dimensions is None:
            self.create_vectors(source.dimensions or 0)
        copy = sql.SQL(
            "INSERT INTO {} (word, embedding) "
            "SELECT word, embedding FROM {} WHERE word IN (SELECT unnest(%b::text[]))"
        )
        self.connection.execute(copy.format(self.vectors.identifier, source.vectors.identifier), [words])

    def publish(self, *, default_if_first: bool = True) -> None:
        """Put the draft in the place of any space of its name, in one transaction."""
        connection = self.connection
        # With no statistics on the new words, the planner joins them in quadratic time.
        connection.execute("ANALYZE (SKIP_LOCKED) wordstill.space_word")
        if self.dimensions is not None:
            # In a transaction of its own, so that whoever sees the new space also knows of its table.
            self.vectors.attach(connection, self.name, self.dimensions)
        with connection.transaction():
            delete_spaces(connection, space.c.name == self.name, ~IS_DRAFT)
            self.set(recipe=self.recipe.to_json(), dimensions=self.dimensions, words=count_words(self.id))
            self.set(is_reordered=self.is_reordered, published_at=sa.func.clock_timestamp())
            if default_if_first and not execute(connection, default_space.select()):
                set_default(connection, self.name)
            attach_verdicts(connection, self.name, self.id, has_vectors=self.dimensions is not None)


@contextmanager
def claim_spaces(
    connection: Connection, names: Collection[str], inputs: Collection[str] = ()
) -> Iterator[None]:
    """Be the only writer of the spaces `names`, and keep other commands from changing `inputs`.

    What a killed command left under those names is cleared away first, and replaced tables at the end.
    """
    with locks.writing(connection), ExitStack() as held:
        for name in sorted({*map(check_name, names), *inputs}):  # One order for all, against deadlocks.
            held.enter_context(locks.hold(connection, f"the space {name}", shared=name not in names))
        delete_spaces(connection, space.c.name.in_(names), IS_DRAFT)
        yield
    drop_retired_tables(connection)


@contextmanager
def draft_space(
    connection: Connection, name: str, recipe: StoredRecipe, inputs: Sequence[Space] = ()
) -> Iterator[Draft]:
    """Start a space under a claimed name. Unless it is published, it is discarded on the way out."""
    new = space.insert().values(name=name, recipe={}).returning(space.c.id)
    previous = space_or_none(connection, name)
    draft = Draft(connection, execute(connection, new)[0].id, name, recipe, inputs, previous)
    try:
        for position, parent in enumerate(inputs):
            link = space_parent.insert().values(space_id=draft.id, position=position, parent_id=parent.id)
            execute(connection, link)
        _inherit(draft)
        yield draft
    finally:
        if connection.is_usable:
            delete_spaces(connection, space.c.id == draft.id, IS_DRAFT)


def _inherit(draft: Draft) -> None:
    """Give a draft the corpus, and the folding of words, of the first input that has each."""
    for parent in reversed(draft.inputs):
        inherited = sa.select(space.c.corpus_id, space.c.language, space.c.rules).filter_by(id=parent.id)
        (own,) = execute(draft.connection, inherited)
        if own.corpus_id:
            draft.set(corpus_id=own.corpus_id, corpus_words=parent.corpus_words)
        if own.language:
            draft.set(language=own.language, rules=own.rules)


def delete_spaces(connection: Connection, *conditions: sa.ColumnElement[bool]) -> None:
    """Delete the spaces and drafts that meet all `conditions`, and retire their tables.

    If that leaves none with the default's name, the newest space that is no input takes its place.
    """
    delete = space.delete().where(*conditions).returning(space.c.id, space.c.name, space.c.published_at)
    with connection.transaction():
        for gone in execute(connection, delete):
            VectorTable(gone.id).retire(connection, gone.name if gone.published_at else None)
        is_lost = default_space.c.name.not_in(sa.select(space.c.name))
        lost = execute(connection, default_space.delete().where(is_lost).returning(default_space.c.name))
        if lost and (name := scalar(connection, _BEST_DEFAULT)):
            set_default(connection, name)


def count_words(space_id: int) -> sa.ScalarSelect[int]:
    """Return a subquery for the number of words in a space."""
    return sa.select(sa.func.count()).where(space_word.c.space_id == space_id).scalar_subquery()


def set_default(connection: Connection, name: str) -> None:
    """Make `name` the default space, unless the user has pinned one."""
    may_change = ~default_space.c.pinned & (default_space.c.name != name)
    new = insert(default_space).values(only_row=True, name=name)
    upsert = new.on_conflict_do_update(index_elements=["only_row"], set_={"name": name}, where=may_change)
    if execute(connection, upsert.returning(default_space.c.name)):
        log.info("The default space is now %s.", name)
