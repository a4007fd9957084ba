"""Find published spaces and their words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wordstill.db.connection import Connection, Row, column, rows, scalar
from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError, NotFound
from wordstill.db.lineage import NamedRecipe, StoredRecipe
from wordstill.db.vector_tables import VectorTable

_SPACES = """
    SELECT id, name, corpus, corpus_words, spaces.dimensions, spaces.words, thesaurus_depth, is_default,
           ef_search, precision_bits, is_reordered, judging, min_confidence, recipe_name, recipe_edition,
           coalesce(language, judging ->> 'language', 'en') AS language
    FROM wordstill.spaces JOIN wordstill.space ON id = space_id
"""
# Most words are given as the space spells them, and that look-up is far quicker than a call.
_SPELLINGS = """
    SELECT coalesce((SELECT word FROM wordstill.space_word WHERE space_id = %s AND word = typed COLLATE "C"),
                    wordstill.find_word(%s, typed))
    FROM unnest(%b::text[]) WITH ORDINALITY AS given (typed, place) ORDER BY place
"""


@dataclass(frozen=True)
class Space:
    """A published space: a named set of word vectors, with its thesaurus and its recipe."""

    connection: Connection = field(repr=False, compare=False)
    id: int
    name: str
    corpus: str | None
    corpus_words: int | None  # The corpus's size at the time. None if the user chose the vocabulary's size.
    dimensions: int | None  # None if it has only a thesaurus.
    words: int
    thesaurus_depth: int | None
    is_default: bool
    ef_search: int | None  # None if searches are exact.
    precision_bits: int | None
    is_reordered: bool  # Whether its entries put rare words later than their cosines would.
    judging: Row | None = field(compare=False)  # The settings by which its entries were judged, if they were.
    min_confidence: float  # Of a sure synonym. Earlier releases judged on another scale.
    recipe_name: str | None
    recipe_edition: int | None
    language: str  # Its corpus's, or the one that it was judged in, or English.

    @property
    def built_by(self) -> NamedRecipe | None:
        """The named recipe of which it is the result, if any."""
        return NamedRecipe(self.recipe_name, self.recipe_edition or 1) if self.recipe_name else None

    @cached_property
    def recipe(self) -> StoredRecipe:
        """The stored recipe. It is read only when needed, since it may list many words."""
        stored = scalar(self.connection, "SELECT recipe FROM wordstill.space WHERE id = %s", [self.id])
        if stored is None:
            raise NotFound(f"The space {self.name} has just been replaced or removed. Try again.")
        return StoredRecipe.from_json(stored)

    @property
    def vectors(self) -> VectorTable:
        """The table of its vectors."""
        return VectorTable(self.id)

    @property
    def inputs(self) -> list[str]:
        """The names of the spaces that it was made from."""
        return [name for name, _ in self.recipe.inputs]


def all_spaces(connection: Connection) -> list[Space]:
    """Return every space, in order of name."""
    return [Space(connection, **row) for row in rows(connection, f"{_SPACES} ORDER BY name")]


def space_or_none(connection: Connection, name: str | None) -> Space | None:
    """Return the space called `name`, or the default one for None, if there is such a space."""
    wanted = "coalesce(%s, (SELECT name FROM wordstill.default_space))"
    # PostgreSQL's text cannot hold a NUL, and no name has a line break either.
    found = rows(connection, f"{_SPACES} WHERE name = {wanted}", [name and name.replace("\0", "\n")])
    return Space(connection, **found[0]) if found else None


def find_space(connection: Connection, name: str | None = None) -> Space:
    """Return the space called `name`, or else the default one. Its absence is an error."""
    if space := space_or_none(connection, name):
        return space
    if not (spaces := all_spaces(connection)):
        has_corpus = scalar(connection, "SELECT true FROM wordstill.corpus LIMIT 1")
        first = "" if has_corpus else "`ingest text FOLDER`, then "
        raise NotFound(f"The store has no space yet. Build one with {first}`distil run`.")
    if name is None:
        raise NotFound("The store has no default space yet. Finish the run, or name a space with --space.")
    raise NotFound(f"No space is named {name!r}. The store has: {some_of([s.name for s in spaces])}.")


def require_vectors(space: Space) -> Space:
    """Return the space, or raise an error if it has only a thesaurus."""
    if space.dimensions is None:
        raise InputError(
            f"{space.name} is a fused thesaurus, and has no vectors. "
            "Use one of the spaces that it was made from, or join those with `distil combine`."
        )
    return space


def read_frequencies(connection: Connection, space: Space, most: int | None = None) -> dict[str, int | None]:
    """Return each word's corpus frequency, most frequent first, as `db.vectors.read_vectors` orders them."""
    listed = (
        "SELECT word, frequency FROM wordstill.space_word WHERE space_id = %s "
        "ORDER BY frequency DESC NULLS LAST, position, word LIMIT %s"
    )
    return dict(connection.execute(listed, [space.id, most]).fetchall())


def read_labels(space: Space) -> dict[str, str]:
    """Return how the words of a judged space are usually written."""
    listed = "SELECT word, label FROM wordstill.word_fact WHERE space_id = %s"
    return dict(space.connection.execute(listed, [space.id]).fetchall())


def words_in(connection: Connection, name: str, most: int | None = None) -> list[str]:
    """Return the words of a space, most frequent first."""
    return list(read_frequencies(connection, find_space(connection, name), most))


def support_words(connection: Connection, space: Space) -> set[str]:
    """Return the support words: frequent words that were added so that a later fit has enough data."""
    listed = "SELECT word FROM wordstill.space_word WHERE space_id = %s AND is_support"
    return set(column(connection, listed, [space.id]))


def private_spellings(connection: Connection, space_id: int) -> set[str]:
    """Return the words and forms that only one document of many has, which searches and rules withhold."""
    listed = (
        "SELECT word FROM wordstill.space_word WHERE space_id = %(space)s AND is_private "
        "UNION ALL SELECT alias FROM wordstill.space_alias WHERE space_id = %(space)s AND is_private"
    )
    return set(column(connection, listed, {"space": space_id}))


def current_thesaurus(connection: Connection, space_id: int) -> int | None:
    """Return the id of the stored thesaurus of a space or draft, if it has one."""
    current = "SELECT id FROM wordstill.thesaurus_build WHERE space_id = %s AND is_current"
    thesaurus_id: int | None = scalar(connection, current, [space_id])
    return thesaurus_id


def has_new_inputs(connection: Connection, space: Space) -> bool:
    """Tell whether an input has been replaced or removed since the space was built."""
    stale = "SELECT true FROM wordstill.lineage WHERE space = %s AND NOT is_current"
    return bool(scalar(connection, stale, [space.name]))


def spellings_in(connection: Connection, space: Space | int, words: Sequence[str]) -> list[str | None]:
    """Return how a space, or the draft with this id, spells each word. None stands for one that it lacks."""
    space_id = space.id if isinstance(space, Space) else space
    return column(connection, _SPELLINGS, [space_id, space_id, [word.replace("\0", "") for word in words]])
