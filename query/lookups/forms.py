"""Find the other forms of a space's words, and the terms of its corpus that they stand for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.db.privacy import private_spellings
from wordstill.db.spaces import Space

if TYPE_CHECKING:
    from wordstill.ingest.terms.term import Term

Forms = dict[str, list[str]]  # Maps a headword to its other forms. One with none is left out.


def has_lemmas(space: Space) -> bool:
    """Return whether the space, or one that it was made from, was built with `lemmas`."""
    return any(step.settings.get("lemmas") for step in space.recipe.steps())


def forms_of(connection: Connection, space: Space, words: Sequence[str] | None = None) -> Forms:
    """Return the other spellings that lead to each of `words`, or to each word of the space."""
    values = {"space": space.id, "words": None if words is None else list(words)}
    return {row["word"]: row["forms"] for row in sqlfile.load(__file__, "forms").run(connection, values)}


def inflections_of(connection: Connection, space: Space, *, wanted: bool = True) -> Forms:
    """Return the forms that an export lists. Only a space of lemmas has any."""
    return forms_of(connection, space) if wanted and has_lemmas(space) else {}


def without_private(connection: Connection, space: Space, forms: Forms) -> Forms:
    """Return the forms that a synonyms file may hold."""
    private = private_spellings(connection, space.id)
    return {word: [form for form in listed if form not in private] for word, listed in forms.items()}


def terms_of(connection: Connection, space: Space, corpus: Corpus, words: Sequence[str]) -> list["Term"]:
    """Return the term of each word that the corpus mentions, with all the forms that the space pools.

    A term's `text` is the space's word.
    """
    from wordstill.ingest.terms.matching import Matching, find_terms  # Slow to import.
    from wordstill.ingest.text.tokens import tokeniser

    spelling = tokeniser(corpus.language, corpus.rules).spelling
    forms = forms_of(connection, space, words)
    plurals = all(step.settings.get("plurals", True) for step in space.recipe.steps())
    matching = Matching(plurals, forms={form: spelling(word) for word in forms for form in forms[word]})
    found = find_terms(connection, corpus, words, matching)
    return [replace(term, text=word) for word in words if (term := found[spelling(word)])]
