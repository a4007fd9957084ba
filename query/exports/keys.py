"""A space's words, and other keys for those that a format cannot hold."""

import logging
import re
from collections.abc import Callable, Collection
from itertools import chain, count

from wordstill.db.connection import Connection
from wordstill.db.console.output import csv_text
from wordstill.db.console.progress import counted, some_of
from wordstill.db.spaces import Space

Frequencies = dict[str, int | None]
Renamed = dict[str, str]  # Maps a word to its key in the file, if the two differ.

log = logging.getLogger(__name__)


def read_frequencies(connection: Connection, space: Space) -> Frequencies:
    """In the order of `matrices.read_batches`: the most frequent first."""
    listed = (
        "SELECT word, frequency FROM wordstill.space_word WHERE space_id = %s "
        "ORDER BY frequency DESC NULLS LAST, position, word"
    )
    return dict(connection.execute(listed, [space.id]).fetchall())


def word2vec_key(word: str) -> str:
    return re.sub(r"[\s\x00-\x1f]", "_", word) or "_"


def tsv_key(word: str) -> str:
    """The projector knows no quoting, while a spreadsheet would look inside quotation marks."""
    key = csv_text(word.replace("\t", "\\u0009").replace("\n", "\\u000a"))
    return "'" + key if key.startswith('"') or not key.strip() else key


def rename(words: Collection[str], key_of: Callable[[str], str]) -> Renamed:
    """New keys for the words that need one. A word that needs none keeps its own."""
    renamed: Renamed = {}
    taken: set[str] = set()
    for word in words:
        if (key := key_of(word)) == word:
            continue
        candidates = chain([key], (f"{key}_{number}" for number in count(2)))
        renamed[word] = next(free for free in candidates if free not in words and free not in taken)
        taken.add(renamed[word])
        if renamed[word] != key:
            log.warning("%r is written as %s, because %s is another word's key.", word, renamed[word], key)
    if renamed:
        examples = some_of([f"{word!r} as {key}" for word, key in renamed.items()], 3)
        log.info("Renamed %s to suit the format: %s.", counted(len(renamed), "word"), examples)
    return renamed
