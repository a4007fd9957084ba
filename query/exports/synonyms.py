"""Choose the synonyms that a search engine can safely add to a query."""

import logging
import os
import re
from collections.abc import Collection
from itertools import chain

from wordstill.db.connection import Connection
from wordstill.db.console.progress import counted, some_of
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.ingest.words.engine_tokens import engine_stems
from wordstill.ingest.words.languages import stop_words
from wordstill.ingest.words.terms import spelling_of
from wordstill.query.exports import solr
from wordstill.query.exports.formats import DEFAULT_MAX_RANK, DEFAULT_MIN_CONFIDENCE
from wordstill.query.exports.pairs import Pairs, as_typed, judged_pairs, near_pairs
from wordstill.query.exports.verdicts import Verdicts, read_verdicts
from wordstill.query.lookups.filters import check_count, own_spellings
from wordstill.query.lookups.forms import Forms, inflections_of
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.searching import language_of

# Also matches the singular endings that a plural replaces, so that `body` and `bodies` have one stem.
_PLURAL_ENDING = re.compile(r"(?<=...)(?:ies|es|s|e|y)$")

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

    `accept` and `reject` are files of the user's verdicts, which overrule these tests. With `inflections`,
    each form of a lemma finds that lemma and its synonyms. All words are lower-case and sorted.
    """
    if min_score is not None and not abs(min_score) < 1e9:
        raise InputError(f"--min-score cannot be {min_score}. Give a score as `query neighbours` shows them.")
    is_by_rank = max_rank is not None or min_score is not None or not mutual
    rank = check_count("--max-rank", DEFAULT_MAX_RANK if max_rank is None else max_rank)
    accepted, rejected = read_verdicts(accept), read_verdicts(reject)
    connection = store.connection
    with reading(connection, space) as found:
        is_by_rank = is_by_rank or not found.judging
        floor = _confidence_floor(found, min_confidence, is_by_rank)
        language = language_of(connection, found)
        stops = solr.engine_stop_words(language)
        _check_accepted(accepted, rejected, stops)
        if is_by_rank:
            pairs = near_pairs(
                connection, found, {"max_rank": rank, "min_score": min_score, "mutual": mutual}
            )
        else:
            pairs = judged_pairs(connection, found, floor, with_family=keep_forms)
        pairs = _safe_pairs(pairs, stops, language)
        kept = _without_rejected(connection, found, pairs, rejected)
        forms = inflections_of(connection, found, wanted=inflections)
    if accept or reject:
        added, removed = len(accepted.pairs.keys() - kept), len(pairs - kept)
        log.info("Your verdicts add %s and remove %s.", counted(added, "one-way pair"), f"{removed:,}")
    rules: dict[str, list[str]] = {}
    kept |= accepted.pairs.keys()
    kept |= _inflected(kept, forms, stops)
    if not is_by_rank and not keep_forms:
        kept = _without_shared_stems(connection, language, kept) | accepted.pairs.keys()
    for word, other in sorted(kept):
        rules.setdefault(word, []).append(other)
    if not rules:
        remedy = "--min-score, a higher --max-rank, or --no-mutual" if is_by_rank else "--min-confidence"
        log.warning("No pair qualifies. Try a lower %s.", remedy)
    return rules


def _confidence_floor(space: Space, given: float | None, is_by_rank: bool) -> float:
    if given is None:
        return DEFAULT_MIN_CONFIDENCE
    if not 0 <= given <= 1:
        raise InputError(f"--min-confidence must be from 0 to 1, not {given}.")
    if not space.judging:
        raise InputError(
            f"{space.name} is not judged, so its pairs have no confidence. This judges it:",
            command=["distil", "judge", "--space", space.name],
        )
    if is_by_rank:
        raise InputError(
            "--min-confidence chooses judged pairs, and --max-rank, --min-score and --no-mutual choose the "
            "nearest. Give only one kind."
        )
    return given


def _without_shared_stems(connection: Connection, language: str, pairs: Pairs) -> Pairs:
    """Keep one of a word's synonyms for each stem that is not its own. A stemmer finds the others."""
    stems = engine_stems(connection, language, set(chain(*pairs)))
    longest_first = sorted(pairs, key=lambda pair: (len(pair[1]), pair[1]), reverse=True)
    by_stem = {(word, stems[other]): (word, other) for word, other in longest_first}
    return {(word, other) for word, other in by_stem.values() if stems[word] != stems[other]}


def _safe_pairs(pairs: Pairs, stops: Collection[str], language: str) -> Pairs:
    """Drop pairs with a function word, a term that an analyser would damage, or one term in the other."""
    unsafe = {term for term in set(chain(*pairs)) if not solr.survives_analysis(term, stops)}
    unsafe |= set(chain(*pairs)) & stop_words(language)
    if unsafe:
        examples = some_of([repr(term) for term in sorted(unsafe)], 5)
        log.info(
            "The synonyms leave out %s that an analyser may drop or cut: %s.",
            counted(len(unsafe), "term"),
            examples,
        )
    return {
        (word, other)
        for word, other in pairs
        if unsafe.isdisjoint((word, other)) and not _is_nested(word, other)
    }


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


def _is_nested(word: str, other: str) -> bool:
    """Return whether all the words of one term are also in the other.

    Such rules are no use: `new york => york` would flood a search, and `york => new york` finds nothing new.
    """
    first, second = set(solr.words_in(word)), set(solr.words_in(other))
    if len(first) + len(second) > 2:  # Only phrases are stored with plurals, as in `blood cells`.
        first, second = ({_PLURAL_ENDING.sub("", part) for part in parts} for parts in (first, second))
    return first <= second or second <= first


def _without_rejected(connection: Connection, space: Space, pairs: Pairs, rejected: Verdicts) -> Pairs:
    """Remove the rejected pairs, and every pair that has a rejected word.

    Words are matched as in a look-up, so rejecting a plural rejects its singular.
    """
    terms = {term for pair in rejected.pairs for term in pair} | rejected.words.keys()
    own = {term: as_typed(space, word) for term, word in own_spellings(connection, space, terms).items()}
    if unknown := sorted(terms - own.keys()):
        log.warning("Rejected, but not in %s: %s.", space.name, some_of([repr(term) for term in unknown], 5))
    words = {own.get(word, word) for word in rejected.words}
    refused = {(own.get(word, word), own.get(other, other)) for word, other in rejected.pairs}
    return {pair for pair in pairs - refused if words.isdisjoint(pair)}


def _check_accepted(accepted: Verdicts, rejected: Verdicts, stops: Collection[str]) -> None:
    """Raise InputError for an accepted verdict that is incomplete, also rejected, or unusable."""
    for word, place in accepted.words.items():
        raise InputError(
            f"{word!r} stands alone on {place}. Add a comma and its synonym, or start the line with #."
        )
    for (word, other), place in accepted.pairs.items():
        against = rejected.pairs.get((word, other)) or rejected.words.get(word) or rejected.words.get(other)
        if against:
            raise InputError(
                f"{word!r} => {other!r} is accepted on {place} and rejected on {against}. Remove one of them."
            )
        for term in (word, other):
            if not solr.has_word(term):
                raise InputError(
                    f"{term!r}, on {place}, has no letter or digit, so a search engine would refuse the "
                    "whole file. Remove it."
                )
    if risky := sorted({term for pair in accepted.pairs for term in pair if solr.has_stop_word(term, stops)}):
        log.warning(
            "Accepted terms hold stop words: %s. Put any stop filter after the synonym filter.",
            some_of([repr(term) for term in risky], 5),
        )
