"""List, record and undo the verdicts of a space.

A verdict goes one way: it says whether a search for `word` should find `neighbour`.
"""

import getpass
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row, configure, rows, scalar
from wordstill.db.errors import InputError, StoreError
from wordstill.db.relations import PROPERTIES, Relation
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.db.verdicts import attach_verdicts, has_verdicts, lock_verdicts
from wordstill.ingest.text.engine_tokens import engine_tokens
from wordstill.ingest.text.sentences import normalise
from wordstill.query.lookups.filters import check_choice

ACCEPT, REJECT = "accept", "reject"
LONGEST_TERM = 200  # Characters. Two terms and a name must fit in a row of an index.
# The verdicts on both directions of a pair, given what its second word is to its first.
MEANINGS = {
    relation: [
        {"verdict": ACCEPT if PROPERTIES[way].is_followed else REJECT, "relation": way}
        for way in (relation, properties.inverse)
    ]
    for relation, properties in PROPERTIES.items()
}


@dataclass(frozen=True)
class Recorded:
    """What was done to a space's verdicts. Each direction of a pair counts by itself."""

    space: str
    changed: int
    reversed: list[Row]  # The earlier verdicts that were turned round, given another relation, or overruled.
    conflicts: list[Row]  # Those that were left alone, because they were not as the caller last saw them.


def verdicts(store: Store, *, space: str | None = None) -> list[Row]:
    """Return a space's verdicts, newest first, as the view `wordstill.verdicts` has them.

    A word that is rejected in every pair has no neighbour.
    """
    is_kept = space is not None and space.isprintable() and has_verdicts(store.connection, space)
    return rows(
        store.connection,
        "SELECT word, neighbour, verdict, relation, decided_at, decided_by FROM wordstill.verdicts "
        "WHERE space = %s ORDER BY decided_at DESC, word, neighbour",
        [space if is_kept else find_space(store.connection, space).name],
    )


def changes_since(
    store: Store, space: str | None = None, since: datetime | None = None, word: str | None = None
) -> Row:
    """Return the `verdicts` given or restored after `since`, and the `total` of pairs that have one.

    Each also has its headwords. With `word`, only the verdicts that bear on its entry count.
    """
    values = {"name": find_space(store.connection, space).name, "since": since, "word": word}
    (found,) = sqlfile.load(__file__, "changes_since").run(store.connection, values)
    return found


def record_verdicts(
    store: Store,
    given: Iterable[Mapping[str, Any]],
    *,
    space: str | None = None,
    dry_run: bool = False,
    decided_by: str | None = None,
    browser: UUID | None = None,
) -> Recorded:
    """Store verdicts, which are rows like those of `verdicts`, all or none. The verdict None withdraws one.

    A row may say in `was` which verdict and relation the caller last saw. If someone has since decided
    otherwise, both directions of that pair are left alone and reported. `decided_by` is by default the
    user's login name. The explorer names the `browser` that may undo the action.
    """
    connection, listed = store.connection, Jsonb([_checked(row) for row in given])
    with connection.transaction(force_rollback=dry_run):
        found = _lock(connection, space)
        action = last_action(store, found.name) + 1
        logged = "SELECT * FROM wordstill.log_verdicts(%s, %s, %s, %s, %s)"
        compared = rows(connection, logged, [found.id, action, listed, decided_by or _login_name(), browser])
        for row in (row for row in compared if row["verdict"] and row["word"] == row["neighbour"]):
            raise InputError(f"{row['word']!r} is paired with itself. Give two different words.")
        _replay(connection, found, action)
        values = {"name": found.name, "action": action}
        overruled = sqlfile.load(__file__, "overruled_verdicts").run(connection, values)
        for row in overruled:
            if word := row.pop("refused_for"):
                raise InputError(f"{word!r} is rejected in every pair. Withdraw that to accept one with it.")
    changes = [row for row in compared if row["is_change"]]
    if len(changes) > 100 and not dry_run:  # Searches keep plans that suit the table's earlier size.
        connection.execute("ANALYZE (SKIP_LOCKED) wordstill.verdict")
    flipped = [row["standing"] for row in changes if _reverses(row, row["standing"])]
    conflicts = [row["standing"] for row in compared if row["is_conflict"]]
    return Recorded(found.name, len(changes), flipped + overruled, conflicts)


