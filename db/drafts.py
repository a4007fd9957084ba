"""Draft, publish and delete spaces. Readers see a space whole or not at all."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from psycopg.types.json import Jsonb

from wordstill.db import bulk, locks, sqlfile
from wordstill.db.connection import Connection, Parameters, column, scalar
from wordstill.db.console.messages import log
from wordstill.db.corpora import check_name
from wordstill.db.errors import InputError
from wordstill.db.lineage import IMPORT, StoredRecipe
from wordstill.db.search import prepare_search
from wordstill.db.spaces import Space, find_space, space_or_none
from wordstill.db.store import Store
from wordstill.db.vector_tables import LARGEST_VALUE, VectorTable, drop_retired_tables
from wordstill.db.vectors import Matrix, TopicKey, Vectors, encode_halfvecs
from wordstill.db.verdicts import attach_verdicts

IS_DRAFT = "published_at IS NULL"

_BEST_DEFAULT = """
    SELECT space FROM wordstill.spaces ORDER BY space IN (SELECT parent FROM wordstill.lineage), space_id DESC
"""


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
    kept: frozenset[str] = frozenset()  # The words that are to keep the vectors that `previous` has.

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
        update_space(self.connection, self.id, **columns)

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

    def write_topic_vectors(self, keys: list[TopicKey], values: Matrix) -> None:
        """Add topic vectors to it."""
        rows = ((self.id, *key, vector) for key, vector in zip(keys, encode_halfvecs(values), strict=True))
        columns = ["space_id", "word", "topic", "share", "embedding"]
        bulk.copy_rows(self.connection, "wordstill.topic_vector", columns, rows)

    def fill(self, dimensions: int, batches: Iterable[Vectors]) -> None:
        """Give an empty draft its vectors, words and aliases. No word may come twice; their order is kept."""
        columns, positions = ["space_id", "position", "word"], count(1)
        with self.connection.transaction():
            self.create_vectors(dimensions)
            for batch in batches:
                self.write_vectors(batch)
                listed = ((self.id, next(positions), word) for word in batch.words)
                bulk.copy_rows(self.connection, "wordstill.space_word", columns, listed)
            sqlfile.load(__file__, "alias_imported_words").run(self.connection, {"space": self.id})

    def copy_vectors(self, source: Space, words: list[str]) -> None:
        """Add the vectors that another space has for `words`, exactly as they are."""
        if self.dimensions is None:
            self.create_vectors(source.dimensions or 0)
        rows = f"SELECT word, embedding FROM {source.vectors.name} WHERE word IN (SELECT unnest(%b::text[]))"
        self.connection.execute(f"INSERT INTO {self.vectors.name} (word, embedding) {rows}", [words])

    def copy_kept(self) -> None:
        """Add what it keeps of the previous space: those vectors, and the fit that made them."""
        if self.kept and self.previous:
            self.copy_vectors(self.previous, list(self.kept))
            self.connection.execute(
                "INSERT INTO wordstill.transform SELECT %s, name, content FROM wordstill.transform "
                "WHERE space_id = %s ON CONFLICT DO NOTHING",
                [self.id, self.previous.id],
            )

    def words_with_vectors(self) -> frozenset[str]:
        """Return the words that its own table has a vector for so far."""
        listed = f"SELECT word FROM {self.vectors.name}"
        return frozenset(column(self.connection, listed) if self.dimensions else ())

    def publish(self, *, default_if_first: bool = True) -> None:
        """Put the draft in the place of any space of its name, in one transaction."""
        connection = self.connection
        # With no statistics on the new words, the planner joins them in quadratic time.
        connection.execute("ANALYZE (SKIP_LOCKED) wordstill.space_word")
        if self.dimensions is not None:
            # In a transaction of its own, so that whoever sees the new space also knows of its table.
            self.vectors.attach(connection, self.name, self.dimensions)
        with connection.transaction():
            delete_spaces(connection, f"name = %s AND NOT {IS_DRAFT}", [self.name])
            words, now = count_words(connection, self.id), scalar(connection, "SELECT clock_timestamp()")
            self.set(recipe=self.recipe.to_json(), dimensions=self.dimensions, words=words)
            self.set(is_reordered=self.is_reordered, published_at=now)
            if self.recipe.kind == IMPORT:  # Only a build fits them again.
                connection.execute("DELETE FROM wordstill.alignment WHERE %s IN (space, other)", [self.name])
            if default_if_first and not scalar(connection, "SELECT true FROM wordstill.default_space"):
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
        delete_spaces(connection, f"name = ANY (%s) AND {IS_DRAFT}", [list(names)])
        yield
    drop_retired_tables(connection)


@contextmanager
def draft_space(
    connection: Connection, name: str, recipe: StoredRecipe, inputs: Sequence[Space] = ()
) -> Iterator[Draft]:
    """Start a space under a claimed name. Unless it is published, it is discarded on the way out."""
    new = "INSERT INTO wordstill.space (name, recipe) VALUES (%s, '{}') RETURNING id"
    previous = space_or_none(connection, name)
    draft = Draft(connection, scalar(connection, new, [name]), name, recipe, inputs, previous)
    try:
        links = ((draft.id, position, parent.id) for position, parent in enumerate(inputs))
        bulk.copy_rows(connection, "wordstill.space_parent", ["space_id", "position", "parent_id"], links)
        _inherit(draft)
        yield draft
    finally:
        if connection.is_usable:
            delete_spaces(connection, f"id = %s AND {IS_DRAFT}", [draft.id])


def _inherit(draft: Draft) -> None:
    """Give a draft the corpus, and the folding of words, of the first input that has each."""
    for parent in reversed(draft.inputs):
        inherited = "SELECT corpus_id, language, rules FROM wordstill.space WHERE id = %s"
        ((corpus_id, language, rules),) = draft.connection.execute(inherited, [parent.id])
        if corpus_id:
            draft.set(corpus_id=corpus_id, corpus_words=parent.corpus_words)
        if language:
            draft.set(language=language, rules=rules)


def update_space(connection: Connection, space_id: int, **columns: Any) -> None:
    """Change columns of the row of a space or a draft. A dictionary is stored as JSON."""
    changes = ", ".join(f"{name} = %s" for name in columns)
    values = [Jsonb(value) if isinstance(value, dict) else value for value in columns.values()]
    connection.execute(f"UPDATE wordstill.space SET {changes} WHERE id = %s", [*values, space_id])


def delete_spaces(connection: Connection, condition: str, parameters: Parameters = None) -> None:
    """Delete the spaces and drafts that meet `condition`, and retire their tables.

    If that leaves none with the default's name, the newest space that is no input takes its place.
    """
    delete = f"DELETE FROM wordstill.space WHERE {condition} RETURNING id, name, published_at"
    with connection.transaction():
        for space_id, name, published_at in connection.execute(delete, parameters):
            VectorTable(space_id).retire(connection, name if published_at else None)
        lost = "DELETE FROM wordstill.default_space WHERE name NOT IN (SELECT name FROM wordstill.space)"
        if connection.execute(lost).rowcount and (name := scalar(connection, _BEST_DEFAULT)):
            set_default(connection, name)


def count_words(connection: Connection, space_id: int) -> int:
    """Return the number of words in a space or a draft."""
    counted = "SELECT count(*) FROM wordstill.space_word WHERE space_id = %s"
    return int(scalar(connection, counted, [space_id]))


def set_default(connection: Connection, name: str) -> None:
    """Make `name` the default space, unless the user has pinned one."""
    upsert = (
        "INSERT INTO wordstill.default_space AS own (name) VALUES (%s) ON CONFLICT (only_row) "
        "DO UPDATE SET name = excluded.name WHERE NOT own.pinned AND own.name <> excluded.name"
    )
    if connection.execute(upsert, [name]).rowcount:
        log.info("The default space is now %s.", name)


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
        if not replace and draft.previous:
            raise InputError(f"There is already a space named {name!r}. Pass replace=True, or another name.")
        draft.fill(dimensions, [Vectors(list(vectors), values)])
        prepare_search(store, draft.vectors, dimensions)
        draft.publish()
    return find_space(connection, name)
