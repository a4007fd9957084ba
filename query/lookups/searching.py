"""Expand the text of a search, and turn a text into a vector."""

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row, column, rows, scalar
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, require_vectors
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.headwords import reading

EXPANSIONS_TRIED, LINES_TRIED = 8, 12  # For each term, and for each expansion.


def expansions(store: Store, text: str, *, space: str | None = None) -> list[Row]:
    """Return what a search for each term of `text` should find: rows of term, expansion, weight and relation.

    A term is a headword, and its first row is itself, with the weight 1.
    """
    with reading(store.connection, space) as found:
        listed = "SELECT * FROM wordstill.expansions(%s, %s)"
        return rows(store.connection, listed, [_storable(text), require_expansions(found).name])


def found_by_expansions(store: Store, text: str, n: int = 2, *, space: str | None = None) -> list[Row]:
    """Return up to `n` sentences for each of a term's heaviest expansions, which have it but not the term.

    Rows have term, expansion, the mention, and `matches_all`: whether the whole expanded search finds it.
    """
    connection = store.connection
    with reading(connection, space) as found:
        by_term: dict[str, list[str]] = {}
        for row in expansions(store, text, space=found.name):
            by_term.setdefault(row["term"], []).append(row["expansion"])
        if found.corpus is None:
            return []
        counted = (
            "SELECT word FROM wordstill.space_word WHERE space_id = %s AND word = ANY (%s) "
            "ORDER BY frequency, word"
        )
        rarest_first = column(connection, counted, [found.id, list(by_term)])
        pairs = [(term, other) for term, own in by_term.items() for other in own[1 : 1 + EXPANSIONS_TRIED]]
        values: Row = {"terms": [term for term, _ in pairs], "expansions": [other for _, other in pairs]}
        values["others"] = [
            next((word for word in rarest_first if set(word.split()).isdisjoint(term.split())), None)
            for term, _ in pairs
        ]
        values |= {"text": _storable(text), "name": found.name, "language": language_of(connection, found)}
        values |= {"n": check_count("n", n), "sample": max(LINES_TRIED, n)}
        return sqlfile.load(__file__, "found_by_expansions").run(connection, values)


def embed(store: Store, text: str, *, space: str | None = None) -> list[float] | None:
    """Return the weighted mean of the vectors of the text's terms, or None if the space has none of them."""
    with reading(store.connection, space) as found:
        values = [_storable(text), require_vectors(found).name]
        vector: list[float] | None = scalar(
            store.connection, "SELECT wordstill.embed(%s, %s)::real[]", values
        )
    return vector


def require_expansions(space: Space) -> Space:
    """Return the space, or raise an error if it has no expansions."""
    if not space.judging:
        raise InputError(
            f"{space.name} is not judged, so it has no expansions. This makes them:",
            command=["distil", "judge", "--space", space.name],
        )
    return space


def language_of(connection: Connection, space: Space) -> str:
    """Return the language of a space's words: its corpus's, or the one that it was judged in, or English."""
    own = scalar(connection, "SELECT language FROM wordstill.space WHERE id = %s", [space.id])
    return str(own or (space.judging or {}).get("language") or "en")


def _storable(text: str) -> str:
    """Return the text without what PostgreSQL cannot hold: NULs, and halves of surrogate pairs."""
    return text.replace("\0", "").encode(errors="ignore").decode()
