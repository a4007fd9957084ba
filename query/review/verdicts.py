"""List and record the verdicts of a space.

A verdict goes one way: it says whether a search for `word` should find `neighbour`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row, configure, rows, scalar
from wordstill.db.errors import InputError, StoreError
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.db.verdicts import has_verdicts, lock_verdicts, score_verdicts
from wordstill.ingest.text.sentences import normalise
from wordstill.query.exports import solr
from wordstill.query.lookups.filters import check_relation

ACCEPT, REJECT = "accept", "reject"
LONGEST_TERM = 200  # Characters. Two terms and a name must fit in a row of an index.


class _Decision(NamedTuple):
    verdict: str | None  # None for no verdict.
    relation: str | None


@dataclass(frozen=True)
class Recorded:
    """What was done to a space's verdicts. Each direction of a pair counts by itself."""

    space: str
    changed: int
    reversed: list[Row]  # The earlier verdicts that were turned round, or overruled by a word's rejection.
    conflicts: list[Row]  # Those that were left alone, because they were not as the caller last saw them.


def verdicts(store: Store, *, space: str | None = None) -> list[Row]:
    """Return a space's verdicts, newest first, as rows of word, neighbour, verdict, relation and decided_at.

    A word that is rejected in every pair has no neighbour.
    """
    is_kept = space is not None and space.isprintable() and has_verdicts(store.connection, space)
    return rows(
        store.connection,
        "SELECT word, neighbour, verdict, relation, decided_at FROM wordstill.verdicts WHERE space = %s "
        "ORDER BY decided_at DESC, word, neighbour",
        [space if is_kept else find_space(store.connection, space).name],
    )


def changes_since(store: Store, space: str | None, since: datetime | None, word: str | None = None) -> Row:
    """Return the `verdicts` that are newer than `since`, and the `total` of pairs that have one.

    Each also has its headwords. With `word`, only the verdicts that bear on its entry count.
    """
    values = {"name": find_space(store.connection, space).name, "since": since, "word": word}
    (found,) = sqlfile.load(__file__, "changes_since").run(store.connection, values)
    return found


def record_verdicts(
    store: Store, given: Iterable[Mapping[str, Any]], *, space: str | None = None, dry_run: bool = False
) -> Recorded:
    """Store verdicts, which are rows like those of `verdicts`, all or none. The verdict None withdraws one.

    A row may say in `was` which verdict and relation the caller last saw. If someone has since decided
    otherwise, both directions of that pair are left alone and reported.
    """
    connection, listed = store.connection, [_checked(row) for row in given]
    if reason := why_read_only(connection):
        raise StoreError(
            f"Verdicts cannot be stored: {reason} Connect as the role that owns the schema wordstill."
        )
    with connection.transaction(force_rollback=dry_run):
        if connection.shares_session:
            configure(connection)
        lock_verdicts(connection, name := find_space(connection, space).name)
        found = find_space(connection, name)  # It cannot be replaced from here on.
        listed = _with_stored(connection, found, listed)
        conflicts = [row for row in listed if _is_conflict(row)]
        disputed = {frozenset(_pair(row)) for row in conflicts}
        latest = {_pair(row): row["new"] for row in listed if frozenset(_pair(row)) not in disputed}
        wanted = {
            (row["word"], row["neighbour"]): row for row in listed if latest.get(_pair(row)) == row["new"]
        }
        changes = [row for row in wanted.values() if _is_change(row)]
        _write(connection, found, changes)
        _refuse_rejected_words(connection, found, [row for row in changes if row["new"].verdict == ACCEPT])
        overruled = _overruled_by_lone_words(connection, found, changes)
    flipped = [row for row in changes if {row["new"].verdict, row["old"].verdict} == {ACCEPT, REJECT}]
    return Recorded(
        found.name, len(changes), [*map(_as_stored, flipped), *overruled], list(map(_as_stored, conflicts))
    )


def why_read_only(connection: Connection) -> str | None:
    """Say why this connection cannot store verdicts, or return None if it can."""
    if scalar(connection, "SELECT pg_is_in_recovery()"):
        return "the server is a standby."
    may_write = """
        SELECT bool_and(has_table_privilege('wordstill.verdict', action))
               AND NOT current_setting('default_transaction_read_only')::boolean
        FROM unnest('{INSERT, UPDATE, DELETE}'::text[]) AS action
    """
    return None if scalar(connection, may_write) else "the database role may only read."


