"""Make the rules of a plain synonyms file from the proposed pairs and the users' verdicts."""

import logging
import os
from itertools import chain
from typing import Any

from wordstill.db.connection import Connection, rows
from wordstill.db.console.progress import counted, some_of
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.pairs import Pairs, as_typed, is_by_rank, proposed_pairs, typed_pair
from wordstill.query.exports.rules import Rules, make_rules
from wordstill.query.lookups.filters import own_spellings
from wordstill.query.lookups.forms import inflections_of
from wordstill.query.lookups.headwords import reading
from wordstill.query.review.files import Verdicts, check_accepted, read_verdicts

log = logging.getLogger(__name__)


def synonyms(
    store: Store,
    *,
    space: str | None = None,
    min_confidence: float | None = None,
    keep_forms: bool = False,
    max_rank: int | None = None,
    min_score: float | None = None,
    mutual: bool = True,
    accept: str | os.PathLike[str] | None = None,
    reject: str | os.PathLike[str] | None = None,
    inflections: bool = True,
    form: str = ExportFormat.SYNONYMS,
) -> Rules:
    """Map each word to the words that a search for it should also find.

    In a judged space these are its synonyms, variants and abbreviations that reach `min_confidence`. Pairs
    that a stemmer joins are left out, unless `keep_forms`.

    In any other space, or if one of the next three options is given, a synonym is among the word's first
    `max_rank` neighbours (2) and scores at least `min_score`, which defaults to the median of the words' best
    scores. With `mutual`, the same must hold the other way round.

    The space's stored verdicts overrule these tests, and the files `accept` and `reject` overrule those. With
    `inflections`, each form of a lemma finds that lemma and its synonyms. Words are lower-case and sorted.
    Pairs that the engine of the format `form` cannot hold are in the result's attribute `left_out`.
    """
    accepted, rejected = read_verdicts(accept, kind="accept"), read_verdicts(reject, kind="reject")
    check_accepted(accepted, rejected)
    connection = store.connection
    keep_forms |= ExportFormat(form) is ExportFormat.MEILISEARCH  # It has no stemmer.
    with reading(connection, space) as found:
        choice: dict[str, Any] = {"max_rank": max_rank, "min_score": min_score, "mutual": mutual}
        own = proposed_pairs(
            connection, found, min_confidence=min_confidence, keep_forms=keep_forms, **choice
        )
        proposed, by_rank = {typed_pair(found, pair) for pair in own}, is_by_rank(found, **choice)
        kept, added = _after_verdicts(connection, found, proposed, accepted, rejected)
        if added or kept != proposed or accept or reject:
            more, fewer = len(added - proposed), len(proposed - kept - added)
            log.info("Your verdicts add %s and remove %s.", counted(more, "one-way pair"), f"{fewer:,}")
        forms = inflections_of(connection, found, wanted=inflections)
        weights = dict.fromkeys(kept | added, 1)
        rules = make_rules(connection, found, form, weights, added, forms, keep_forms or by_rank)
    if not rules:
        remedy = "--min-score, a higher --max-rank, or --no-mutual" if by_rank else "--min-confidence"
        log.warning("No pair qualifies. Try a lower %s.", remedy)
    return rules


def _after_verdicts(
    connection: Connection, space: Space, proposed: Pairs, accepted: Verdicts, rejected: Verdicts
) -> tuple[Pairs, Pairs]:
    """Return the proposed pairs that are not rejected, and the accepted pairs, of the store and of the files.

    A rejected word is matched as in a look-up, so rejecting a plural rejects its singular.
    """
    listed = "SELECT word, neighbour, is_accepted FROM wordstill.verdict WHERE space = %s"
    stored = {
        (row["word"], row["neighbour"]): row["is_accepted"] for row in rows(connection, listed, [space.name])
    }
    in_file = {*rejected.pairs, *((word, "") for word in rejected.words)}
    own = own_spellings(connection, space, set(chain(*stored, *accepted.pairs, *in_file)) - {""})
    if unknown := sorted(set(chain(*in_file)) - {"", *own}):
        log.warning("Rejected, but not in %s: %s.", space.name, some_of([repr(term) for term in unknown], 5))

    def headwords(pair: tuple[str, str]) -> tuple[str, ...]:
        return tuple(as_typed(space, own[term]) if term in own else term for term in pair)

    def typed(term: str) -> str:
        return as_typed(space, term) if term in own else term

    refused = {headwords(pair) for pair in chain(in_file, (pair for pair in stored if not stored[pair]))}

    def is_allowed(pair: tuple[str, ...]) -> bool:
        return refused.isdisjoint([pair, (pair[0], ""), (pair[1], "")])

    added = [*accepted.pairs, *(pair for pair in stored if stored[pair] and is_allowed(headwords(pair)))]
    rules = {(typed(word), typed(other)) for word, other in added}
    return set(filter(is_allowed, proposed)), {(word, other) for word, other in rules if word != other}
