"""Find, draft and publish spaces. A space is visible whole or not at all."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

import psycopg
from psycopg.types.json import Jsonb

from wordstill.db import locks
from wordstill.db.connection import Connection, is_usable, rows, scalar
from wordstill.db.console.progress import some_of
from wordstill.db.corpora import check_name
from wordstill.db.errors import InputError, NotFound
from wordstill.db.server import requirements
from wordstill.db.vector_tables import VectorTable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Space:
    id: int
    name: str
    corpus: str | None
    recipe: dict[str, Any]
    dimensions: int | None
    words: int
    thesaurus_depth: int | None
    is_default: bool

    @property
    def vectors(self) -> VectorTable:
        return VectorTable(self.id)

    @property
    def inputs(self) -> list[str]:
        """The names of the spaces that it was made from."""
        return [parent["space"] for parent in self.recipe.get("from", [])]


def recipes_within(recipe: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A stored recipe, and those of all the steps before it."""
    yield recipe
    for parent in recipe.get("from", []):
        yield from recipes_within(parent["recipe"])


def all_spaces(connection: Connection) -> list[Space]:
    found = rows(
        connection,
        "SELECT space_id AS id, space AS name, corpus, recipe, dimensions, words, "
        "thesaurus_depth, is_default FROM wordstill.spaces ORDER BY space",
    )
    return [Space(**row) for row in found]


def find_space(connection: Connection, name: str | None = None) -> Space:
    """The space called `name`, or else the default one."""
    spaces = all_spaces(connection)
    for space in spaces:
        if space.name == name or (name is None and space.is_default):
            return space
    if not spaces:
        has_corpus = scalar(connection, "SELECT true FROM wordstill.corpus LIMIT 1")
        first = "" if has_corpus else "`ingest wikipedia`, then "
        raise NotFound(f"The store has no space yet. Build one with {first}`distil run`.")
    if name is None:
        raise NotFound("The store has no default space yet. Finish the run, or name a space with --space.")
    raise NotFound(f"No space is named {name!r}. The store has: {some_of([s.name for s in spaces])}.")


def require_vectors(space: Space) -> Space:
    if space.dimensions is None:
        raise InputError(
            f"{space.name} is a fused thesaurus, and has no vectors. "
            "Use one of the spaces that it was made from, or join those with `distil combine`."
        )
    return space


def words_in(connection: Connection, name: str, most: int | None = None) -> list[str]:
    """The words of a space, most frequent first."""
    listed = (
        "SELECT word FROM wordstill.space_word WHERE space_id = %s "
        "ORDER BY frequency DESC NULLS LAST, position, word LIMIT %s"
    )
    return [word for (word,) in connection.execute(listed, [find_space(connection, name).id, most])]


def support_words(connection: Connection, space: Space) -> set[str]:
    """Those that nobody asked for, which only steady a fit."""
    listed = "SELECT word FROM wordstill.space_word WHERE space_id = %s AND is_support"
    return {word for (word,) in connection.execute(listed, [space.id])}


def current_build(connection: Connection, space: Space) -> int | None:
    """The id of its stored thesaurus."""
    current = "SELECT id FROM wordstill.thesaurus_build WHERE space_id = %s AND is_current"
    build: int | None = scalar(connection, current, [space.id])
    return build


def spellings_in(connection: Connection, space: Space, words: Sequence[str]) -> list[str | None]:
    """How the space spells each word, or None for one that it lacks."""
    found = connection.execute(
        "SELECT wordstill.find_word(%s, word) FROM unnest(%b::text[]) WITH ORDINALITY AS given (word, place) "
        "ORDER BY place",
        [space.id, [word.replace("\0", "") for word in words]],
    )
    return [spelling for (spelling,) in found]


def set_default(connection: Connection, name: str) -> None:
    """Make `name` the default space, unless the user has pinned one."""
    changed = connection.execute(
        "INSERT INTO wordstill.default_space AS old (name) VALUES (%s) ON CONFLICT (only_row) "
        "DO UPDATE SET name = excluded.name WHERE NOT old.pinned AND old.name <> excluded.name",
        [name],
    )
    if changed.rowcount:
        log.info("The default space is now %s.", name)