def _checked(row: Mapping[str, Any]) -> Row:
    word, neighbour = (normalise(row.get(key) or "") for key in ("word", "neighbour"))
    verdict, relation, was = row["verdict"], row.get("relation"), row.get("was")
    if verdict not in (ACCEPT, REJECT, None):
        raise InputError(f"A verdict is {ACCEPT} or {REJECT}, or None to withdraw one, and not {verdict!r}.")
    if relation is not None:
        check_relation(relation)
    if not word or (verdict == ACCEPT and not neighbour):
        raise InputError("A verdict needs a word and, to accept it, a neighbour. Give both.")
    for term in (word, neighbour):
        if len(term) > LONGEST_TERM:
            raise InputError(f"{term[:30]!r}... has over {LONGEST_TERM} characters. Shorten it.")
        if verdict == ACCEPT and not solr.has_word(term):
            raise InputError(
                f"{term!r} has no letter or digit, so no search engine can take it. Leave it out."
            )
    new = _Decision(verdict, relation if verdict and neighbour else None)
    seen = None if was is None else _Decision(was.get("verdict"), was.get("relation"))
    return {"word": word, "neighbour": neighbour, "new": new, "seen": seen}


def _with_stored(connection: Connection, space: Space, listed: list[Row]) -> list[Row]:
    """Give each row the spellings to store, its headwords, and the decision that the store has on those."""
    values = {key: [row[key] for row in listed] for key in ("word", "neighbour")}
    stored = sqlfile.load(__file__, "find_verdicts").run(connection, values | {"space": space.id})
    for own in (own for own in stored if own["word"] == own["neighbour"]):
        raise InputError(f"{own['word']!r} is paired with itself. Give two different words.")
    return [
        row | own | {"old": _Decision(own["verdict"], own["relation"])}
        for row, own in zip(listed, stored, strict=True)
    ]


def _pair(row: Row) -> tuple[str, str]:
    return row["headword"], row["neighbour_headword"]


def _is_conflict(row: Row) -> bool:
    return row["seen"] is not None and row["old"].verdict and row["old"] not in (row["seen"], row["new"])


def _is_change(row: Row) -> bool:
    """Tell whether a row says something new. A file names no relations, and so keeps the stored ones."""
    old, new = row["old"], row["new"]
    is_same = old == new or (row["seen"] is None and new == (old.verdict, None))
    return not is_same or (new.verdict == ACCEPT and not row["is_stored"])


def _write(connection: Connection, space: Space, changes: list[Row]) -> None:
    values = {
        key: [row[key] for row in changes] for key in ("word", "neighbour", "headword", "neighbour_headword")
    }
    values |= {key: [getattr(row["new"], key) for row in changes] for key in _Decision._fields}
    for statement in ("clear_verdicts", "store_verdicts"):
        sqlfile.load(__file__, statement).run(connection, values | {"name": space.name})
    if space.dimensions:
        score_verdicts(connection, space.name, space.id)


def _refuse_rejected_words(connection: Connection, space: Space, accepted: list[Row]) -> None:
    lone = (
        "SELECT headword FROM wordstill.verdict WHERE space = %s AND neighbour = '' AND headword = ANY (%s)"
    )
    if word := scalar(connection, lone, [space.name, [word for row in accepted for word in _pair(row)]]):
        raise InputError(
            f"{word!r} is rejected in every pair, so none with it can be accepted. Withdraw that first."
        )


def _overruled_by_lone_words(connection: Connection, space: Space, changes: list[Row]) -> list[Row]:
    """Return the accepted pairs that have a word which `changes` reject in every pair."""
    lone = [row["headword"] for row in changes if row["new"].verdict == REJECT and not row["neighbour"]]
    accepted = (
        "SELECT word, neighbour, 'accept' AS verdict, relation FROM wordstill.verdict "
        "WHERE space = %s AND is_accepted AND (headword = ANY (%s) OR neighbour_headword = ANY (%s))"
    )
    return rows(connection, accepted, [space.name, lone, lone]) if lone else []


def _as_stored(row: Row) -> Row:
    return {"word": row["word"], "neighbour": row["neighbour"] or None, **row["old"]._asdict()}
