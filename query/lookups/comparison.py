"""Compare two spaces by their neighbours, which needs no alignment of their vectors."""

from itertools import zip_longest

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError, NotFound
from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count, check_min_frequency, has_frequencies
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.in_space import neighbours


def compare(
    store: Store, word: str, first: str, second: str, k: int = 10, *, min_frequency: int | None = None
) -> list[Row]:
    """Return a word's neighbours in two spaces, side by side.

    Each row has rank, first, first_score, second and second_score. `min_frequency` applies to each space that
    has frequencies.
    """
    spaces = [find_space(store.connection, name) for name in (first, second)]
    check_min_frequency(min_frequency, *spaces)
    floors = [(one.name, min_frequency if has_frequencies(one) else None) for one in spaces]
    lists = [neighbours(store, word, k, space=name, min_frequency=floor) for name, floor in floors]
    absent: Row = {"neighbour": None, "score": None}
    return [
        {"rank": rank}
        | {"first": left["neighbour"], "first_score": left["score"]}
        | {"second": right["neighbour"], "second_score": right["score"]}
        for rank, (left, right) in enumerate(zip_longest(*lists, fillvalue=absent), 1)
    ]


def most_changed(
    store: Store, first: str, second: str, k: int = 10, *, n: int = 20, min_frequency: int | None = None
) -> list[Row]:
    """Return the `n` words of both spaces whose neighbours differ most between them.

    Each row has word, overlap, frequency, only_first and only_second. `overlap` is the fraction of a word's
    `k` neighbours, taken from the shared words, that both spaces give. `frequency` is the lower of its two
    frequencies. Both spaces need a stored thesaurus.
    """
    connection = store.connection
    with reading(connection, first) as one, reading(connection, second) as other:
        for space in (one, other):
            if space.thesaurus_depth is None:
                raise InputError(
                    f"{space.name} has no stored thesaurus. Name one WORD to compare, or build it:",
                    command=["distil", "thesaurus", "--space", space.name],
                )
        values: Row = {"first": one.id, "second": other.id}
        values |= {"k": check_count("-k", k), "n": check_count("-n", n)}
        values["min_frequency"] = check_min_frequency(min_frequency, one, other)
        found = sqlfile.load(__file__, "most_changed").run(connection, values)
    shared, compared = found[0]["shared_words"], found[0]["compared_words"]
    if shared < 2:
        remedy = "Lower --min-frequency." if min_frequency else "Build them with the same --words."
        raise NotFound(f"{first} and {second} share too few words to compare ({shared}). {remedy}")
    if compared < shared:
        shortfall = (
            f"{shared - compared:,} of the {shared:,} shared words are left out: their stored entries hold "
            f"fewer than {min(k, shared - 1)} shared words. Lower -k or --min-frequency, or deepen the "
            "thesauri with `distil thesaurus -k`."
        )
        if not compared:
            raise NotFound(shortfall)
        log.warning("%s", shortfall)
    columns = ("word", "overlap", "frequency", "only_first", "only_second")
    return [{column: row[column] for column in columns} for row in found]
