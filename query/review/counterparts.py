"""Load and list the verdicts on counterparts. They belong to the names of two spaces, and hold both ways."""

import os
from collections.abc import Iterator
from pathlib import Path

from wordstill.db.connection import Row, rows
from wordstill.db.errors import InputError
from wordstill.db.server.requirements import check_right_to_write
from wordstill.db.spaces import Space, find_space, read_labels, spellings_in
from wordstill.db.store import Store
from wordstill.ingest.files import lists
from wordstill.ingest.files.delimited import Line
from wordstill.ingest.text.sentences import normalise
from wordstill.query.review.files import verdict_marked
from wordstill.query.review.verdicts import ACCEPT, LONGEST_TERM, REJECT

File = str | os.PathLike[str] | None

_TERMS, _COUNTERPARTS = ["term", "word", "source"], ["counterpart", "neighbour", "translation", "target"]
_WITHDRAW = (
    "DELETE FROM wordstill.counterpart_verdict WHERE (space, other, word, neighbour) = (%s, %s, %s, %s)"
)
_RECORD = "INSERT INTO wordstill.counterpart_verdict VALUES (%s, %s, %s, %s, %s)"
_LIST = """
    SELECT word, neighbour, CASE WHEN is_accepted THEN 'accept' ELSE 'reject' END AS verdict, decided_at
    FROM wordstill.counterpart_verdict WHERE space = %s AND other = %s
    ORDER BY decided_at DESC, word, neighbour
"""


def counterpart_verdicts(
    store: Store,
    *,
    space: str | None = None,
    other: str,
    accept: File = None,
    reject: File = None,
    withdraw: File = None,
) -> list[Row]:
    """Load any files of verdicts on pairs of counterparts, all or none, and return all that now hold.

    In a file with a column `verdict`, that decides, and a row where it is blank is passed over.
    """
    connection = store.connection
    first, second = find_space(connection, space), find_space(connection, other)
    if first.id == second.id:
        raise InputError(f"{other} is on both sides. Name the first space with --space.")
    given: dict[tuple[str, str], str | None] = {}
    for kind, path in [(None, withdraw), (ACCEPT, accept), (REJECT, reject)]:
        lines = list(_read(Path(path), kind)) if path else []
        sides = _headwords(first, [one[0] for one in lines]), _headwords(second, [one[1] for one in lines])
        for pair, (*_, verdict, place) in zip(zip(*sides, strict=True), lines, strict=True):
            if given.get(pair) not in (None, verdict):
                raise InputError(f"The pair on {place} is both accepted and rejected. Remove one of them.")
            given[pair] = verdict
    both_ways = {(first.name, other, *pair): verdict for pair, verdict in given.items()}
    both_ways |= {(other, first.name, *pair[::-1]): verdict for pair, verdict in given.items()}
    if both_ways:
        check_right_to_write(connection)
        with connection.transaction(), connection.cursor() as cursor:
            cursor.execute("LOCK wordstill.counterpart_verdict IN EXCLUSIVE MODE")
            cursor.executemany(_WITHDRAW, list(both_ways))
            cursor.executemany(_RECORD, [(*key, one == ACCEPT) for key, one in both_ways.items() if one])
    return rows(connection, _LIST, [first.name, other])


def _read(file: Path, kind: str | None) -> Iterator[tuple[str, str, str | None, str]]:
    """Yield the term, the counterpart, the verdict and the place of each row that has a verdict."""
    table = lists.read_list(lists.read_lines(file), str(file), _COUNTERPARTS, _TERMS)
    if table.header is None and table.width > 2:
        raise InputError(
            f"It is unclear which columns of {file} to read. Head them term, counterpart and verdict."
        )
    columns = [lists.column_of(table, names) for names in (_TERMS, _COUNTERPARTS)] if table.header else [0, 1]
    marks = lists.column_of(table, ["verdict"]) if kind else None
    for number, cells in table.rows:
        row: dict[int | None, str] = dict(enumerate(map(normalise, cells)))
        term, counterpart, place = *(row.get(one, "") for one in columns), f"line {number:,} of {file}"
        if len(cells) > table.width:
            raise lists.too_many_fields(table, Line(number, cells), str(file))
        if not all(0 < len(one) <= LONGEST_TERM for one in (term, counterpart)):
            raise InputError(
                f"A pair needs two terms, of up to {LONGEST_TERM} characters each. Mend {place}."
            )
        if marks is None or row.get(marks):
            yield term, counterpart, kind if marks is None else verdict_marked(row[marks], place), place


def _headwords(space: Space, terms: list[str]) -> list[str]:
    """Return the headword of each term or label. One that the space lacks stays as it was typed."""
    of_labels = {label: word for word, label in read_labels(space).items()} if terms else {}
    spelt = spellings_in(space.connection, space, terms)
    return [of_labels.get(term) or own or term for term, own in zip(terms, spelt, strict=True)]