def last_action(store: Store, space: str | None, browser: UUID | None = None) -> int:
    """Return the number of a space's last action, or of the last that a browser can undo. 0 means none."""
    last = "SELECT max(action) FROM wordstill.verdict_change WHERE space = %s AND (browser = %s OR %s)"
    name = find_space(store.connection, space).name
    return scalar(store.connection, last, [name, browser, browser is None]) or 0


def undo_action(store: Store, space: str | None, action: int) -> list[Row]:
    """Restore what an action replaced, and return its one-way pairs, each with whether it `is_undone`.

    A pair that someone has decided since stays as it is.
    """
    with (connection := store.connection).transaction():
        found = _lock(connection, space)
        values = {"name": found.name, "space": found.id, "action": action}
        pairs = sqlfile.load(__file__, "undo_action").run(connection, values)
        _replay(connection, found, action)
    return pairs


def lease_pair(store: Store, space: str | None, pair: tuple[str, str], browser: UUID) -> bool:
    """Keep a pair of headwords for one reviewer for a minute. Return False if another has it."""
    key = [find_space(store.connection, space).name, *sorted(map(normalise, pair))]
    with (connection := store.connection).transaction():
        connection.execute("LOCK wordstill.review_lease IN EXCLUSIVE MODE")
        connection.execute("DELETE FROM wordstill.review_lease WHERE expires_at < now()")
        return bool(sqlfile.load(__file__, "lease_pair").run(connection, {"key": key, "browser": browser}))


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


def _lock(connection: Connection, space: str | None) -> Space:
    """Become the only writer of a space's verdicts, and return the space, which cannot now be replaced."""
    if reason := why_read_only(connection):
        raise StoreError(
            f"Verdicts cannot be stored: {reason} Connect as the role that owns the schema wordstill."
        )
    if connection.shares_session:
        configure(connection)
    lock_verdicts(connection, name := find_space(connection, space).name)
    return find_space(connection, name)


def _replay(connection: Connection, space: Space, action: int) -> None:
    attach_verdicts(connection, space.name, space.id, has_vectors=bool(space.dimensions), first_action=action)


def _login_name() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return None


def _checked(row: Mapping[str, Any]) -> Row:
    word, neighbour = (normalise(row.get(key) or "") for key in ("word", "neighbour"))
    verdict, relation = row["verdict"], row.get("relation")
    if verdict not in (ACCEPT, REJECT, None):
        raise InputError(f"A verdict is {ACCEPT} or {REJECT}, or None to withdraw one, and not {verdict!r}.")
    if relation is not None:
        check_choice("A relation", relation, Relation)
    if not word or (verdict == ACCEPT and not neighbour):
        raise InputError("A verdict needs a word and, to accept it, a neighbour. Give both.")
    if "neighbour" not in row and (unknown := row.keys() - {"word", "verdict", "relation", "was"}):
        raise InputError(f"A verdict has no field {min(unknown)!r}. The second word is its `neighbour`.")
    for term in (word, neighbour):
        if len(term) > LONGEST_TERM:
            raise InputError(f"{term[:30]!r}... has over {LONGEST_TERM} characters. Shorten it.")
        if verdict == ACCEPT and not engine_tokens(term):
            raise InputError(
                f"{term!r} has no letter or digit, so no search engine can take it. Leave it out."
            )
    new = {"verdict": verdict, "relation": relation if verdict and neighbour else None}
    was = None if row.get("was") is None else {key: row["was"].get(key) for key in new}
    return {"word": word, "neighbour": neighbour, "was": was} | new


def _reverses(new: Row, old: Row | None) -> bool:
    if not (old and new["verdict"]):
        return False
    return bool(new["verdict"] != old["verdict"] or old["relation"] not in (None, new["relation"]))
