"""Find a word in a space, or say what to do about its absence."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import sql

from wordstill.db.connection import Connection, Row, scalar
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import NotFound
from wordstill.db.spaces import Space, find_space, words_in
from wordstill.distil.options import command_line
from wordstill.distil.upkeep.obstacles import obstacle_to_adding


@contextmanager
def reading(connection: Connection, name: str | None) -> Iterator[Space]:
    """A space that no run can replace in the middle of a look-up."""
    with connection.transaction():
        # Replacing a space drops its vector table, which waits for the lock that this takes.
        connection.execute("SELECT FROM wordstill.word_vectors LIMIT 0")
        yield find_space(connection, name)


def headword(connection: Connection, space: Space, word: str) -> str:
    """The space's own spelling of `word`."""
    found: str | None = scalar(
        connection, "SELECT wordstill.find_word(%s, %s)", [space.id, word.replace("\0", "")]
    )
    if found is None:
        found = _find_by_term(connection, space, word)
    norm = sql.SQL("SELECT l2_norm(embedding) FROM {} WHERE word = %s").format(space.vectors.identifier)
    if space.dimensions and scalar(connection, norm, [found]) == 0:
        raise NotFound(
            f"The vector of {found!r} in {space.name} is all zeros, so no word is near it. Try another word."
        )
    return found


def _find_by_term(connection: Connection, space: Space, word: str) -> str:
    from wordstill.ingest.words.spelling import did_you_mean, near_spellings, require_term
    from wordstill.ingest.words.terms import spelling_of

    if space.corpus is None:
        hint = did_you_mean(near_spellings(spelling_of(word), words_in(connection, space.name)))
        raise NotFound(f"{word!r} is not in the space {space.name}.{hint}")
    corpus = find_corpus(connection, space.corpus)
    try:
        term = require_term(connection, corpus, word)
    except NotFound:
        phrases = [known for known in words_in(connection, space.name) if " " in known]
        if near := near_spellings(spelling_of(word), phrases):
            raise NotFound(
                f"{word!r} does not occur in the corpus {corpus.name}.{did_you_mean(near)}"
            ) from None
        raise
    if found := scalar(connection, "SELECT wordstill.find_word(%s, %s)", [space.id, term.text]):
        return str(found)
    absence = f"{word!r} is in the corpus {corpus.name} (frequency {term.frequency:,}) but not in the space"
    if not obstacle_to_adding(space.recipe) and not _is_bounded(space.recipe):
        add = ["distil", "add", term.text, "--space", space.name]
        raise NotFound(f"{absence} {space.name}. This adds it:", command=add)
    if _is_bounded(space.recipe):
        raise NotFound(f"{absence} {space.name}, whose words follow a list or imported vectors.")
    if "step" in space.recipe:
        command = ["distil", "run", "--recipe-of", space.name, "--include", term.text]
    else:
        included = [*space.recipe.get("include", []), term.text]
        command = command_line(space.recipe | {"include": included}, space.name)
    raise NotFound(
        f"{absence} {space.name}. This adds it, and encodes only what is new:",
        command=[*command, "--replace"],
    )


def _is_bounded(recipe: Row) -> bool:
    """Whether running its steps on one more word would not be enough to add that word."""
    parents = [_is_bounded(parent["recipe"]) for parent in recipe.get("from", [])]
    if "source" in recipe or (recipe.get("method") == "restrict" and "words" in recipe):
        return True
    keeps_all = recipe.get("step") == "fuse" or recipe.get("missing") == "keep"
    return all(parents) if keeps_all else any(parents)
