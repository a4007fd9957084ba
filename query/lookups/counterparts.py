"""Look words up across two aligned spaces."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordstill.db.connection import Row, rows, scalar
from wordstill.db.errors import InputError, NotFound
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.headwords import headword, reading

_COUNTERPARTS = """
    SELECT rank, neighbour, round(score::numeric, 6)::float8 AS score,
           round(confidence::numeric, 4)::float8 AS confidence, is_accepted
    FROM wordstill.counterparts WHERE space = %s AND other = %s AND word = %s ORDER BY rank LIMIT %s
"""
_CENTRE = """
    SELECT centre FROM wordstill.alignment JOIN wordstill.space ON name = space
    WHERE id = %s AND other = %s AND as_of = published_at
"""
_ROTATION = "SELECT rotation FROM wordstill.alignment WHERE space = %s AND other = %s"


def counterparts(store: Store, word: str, k: int = 10, *, space: str | None = None, other: str) -> list[Row]:
    """Return the `k` words of the space `other` that best stand for `word`. There are 20 at most.

    A row has rank, neighbour, score, confidence and is_accepted. Only translations have a confidence.
    """
    with reading_both(store, space, other) as (found, second):
        own = headword(store.connection, found, word)
        if listed := rows(store.connection, _COUNTERPARTS, [found.name, other, own, check_count("-k", k)]):
            return listed
    raise _unaligned(
        f"{own!r} has no counterparts: it is new, or not among the 50,000 commonest.", found, second
    )


def other_space(space: Space, name: str) -> Space:
    """Return the space that `--other` names, which must not be the first again."""
    if name == space.name:
        raise InputError(f"{name} is on both sides. Name the first space with --space.")
    return find_space(space.connection, name)


@contextmanager
def reading_both(store: Store, space: str | None, other: str) -> Iterator[tuple[Space, Space]]:
    """Yield two spaces as `reading` does, or raise an error unless they have been aligned."""
    with reading(store.connection, space) as found:
        second = other_space(found, other)
        is_aligned = "SELECT true FROM wordstill.alignment WHERE space = %s AND other = %s"
        if not scalar(store.connection, is_aligned, [found.name, second.name]):
            raise _unaligned(f"{found.name} and {other} are not aligned.", found, second)
        yield found, second


def cosine_across(store: Store, first: str, second: str, space: str | None, other: str) -> float:
    """Return the cosine of a word of one space, once rotated, and a word of the other. Both are centred."""
    import numpy as np  # Other look-ups do without it.

    from wordstill.db.vectors import unit, vectors_of

    connection, vectors = store.connection, []
    with reading_both(store, space, other) as both:
        for word, own, opposite in zip([first, second], both, both[::-1], strict=True):
            if not (centre := scalar(connection, _CENTRE, [own.id, opposite.name])):
                raise _unaligned(f"{own.name} has changed since it was aligned.", *both)
            (vector,) = unit(vectors_of(connection, own, [headword(connection, own, word)]))
            vectors.append(vector - np.array(centre, np.float32))
        ((rotation,),) = connection.execute(_ROTATION, [one.name for one in both], binary=True)
    return round(float(unit(vectors[0] @ np.array(rotation, np.float32)) @ unit(vectors[1])), 6)


def _unaligned(cause: str, space: Space, other: Space) -> NotFound:
    return NotFound(f"{cause} This aligns them:", command=["distil", "align", space.name, "--to", other.name])
