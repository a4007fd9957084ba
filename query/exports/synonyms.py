"""Make the rules of a plain synonyms file from the proposed pairs and the users' verdicts."""

import logging
import os
from collections.abc import Collection
from itertools import chain
from typing import Any

from wordstill.db.connection import Connection, rows
from wordstill.db.console.progress import counted, some_of
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.ingest.terms.matching import spelling_of
from wordstill.ingest.text.engine_tokens import engine_stems
from wordstill.query.exports import solr
from wordstill.query.exports.pairs import Pairs, as_typed, is_by_rank, proposed_pairs, typed_pair
from wordstill.query.exports.verdicts import Verdicts, check_accepted, read_verdicts
from wordstill.query.lookups.filters import own_spellings
from wordstill.query.lookups.forms import Forms, inflections_of, without_private
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.searching import language_of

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
) -> dict[str, list[str]]:
    """Map each word to the words that a search for it should also find.

    In a judged space these are its synonyms, variants and abbreviations that reach `min_confidence`. Pairs
    that a stemmer joins are left out, unless `keep_forms`.

    In any other space, or if one of the next three options is given, a synonym is among the word's first
    `max_rank` neighbours (2) and scores at least `min_score`, which defaults to the median of the words' best
    scores. With `mutual`, the same must hold the other way round.

    The space's stored verdicts overrule these tests, and the files `accept` and `reject` overrule those. With
    `inflections`, each form of a lemma finds that lemma and its synonyms. Words are lower-case and sorted.
    """
    accepted, rejected = read_verdicts(accept, kind="accept"), read_verdicts(reject, kind="reject")
    check_accepted(accepted, rejected)
    connection = store.connection
    with reading(connection, space) as found:
        choice: dict[str, Any] = {"max_rank": max_rank, "min_score": min_score, "mutual": mutual}
        own = proposed_pairs(
            connection, found, min_confidence=min_confidence, keep_forms=keep_forms, **choice
        )
        proposed, by_rank = {typed_pair(found, pair) for pair in own}, is_by_rank(found, **choice)
        kept, added = _after_verdicts(connection, found, proposed, accepted, rejected)
        forms = without_private(connection, found, inflections_of(connection, found, wanted=inflections))
        language = language_of(connection, found)
    stops = solr.engine_stop_words(language)
    if added or kept != proposed or accept or reject:
        more, fewer = len(added - proposed), len(proposed - kept - added)
        log.info("Your verdicts add %s and remove %s.", counted(more, "one-way pair"), f"{fewer:,}")
    if risky := sorted({term for term in chain(*added) if solr.has_stop_word(term, stops)}):
        log.warning(
            "Accepted terms hold stop words: %s. Put any stop filter after the synonym filter.",
            some_of([repr(term) for term in risky], 5),
        )
    kept |= added
    kept |= _inflected(kept, forms, stops)
    if not by_rank and not keep_forms:
        kept = _without_shared_stems(connection, language, kept) | added
    rules: dict[str, list[str]] = {}
    for word, other in sorted(kept):
        rules.setdefault(word, []).append(other)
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


def _without_shared_stems(connection: Connection, language: str, pairs: Pairs) -> Pairs:
    """Keep one of a word's synonyms for each stem that is not its own. A stemmer finds the others."""
    stems = engine_stems(connection, language, set(chain(*pairs)))
    longest_first = sorted(pairs, key=lambda pair: (len(pair[1]), pair[1]), reverse=True)
    by_stem = {(word, stems[other]): (word, other) for word, other in longest_first}
    return {(word, other) for word, other in by_stem.values() if stems[word] != stems[other]}


def _inflected(pairs: Pairs, forms: Forms, stops: Collection[str]) -> Pairs:
    """Pair the other forms of each word with that word, and with its synonyms."""
    typed = {
        spelling_of(word): [form for form in map(spelling_of, listed) if solr.survives_analysis(form, stops)]
        for word, listed in forms.items()
    }
    return {
        (form, target)
        for word, other in pairs
        for form in typed.get(word, ())
        for target in (word, other)
        if target != form
    }