@dataclass(frozen=True)
class Draft:
    """A space under construction, which no view shows."""

    connection: Connection
    id: int
    name: str

    @property
    def vectors(self) -> VectorTable:
        return VectorTable(self.id)

    def set_encoder(self, encoder_id: int, topic_model_id: int | None = None) -> None:
        update = "UPDATE wordstill.space SET encoder_id = %s, topic_model_id = %s WHERE id = %s"
        self.connection.execute(update, [encoder_id, topic_model_id, self.id])

    def publish(self, dimensions: int | None, *, as_default: bool = False, if_first: bool = True) -> None:
        """Swap the draft in for any space of its name, in one transaction.

        With `if_first`, it becomes the default of a store that has none.
        """
        # With no statistics on the new words, the planner joins them in quadratic time.
        self.connection.execute("ANALYZE (SKIP_LOCKED) wordstill.space_word")
        swap_spaces(self.connection, lambda: self._swap_in(dimensions, as_default, if_first))

    def _swap_in(self, dimensions: int | None, as_default: bool, if_first: bool) -> None:
        connection = self.connection
        published = "SELECT id FROM wordstill.space WHERE name = %s AND published_at IS NOT NULL"
        if (earlier := scalar(connection, published, [self.name])) is not None:
            connection.execute("DELETE FROM wordstill.space WHERE id = %s", [earlier])
        connection.execute(
            "UPDATE wordstill.space SET published_at = now(), dimensions = %s, "
            "words = (SELECT count(*) FROM wordstill.space_word WHERE space_id = space.id) WHERE id = %s",
            [dimensions, self.id],
        )
        wait_briefly(connection)
        if earlier is not None:
            VectorTable(earlier).withdraw(connection)
        if dimensions is not None:
            self.vectors.attach(connection, self.name, dimensions)
        if as_default or (if_first and not scalar(connection, "SELECT true FROM wordstill.default_space")):
            set_default(connection, self.name)


def swap_spaces(connection: Connection, change: Callable[[], None]) -> None:
    """Make a change to the vector tables in one transaction, and again if it could not get its locks."""
    with locks.hold(connection, "the list of spaces"):
        for attempt in count(1):
            try:
                with connection.transaction():
                    return change()
            except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
                if attempt == 5:
                    log.info("Waiting for another client's transaction on wordstill.word_vectors to end.")
                time.sleep(0.5)


def wait_briefly(connection: Connection) -> None:
    """New readers queue behind a waiting lock, so a change of spaces gives up soon and tries again."""
    connection.execute("SET LOCAL lock_timeout = '250ms'")


@contextmanager
def claim_name(connection: Connection, name: str) -> Iterator[None]:
    """Be the only writer of the space `name`, and clear away what a killed one left."""
    requirements.check_right_to_write(connection)
    with locks.hold(connection, f"the space {check_name(name)}"):
        _discard_drafts(connection, name)
        yield


@contextmanager
def draft_space(
    connection: Connection, name: str, recipe: Mapping[str, Any], corpus_id: int | None = None
) -> Iterator[Draft]:
    """Start a space under a claimed name. Unless it is published, it is discarded on the way out."""
    insert = "INSERT INTO wordstill.space (name, corpus_id, recipe) VALUES (%s, %s, %s) RETURNING id"
    draft = Draft(connection, scalar(connection, insert, [name, corpus_id, Jsonb(recipe)]), name)
    if corpus_id is not None:
        connection.execute(
            "UPDATE wordstill.space SET corpus_words = corpus.words FROM wordstill.corpus "
            "WHERE space.id = %s AND corpus.id = corpus_id",
            [draft.id],
        )
    try:
        yield draft
    finally:
        if is_usable(connection):
            _discard_drafts(connection, name)


def _discard_drafts(connection: Connection, name: str) -> None:
    with connection.transaction():
        delete = "DELETE FROM wordstill.space WHERE name = %s AND published_at IS NULL RETURNING id"
        for (space_id,) in connection.execute(delete, [name]).fetchall():
            VectorTable(space_id).drop(connection)
