"""Find how a space's corpus capitalises the words that the space keeps in lower case."""

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.spaces import Space
from wordstill.ingest.terms.abbreviations import abbreviates
from wordstill.query.lookups.forms import Forms
from wordstill.query.lookups.searching import language_of


class Capitals:
    """Knows the tokens that the corpus of a space sometimes writes with a capital."""

    def __init__(self, connection: Connection, space: Space) -> None:
        self._language = language_of(connection, space)
        found = sqlfile.load(__file__, "capitals").run(connection, {"space": space.id})
        self._rows = {row["folded"]: row for row in found}

    def added_to(self, forms: Forms) -> Forms:
        """Return the forms of the words, and their usual spellings: GDP for gdp, and Paris for paris."""
        added = {word: list(listed) for word, listed in forms.items()}
        for row in self._rows.values():
            if row["word"] and row["spellings"]:
                added.setdefault(row["word"], []).extend(row["spellings"])
        return added

    def is_seldom_short_for(self, word: str, term: str) -> bool:
        """Tell whether an ordinary word is short for a term only in a few of its uses, as cat is in CAT."""
        row = self._rows.get(word)
        if not row or not row["is_seldom_in_capitals"]:
            return False
        if term not in row["long_forms"] and not (" " in term and abbreviates(word.upper(), term)):
            return False
        from wordstill.ingest.text.general import is_ordinary_word  # Slow to import.

        return is_ordinary_word(word, self._language)
