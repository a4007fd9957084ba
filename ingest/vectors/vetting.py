"""Reduce a file's entries to what a space can hold: distinct words, with values that fit half precision."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from wordstill.db.console.messages import log
from wordstill.db.console.progress import Advance, counted, some_of
from wordstill.db.errors import InputError
from wordstill.db.vector_tables import LARGEST_VALUE
from wordstill.db.vectors import Vectors
from wordstill.ingest.vectors.records import VectorFile, decode_key, shown

LONGEST_KEY = 1_000  # In bytes. A btree row holds about 2,700, and folding can lengthen a word.
BATCH_BYTES = 1 << 22

_ENDS_IN_NUMBER = re.compile(rb"\s[-+]?\.?\d[-+.\deE]*\Z")
_FAINTEST = 1e-6  # Half precision keeps about one digit of this.
_WARNINGS = {
    "repeated": "Skipped {} that came before, and kept the first vector: {}.",
    "unusable": f"Skipped {{}} that had no text, a NUL or over {LONGEST_KEY:,} bytes: {{}}.",
    "repaired": "Kept {} with bytes that are not UTF-8, which are spelled out: {}. "
    "If the file is text in another encoding, save it as UTF-8.",
    "doubtful": "Kept {} ending in a number: {}. If that number is a value, its line has too many.",
    "faint": "The values of {} are too small for half precision: {}. Scale the vectors up.",
}


class Vetting:
    """Validates the entries of one file, hashes those that are kept, and keeps notes on the odd ones."""

    def __init__(self, name: str) -> None:
        self.notes: defaultdict[str, list[str]] = defaultdict(list)  # The words with each kind of problem.
        self._name = name
        self.words: set[str] = set()
        self._keys, self._values = hashlib.sha256(), hashlib.sha256()

    @property
    def digest(self) -> str:
        """A hash of the words and values so far. Compression, layout and batch size do not affect it."""
        return hashlib.sha256(self._keys.digest() + self._values.digest()).hexdigest()

    def vet(self, file: VectorFile, advance: Advance) -> Iterator[Vectors]:
        """Yield the entries in batches, with keys decoded, and without unusable or repeated keys."""
        kept = ((word, values) for key, values in file.entries if (word := self._word(key)))
        while batch := dict(islice(kept, BATCH_BYTES // (4 * file.dimensions + 100))):
            with np.errstate(over="ignore"):  # Infinity is refused below, by its word.
                values = np.array(list(batch.values()), "<f4")
            self._keys.update("".join(f"{word}\0" for word in batch).encode())
            self._values.update(values.tobytes())
            yield self._check_values(Vectors(list(batch), values))
            advance(len(batch))
        if not self.words:
            raise InputError(f"{self._name} has numbers but no words. Put a word at the start of each line.")

    def warn(self) -> None:
        """Log one warning, with examples, for each kind of problem that was found."""
        for kind, words in self.notes.items():
            examples = some_of([shown(word).replace("\\\\x", "\\x") for word in words], 5)
            log.warning("%s", _WARNINGS[kind].format(counted(len(words), "key"), examples))

    def _word(self, key: bytes) -> str | None:
        word = decode_key(key)
        stored = word.encode()
        if not 0 < len(stored) <= LONGEST_KEY or "\0" in word:
            self.notes["unusable"].append(word[:100])
            return None
        if word in self.words:
            self.notes["repeated"].append(word)
            return None
        if stored != key:
            self.notes["repaired"].append(word)
        if _ENDS_IN_NUMBER.search(key):
            self.notes["doubtful"].append(word)
        self.words.add(word)
        return word

    def _check_values(self, vectors: Vectors) -> Vectors:
        peaks = np.abs(vectors.values).max(axis=1)
        if not (fits := peaks <= LARGEST_VALUE).all():
            row = int(fits.argmin())
            raise InputError(
                f"The vector of {shown(vectors.words[row])} in {self._name} has a value of size "
                f"{peaks[row]:g}, but values must be finite and within ±{LARGEST_VALUE:,}. "
                "Remove that word, or scale the vectors down."
            )
        for faint in np.flatnonzero((peaks > 0) & (peaks < _FAINTEST)):
            self.notes["faint"].append(vectors.words[faint])
        return vectors
