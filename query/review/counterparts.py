"""Load and list the verdicts on counterparts. They belong to the names of two spaces, and hold both ways."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordstill.db.connection import Row, column, rows
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.errors import InputError
from wordstill.db.server.requirements import check_right_to_write
from wordstill.db.spaces import Space, find_space, spellings_in
from wordstill.db.store import Store
from wordstill.db.verdicts import attach_counterpart_verdicts
from wordstill.ingest.files import lists
from wordstill.ingest.files.delimited import Line
from wordstill.ingest.text.sentences import normalise
from wordstill.query.lookups.counterparts import other_space
from wordstill.query.review.files import check_columns, verdict_marked
from wordstill.query.review.loading import File
from wordstill.query.review.verdicts import ACCEPT, LONGEST_TERM, REJECT

_TERMS, _COUNTERPARTS = ["term", "word", "source"], ["counterpart", "neighbour", "translation", "target"]
_HEADWORDS = """
    SELECT wordstill.verdict_headword(%s, term)
    FROM unnest(%s::text[]) WITH ORDINALITY AS given (term, place) ORDER BY place
"""
_WITHDRAW = """
    DELETE FROM wordstill.counterpart_verdict WHERE (space, other, word, neighbour) = (%s, %s, %s, %s)
"""
_RECORD = "INSERT INTO wordstill.counterpart_verdict VALUES (%s, %s, %s, %s, %s, %s, %s)"
_LIST = """
    SELECT term AS word, counterpart AS neighbour,
           CASE WHEN is_accepted THEN 'accept' ELSE 'reject' END AS verdict, decided_at
    FROM wordstill.counterpart_verdict WHERE space = %s AND other = %s ORDER BY decided_at DESC, 1, 2
"""


class _Pair(NamedTuple):
    term: str
    counterpart: str
    verdict: str | None  # None withdraws one.
    place: str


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
    first = find_space(store.connection, space)
    second = other_space(first, other)
    files = {None: withdraw, ACCEPT: accept, REJECT: reject}
    if any(files.values()):
        pairs = [
            pair for kind, path in files.items() if path for pair in _read(Path(path), kind, first, second)
        ]
        _record(first, second, _on_known_words(pairs, first, second))
    return rows(store.connection, _LIST, [first.name, other])


def _read(file: Path, kind: str | None, first: Space, second: Space) -> Iterator[_Pair]:
    """Yield each row that has a verdict. A space's name may head its column."""
    terms, counterparts = [*_TERMS, first.name.lower()], [*_COUNTERPARTS, second.name.lower()]
    table = lists.read_list(lists.read_lines(file), str(file), counterparts, terms)
    if table.header is None and table.width > 2:
        raise InputError(
            f"It is unclear which columns of {file} to read. Head them term, counterpart and verdict."
        )
    columns = [lists.column_of(table, names) for names in (terms, counterparts)] if table.header else [0, 1]
    check_columns(table.header or [], columns, file, ["verdict"])
    marks = lists.column_of(table, ["verdict"])
    for number, cells in table.rows:
        row: dict[int | None, str] = dict(enumerate(map(normalise, cells)))
        term, counterpart, place = *(row.get(one, "") for one in columns), f"line {number:,} of {file}"
        if len(cells) > table.width:
            raise lists.too_many_fields(table, Line(number, cells), str(file))
        if marks is not None and not row.get(marks):
            continue
        if not all(0 < len(one) <= LONGEST_TERM for one in (term, counterpart)):
            raise InputError(
                f"A pair needs two terms, of up to {LONGEST_TERM} characters each. Mend {place}."
            )
        verdict = verdict_marked(row[marks], place) if kind and marks is not None else kind
        yield _Pair(term, counterpart, verdict, place)


def _on_known_words(pairs: list[_Pair], first: Space, second: Space) -> list[_Pair]:
    """Leave out the verdicts of which neither space has its term, and refuse a list that is back to front."""
    sides = [one.term for one in pairs], [one.counterpart for one in pairs]

    def known(*spaces: Space) -> list[int]:
        spelt = (spellings_in(one.connection, one, terms) for one, terms in zip(spaces, sides, strict=True))
        return [sum(map(bool, both)) for both in zip(*spelt, strict=True)]

    if sum(known(second, first)) > sum(counts := known(first, second)):
        raise InputError(
            f"These pairs seem to have the terms of {second.name} first. Swap --space and --other."
        )
    unknown = {
        pair: pair.term for pair, count in zip(pairs, counts, strict=True) if pair.verdict and not count
    }
    if unknown:
        log.warning("Passed over, since neither space has its term: %s.", some_of(list(unknown.values()), 5))
    return [pair for pair in pairs if pair not in unknown]


def _record(first: Space, second: Space, pairs: list[_Pair]) -> None:
    """Replace any verdicts on the pairs' headwords. The terms are kept as they were typed."""
    check_right_to_write(connection := first.connection)
    words = column(connection, _HEADWORDS, [first.id, [one.term for one in pairs]])
    neighbours = column(connection, _HEADWORDS, [second.id, [one.counterpart for one in pairs]])
    given: dict[tuple[str, ...], _Pair] = {}
    for word, neighbour, pair in zip(words, neighbours, pairs, strict=True):
        key = first.name, second.name, word, neighbour
        if key in given and given[key].verdict not in (None, pair.verdict):
            raise InputError(f"The pair on {pair.place} is both accepted and rejected. Remove one of them.")
        given[key] = pair
        given[second.name, first.name, neighbour, word] = pair._replace(
            term=pair.counterpart, counterpart=pair.term
        )
    with connection.transaction(), connection.cursor() as cursor:
        attach_counterpart_verdicts(connection)
        cursor.executemany(_WITHDRAW, list(given))
        decided = [(*key, *one[:2], one.verdict == ACCEPT) for key, one in given.items() if one.verdict]
        cursor.executemany(_RECORD, decided)
    log.info("Recorded %s on counterparts.", counted(len(decided) // 2, "verdict"))
