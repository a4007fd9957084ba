"""Read what a file of vectors or a thesaurus holds, a batch of words at a time."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, count
from operator import itemgetter
from pathlib import Path
from typing import Any

from wordstill.db import sqlfile
from wordstill.db.connection import column
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, in_steps, some_of
from wordstill.db.spaces import Space, read_frequencies, require_vectors
from wordstill.db.vectors import Vectors, vectors_of
from wordstill.query.exports.formats import Spec
from wordstill.query.exports.pairs import thesaurus_to_read
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.forms import has_lemmas, inflections_of
from wordstill.query.lookups.in_space import read_entry

ROWS_PER_READ = 5_000
COLUMNS = ("rank", "neighbour", "score", "relation", "confidence")


class Contents:
    """Holds what a writer needs. Words come most frequent first."""

    def __init__(self, space: Space, spec: Spec, path: Path, inflections: bool, k: int) -> None:
        self.space = require_vectors(space) if spec.kind == "vectors" else space
        self.inflections, self.k = inflections, check_count("-k", k)
        self.files = [path]  # A writer appends any other file that it makes.
        frequencies = read_frequencies(space.connection, space)
        self.words = list(frequencies)
        self.frequencies = frequencies if set(frequencies.values()) != {None} else {}
        self.forms = inflections_of(space.connection, space, wanted=inflections)
        if spec.kind == "vectors" and inflections and has_lemmas(space):
            for row in sqlfile.load(__file__, "capitals").run(space.connection, {"space": space.id}):
                self.forms.setdefault(row["word"], []).extend(row["spellings"])
        self.headwords = {form: word for word in self.words for form in self.forms.get(word, ())}
        self.renamed = _rename(dict.fromkeys(chain(self.words, *self.forms.values())), spec.key)
        self.written = len(self.words) if spec.kind == "vectors" else 0

    def key(self, word: str) -> str:
        """Return the key to write for a word."""
        return self.renamed.get(word, word)

    def vectors(self, words: list[str] | None = None) -> Iterator[Vectors]:
        """Yield batches of the vectors of all words, or of `words`, which may repeat."""
        for batch in in_steps("Export", words or self.words, ROWS_PER_READ):
            yield Vectors(batch, vectors_of(self.space.connection, self.space, batch))

    def entries(self) -> Iterator[tuple[str, list[tuple[Any, ...]]]]:
        """Yield each word's rows of `COLUMNS`, and then those of any other words with accepted neighbours."""
        connection, space, k = self.space.connection, self.space, self.k
        accepted = "SELECT headword FROM wordstill.verdict WHERE space = %s AND is_accepted ORDER BY 1"
        words = list(dict.fromkeys(self.words + column(connection, accepted, [space.name])))
        thesaurus_to_read(space, k)
        for batch in in_steps("Export", words, max(ROWS_PER_READ // k, 1)):
            values = {"name": space.name, "words": batch, "k": k}
            for stored in sqlfile.load(__file__, "entries").run(connection, values, binary=True):
                word, *arrays = stored.values()
                if len(stored["neighbours"] or ()) == k:
                    entry = list(zip(range(1, k + 1), *arrays, strict=True))
                else:
                    entry = list(map(itemgetter(*COLUMNS), read_entry(space, word, k)))
                if entry:
                    self.written += 1
                    yield word, entry


def _rename(words: Collection[str], key_of: Callable[[str], str]) -> dict[str, str]:
    """Map each word that `key_of` changes to a unique new key.

    Other words keep their own spelling as their key. A new key that is already taken gets a number.
    """
    renamed = {word: key for word in words if (key := key_of(word)) != word}
    taken = set(words) - renamed.keys()
    for word, key in renamed.items():
        candidates = chain([key], (f"{key}_{number}" for number in count(2)))
        renamed[word] = next(free for free in candidates if free not in taken)
        taken.add(renamed[word])
    if numbered := [f"{word!r} is written as {key}" for word, key in renamed.items() if key != key_of(word)]:
        log.warning("Where a key is another word's, it gets a number: %s.", some_of(numbered, 3))
    if renamed:
        examples = some_of([f"{word!r} as {key}" for word, key in renamed.items()], 3)
        log.info("Renamed %s to suit the format: %s.", counted(len(renamed), "word"), examples)
    return renamed
