"""Write a thesaurus as CSV or JSON Lines, a batch of words at a time."""

import io
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row, column
from wordstill.db.console import output
from wordstill.db.console.progress import progress
from wordstill.db.spaces import Space, current_thesaurus
from wordstill.query.exports.keys import Frequencies
from wordstill.query.lookups.forms import Forms
from wordstill.query.lookups.in_space import read_entry

Entry = tuple[str, list[Row]]

ROWS_PER_READ = 10_000
COLUMNS = ("rank", "neighbour", "score", "relation", "confidence")

log = logging.getLogger(__name__)


def thesaurus_to_read(connection: Connection, space: Space, k: int) -> int | None:
    """Return the id of the stored thesaurus if it is `k` deep. If not, tell the user what to expect."""
    if (space.thesaurus_depth or 0) >= min(k, space.words - 1):
        return current_thesaurus(connection, space.id)
    if space.dimensions is None:
        log.warning("%s holds only %s neighbours for each word.", space.name, space.thesaurus_depth)
    else:
        log.info(
            "%s has no stored thesaurus %d deep, so each word is searched for. "
            "`distil thesaurus` stores one, on every core.",
            space.name,
            k,
        )
    return None


def read_entries(connection: Connection, space: Space, words: Sequence[str], k: int) -> Iterator[Entry]:
    """Yield each word's entry, and then those of any other words that have accepted neighbours."""
    step = max(ROWS_PER_READ // k, 1)
    accepted = "SELECT headword FROM wordstill.verdict WHERE space = %s AND is_accepted ORDER BY 1"
    words = list(dict.fromkeys([*words, *column(connection, accepted, [space.name])]))
    thesaurus_to_read(connection, space, k)
    with progress("Export", len(words), "words") as advance:
        for batch in (words[start : start + step] for start in range(0, len(words), step)):
            stored: dict[str, list[Row]] = {word: [] for word in batch}
            values = {"name": space.name, "words": batch, "k": k}
            for row in sqlfile.load(__file__, "entries").run(connection, values, binary=True):
                stored[row["word"]].append(row)
            for word, entry in stored.items():
                if whole := (entry if len(entry) == k else read_entry(space, word, k)):
                    yield word, [{name: row[name] for name in COLUMNS} for row in whole]
            advance(len(batch))


def write_csv(file: IO[bytes], entries: Iterable[Entry], frequencies: Frequencies, forms: Forms) -> None:
    """Write one row for each pair of a word and a neighbour. They are repeated for its other forms."""
    rows = (
        row | {"word": form}
        for word, entry in entries
        for form in (word, *forms.get(word, ()))
        for row in entry
    )
    output.write_csv(text := io.TextIOWrapper(file, "utf-8", newline=""), rows, ["word", *COLUMNS])
    text.detach()


def write_json_lines(
    file: IO[bytes], entries: Iterable[Entry], frequencies: Frequencies, forms: Forms
) -> None:
    """Write one JSON object for each word."""
    for word, entry in entries:
        line = {"word": word, "frequency": frequencies.get(word), "neighbours": entry}
        own_forms = {"forms": forms.get(word, [])} if forms else {}
        file.write(json.dumps(line | own_forms, ensure_ascii=False).encode() + b"\n")
