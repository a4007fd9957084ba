"""The words of a benchmark that every space has."""

import logging
from collections.abc import Iterable, Sequence

from wordstill.db.connection import Connection
from wordstill.db.console.progress import counted
from wordstill.db.spaces import Space, spellings_in
from wordstill.db.vectors import Matrix, read_vectors

log = logging.getLogger(__name__)


class SharedWords:
    """Words are matched as look-ups match them. Two that all spaces take for one word share a row."""

    def __init__(self, connection: Connection, spaces: Sequence[Space], words: Iterable[str]) -> None:
        self._connection = connection
        wanted = sorted(set(words))
        found = [spellings_in(connection, space, wanted) for space in spaces]
        places: dict[tuple[str, ...], int] = {}
        self.rows = {
            word: places.setdefault(spelt, len(places))
            for word, spelt in zip(wanted, zip(*found, strict=True), strict=True)
            if None not in spelt
        }
        self.count = len(places)
        self.spellings = {space.id: [spelt[at] for spelt in places] for at, space in enumerate(spaces)}
        for space, spellings in zip(spaces, found, strict=True):
            if (own := len(wanted) - spellings.count(None)) > len(self.rows):
                sizes = space.name, counted(own - len(self.rows), "word")
                log.info("%s has %s of the benchmark that another space lacks. They are left out.", *sizes)

    def vectors(self, space: Space) -> Matrix:
        return vectors_of(self._connection, space, self.spellings[space.id])


def vectors_of(connection: Connection, space: Space, spellings: Sequence[str]) -> Matrix:
    return read_vectors(connection, space, spellings).of(spellings)


def frequencies_of(connection: Connection, spellings: dict[int, list[str]]) -> list[int] | None:
    """Corpus counts, from the first space that has any. `spellings` holds the words by space id."""
    for space_id, words in spellings.items():
        query = "SELECT word, frequency FROM wordstill.space_word WHERE space_id = %s AND frequency > 0"
        if counts := dict(connection.execute(query, [space_id]).fetchall()):
            return [counts.get(word, 0) for word in words]
    return None
