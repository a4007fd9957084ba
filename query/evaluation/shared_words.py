"""Find the words of a benchmark that are in every space under evaluation."""

from collections.abc import Iterable, Sequence

from wordstill.db.connection import Connection
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted
from wordstill.db.spaces import Space, spellings_in
from wordstill.db.vectors import Matrix, vectors_of


class SharedWords:
    """Numbers the words that every space has, so that their vectors line up by row.

    Words are matched as in a look-up. Two words share a row if each space takes them for the same word.
    """

    def __init__(self, spaces: Sequence[Space], words: Iterable[str]) -> None:
        wanted = sorted(set(words))
        found = [spellings_in(space.connection, space, wanted) for space in spaces]
        row_of: dict[tuple[str, ...], int] = {}
        self.rows = {
            word: row_of.setdefault(spelt, len(row_of))
            for word, spelt in zip(wanted, zip(*found, strict=True), strict=True)
            if None not in spelt
        }
        self.count = len(row_of)
        self.spellings = {space.id: [spelt[index] for spelt in row_of] for index, space in enumerate(spaces)}
        for space, spellings in zip(spaces, found, strict=True):
            if (own := len(wanted) - spellings.count(None)) > len(self.rows):
                sizes = space.name, counted(own - len(self.rows), "word")
                log.info("%s has %s of the benchmark that another space lacks. They are left out.", *sizes)

    def vectors(self, space: Space) -> Matrix:
        """Return the space's vectors of the shared words, one for each row."""
        return vectors_of(space.connection, space, self.spellings[space.id])


def frequencies_of(connection: Connection, spellings: dict[int, list[str]]) -> list[int]:
    """Return the words' corpus frequencies from the first space that has any, or else an empty list.

    `spellings` maps the id of each space to its spellings of the words.
    """
    for space_id, words in spellings.items():
        query = "SELECT word, frequency FROM wordstill.space_word WHERE space_id = %s AND frequency > 0"
        if counts := dict(connection.execute(query, [space_id]).fetchall()):
            return [counts.get(word, 0) for word in words]
    return []
