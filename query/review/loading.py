"""Match files of verdicts to a space's words, and load them."""

import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from uuid import UUID

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.console.messages import log
from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.ingest.text.engine_tokens import engine_tokens
from wordstill.ingest.text.sentences import normalise
from wordstill.query.review.files import Verdict, read_verdicts
from wordstill.query.review.verdicts import ACCEPT, REJECT, Recorded, record_verdicts

File = str | os.PathLike[str] | None


def load_verdicts(
    store: Store,
    *,
    space: str | None = None,
    accept: File = None,
    reject: File = None,
    withdraw: File = None,
    dry_run: bool = False,
    decided_by: str | None = None,
    browser: UUID | None = None,
) -> Recorded:
    """Add the verdicts in files to a space's, and withdraw those on the pairs and words in `withdraw`."""
    given = match_files(store.connection, found := find_space(store.connection, space), accept, reject)
    for verdict in () if dry_run else (ACCEPT, REJECT):
        # A header that was not recognised, a forgotten comma, or a relation that rejects a pair shows here.
        if read := [_describe(row) for row in given if row["verdict"] == verdict]:
            log.info("To %s: %s.", verdict, some_of(read, 4))
    withdrawn = _with_marks(store.connection, found, read_verdicts(withdraw))
    given = [one._asdict() | {"verdict": None} for one in withdrawn] + given
    return record_verdicts(store, given, space=space, dry_run=dry_run, decided_by=decided_by, browser=browser)


def match_files(connection: Connection, space: Space, accept: File, reject: File) -> list[Row]:
    """Return the verdicts of two files, with their headwords in a space. Refuse those that disagree."""
    given = read_verdicts(accept, ACCEPT) + _with_marks(connection, space, read_verdicts(reject, REJECT))
    values = {"space": space.id, "terms": list({normalise(term) for one in given for term in one[:2]})}
    terms = {row["term"]: row for row in sqlfile.load(__file__, "resolve_terms").run(connection, values)}
    matched: list[Row] = []
    unknown: dict[str, str] = {}
    first: dict[tuple[str, str], Verdict] = {}
    for one in sorted(given, key=lambda one: bool(one.neighbour)):
        word, other = terms[normalise(one.word)], terms[normalise(one.neighbour)]
        first.setdefault(pair := (word["key"], other["key"]), one)
        _check(one, filter(None, map(first.get, [pair, (pair[0], ""), (pair[1], "")])))
        if one.may_be_list and not other["is_known"]:
            raise InputError(f"{one.neighbour!r} on {one.place} is not one term. Head its column `synonyms`.")
        if one.verdict == REJECT:
            unknown |= {own["term"]: one.place for own in (word, other) if not own["is_known"]}
        # A listing has the latest first. A rule repeats its word, perhaps in another case.
        if one.verdict == first[pair].verdict and word["spelling"] != other["spelling"]:
            row = {"word": word["spelling"], "neighbour": other["spelling"], "relation": one.relation}
            row |= {"headword": word["headword"], "neighbour_headword": other["headword"]}
            matched.append(row | {"verdict": one.verdict, "is_accepted": one.verdict == ACCEPT})
    known = {" ".join(engine_tokens(term)) for term in terms if terms[term]["is_known"]}
    if named := [f"{term!r} on {place}" for term, place in unknown.items() if term not in known]:
        log.warning("Rejected, but not in %s: %s.", space.name, some_of(named, 5))
    return matched


def _with_marks(connection: Connection, space: Space, given: list[Verdict]) -> list[Verdict]:
    """Repeat verdicts for the words that a synonyms file prints as their terms: `i o` stands for `i/o`."""
    values, printed = {"space": space.id, "name": space.name}, defaultdict(set)
    for row in sqlfile.load(__file__, "marked_spellings").run(connection, values) if given else ():
        printed[" ".join(engine_tokens(row["spelling"])) or None].add(row["spelling"])
    pairs = ((one, product(*({term, *printed[term]} for term in one[:2]))) for one in given)
    return [one._replace(word=word, neighbour=other) for one, own in pairs for word, other in sorted(own)]


def _check(one: Verdict, others: Iterable[Verdict]) -> None:
    """Refuse an incomplete verdict, or one that others on its words contradict. A listing is taken whole."""
    if not one.word or (one.verdict == ACCEPT and not one.neighbour):
        raise InputError(f"{one.word or one.neighbour!r} stands alone on {one.place}. Give both of the pair.")
    for other in others:
        if other.verdict != one.verdict and not (one.is_listed and other.is_listed):
            raise InputError(
                f"{one.word!r} => {one.neighbour!r} is {one.verdict}ed on {one.place} and {other.verdict}ed "
                f"on {other.place}. Remove one of them."
            )


def _describe(row: Row) -> str:
    pair = f"{row['word']} => {row['neighbour']}" if row["neighbour"] else f"{row['word']} in every pair"
    return f"{pair} ({row['relation']})" if row["relation"] else pair
