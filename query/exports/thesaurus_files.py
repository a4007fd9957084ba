"""Write a thesaurus as CSV or JSON Lines, a batch of words at a time."""

import csv
import io
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.console.progress import progress
from wordstill.db.spaces import Space, current_thesaurus
from wordstill.query.exports.keys import Frequencies, Renamed
from wordstill.query.lookups.forms import Forms
from wordstill.query.lookups.obeying import obeying_verdicts

Entry = tuple[str, list[Row]]

ROWS_PER_READ = 10_000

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
    """Yield each word that has neighbours, with a row of rank, neighbour and score for each of them."""
    build = thesaurus_to_read(connection, space, k)
    step = max(ROWS_PER_READ // k, 1)
    with progress("Export", len(words), "words") as advance:
        for start in range(0, len(words), step):
            batch = words[start : start + step]
            values = {"name": space.name, "is_stored": build is not None, "words": batch, "k": k}
            found = {
                row["word"]: [
                    {"neighbour": word, "score": score}
                    for word, score in zip(row["neighbours"], row["scores"], strict=True)
                ]
                for row in sqlfile.load(__file__, "entries").run(connection, values, binary=True)
            }
            for word, entry in (found if build else obeying_verdicts(connection, space, found)).items():
                yield (
                    word,
                    [
                        {"rank": rank, "neighbour": row["neighbour"], "score": row["score"]}
                        for rank, row in enumerate(entry[:k], 1)
                    ],
                )
            advance(len(batch))


def write_csv(
    file: IO[bytes], entries: Iterable[Entry], frequencies: Frequencies, renamed: Renamed, forms: Forms
) -> int:
    """Write one row for each pair of a word and a neighbour, and return the number of words.

    A word's rows are repeated for each of its other forms.
    """
    file.write(b"word,rank,neighbour,score\n")
    written = 0
    for word, entry in entries:
        cells = [
            (row["rank"], renamed.get(row["neighbour"], row["neighbour"]), row["score"]) for row in entry
        ]
        keys = [renamed.get(form, form) for form in (word, *forms.get(word, ()))]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows((key, *row) for key in keys for row in cells)
        file.write(text.getvalue().encode())
        written += 1
    return written


def write_json_lines(
    file: IO[bytes], entries: Iterable[Entry], frequencies: Frequencies, renamed: Renamed, forms: Forms
) -> int:
    """Write one JSON object for each word, and return the number of words."""
    written = 0
    for word, entry in entries:
        line = {"word": word, "frequency": frequencies[word], "neighbours": entry}
        own_forms = {"forms": forms.get(word, [])} if forms else {}
        file.write(json.dumps(line | own_forms, ensure_ascii=False).encode() + b"\n")
        written += 1
    return written
