"""Find the other forms of a space's words, the terms of its corpus that they stand for, and their uses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus
from wordstill.db.spaces import Space, all_spaces, spellings_in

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


def lemmas_for(connection: Connection, corpus: Corpus, word: str) -> dict[str, str]:
    """Map a word's forms to their lemma as a space of lemmas does, or else by a pass over the corpus."""
    for space in all_spaces(connection):
        is_current = (space.corpus, space.recipe.corpus_revision) == (corpus.name, corpus.revision)
        if is_current and has_lemmas(space) and (lemma := spellings_in(connection, space, [word])[0]):
            return dict.fromkeys(forms_of(connection, space, [lemma]).get(lemma, ()), lemma)
    from wordstill.ingest.terms.lemmas import find_lemmas  # Slow to import.
    from wordstill.ingest.text.blocks import Blocks

    return find_lemmas(connection, corpus, Blocks(connection, corpus))


def inflections_of(connection: Connection, space: Space, *, wanted: bool = True) -> Forms:
    """Return the forms that an export lists. Only a space of lemmas has any."""
    return forms_of(connection, space) if wanted and has_lemmas(space) else {}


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


def sample_mentions(connection: Connection, corpus: Corpus, term: "Term", n: int, seed: int = 0) -> list[Row]:
    """Return a random sample of the sentences that hold a term, with its span in each."""
    values = {"corpus": corpus.id, "term": term.text, "forms": term.forms_json, "n": n, "seed": seed}
    return [
        {"sentence": row["sentence"], "start": span[0], "end": span[1]} | row
        for row in sqlfile.load(__file__, "mentions").run(connection, values)
        if (span := term.find_in(row["sentence"]))
    ]
