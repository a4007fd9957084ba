"""Rename the words that a file format cannot hold."""

import logging
import re
from collections.abc import Callable, Collection
from itertools import chain, count

from wordstill.db.console.output import csv_text
from wordstill.db.console.progress import counted, some_of

Frequencies = dict[str, int | None]
Renamed = dict[str, str]  # Maps a word to its key in the file, if the two differ.

log = logging.getLogger(__name__)


def word2vec_key(word: str) -> str:
    """Return the word with underscores in place of white space and control characters."""
    return re.sub(r"[\s\x00-\x1f]", "_", word) or "_"


def tsv_key(word: str) -> str:
    """Return the word as a TSV cell that is safe in both the Embedding Projector and a spreadsheet.

    The projector does not understand quoting, so tabs and newlines are escaped. A spreadsheet would look for
    a formula inside quotation marks, so a leading one gets an apostrophe before it.
    """
    key = csv_text(word.replace("\t", "\\u0009").replace("\n", "\\u000a"))
    return "'" + key if key.startswith('"') or not key.strip() else key


def rename(words: Collection[str], key_of: Callable[[str], str]) -> Renamed:
    """Map each word that `key_of` changes to a unique new key.

    Other words keep their own spelling as their key. A new key that is already taken gets a number.
    """
    renamed: Renamed = {}
    taken = {word for word in words if key_of(word) == word}
    for word in words:
        if (key := key_of(word)) == word:
            continue
        candidates = chain([key], (f"{key}_{number}" for number in count(2)))
        renamed[word] = next(free for free in candidates if free not in taken)
        taken.add(renamed[word])
    if numbered := [f"{word!r} is written as {key}" for word, key in renamed.items() if key != key_of(word)]:
        log.warning("Where a key is another word's, it gets a number: %s.", some_of(numbered, 3))
    if renamed:
        examples = some_of([f"{word!r} as {key}" for word, key in renamed.items()], 3)
        log.info("Renamed %s to suit the format: %s.", counted(len(renamed), "word"), examples)
    return renamed
