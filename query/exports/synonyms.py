"""Choose the synonyms that a search engine can safely add to a query."""

import logging
import os
import re
from collections.abc import Collection
from itertools import chain

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.ingest.words.languages import stop_words
from wordstill.ingest.words.terms import spelling_of
from wordstill.query.exports import solr
from wordstill.query.exports.formats import DEFAULT_MAX_RANK
from wordstill.query.exports.thesaurus_files import thesaurus_to_read
from wordstill.query.exports.verdicts import Verdicts, read_verdicts
from wordstill.query.lookups.filters import check_count, own_spellings
from wordstill.query.lookups.forms import Forms, inflections_of
from wordstill.query.lookups.headwords import reading

Pairs = set[tuple[str, str]]

# Also matches the singular endings that a plural replaces, so that `body` and `bodies` have one stem.
_PLURAL_ENDING = re.compile(r"(?<=...)(?:ies|es|s|e|y)$")

log = logging.getLogger(__name__)


def synonyms(
    store: Store,
    *,
    space: str | None = None,
    max_rank: int = DEFAULT_MAX_RANK,
    min_score: float | None = None,
    mutual: bool = True,
    accept: str | os.PathLike[str] | None = None,
    reject: str | os.PathLike[str] | None = None,
    inflections: bool = True,
) -> dict[str, list[str]]:
    """Map each word to the words that a search for it should also find.

    A synonym is among the word's first `max_rank` neighbours and scores at least `min_score`, which defaults
    to the median of the words' best scores. With `mutual`, the same must hold the other way round. `accept`
    and `reject` are files of the user's verdicts, which overrule these tests. With `inflections`, each form
    of a lemma finds that lemma and its synonyms. All words are lower-case and sorted.
    """
    if min_score is not None and not abs(min_score) < 1e9:
        raise InputError(f"--min-score cannot be {min_score}. Give a score as `query neighbours` shows them.")
    values: Row = {"max_rank": check_count("--max-rank", max_rank), "min_score": min_score, "mutual": mutual}
    accepted, rejected = read_verdicts(accept), read_verdicts(reject)
    connection = store.connection
    with reading(connection, space) as found:
        corpus = find_corpus(connection, found.corpus) if found.corpus else None
        stops = stop_words(corpus.language, corpus.rules) if corpus else stop_words("en")
        _check_accepted(accepted, rejected, stops)
        pairs = _safe_pairs(_near_pairs(connection, found, values), stops)
        kept = _without_rejected(connection, found, pairs, rejected)
        forms = inflections_of(connection, found, wanted=inflections)
    if accept or reject:
        added, removed = len(accepted.pairs.keys() - kept), len(pairs - kept)
        log.info("Your verdicts add %s and remove %s.", counted(added, "one-way pair"), f"{removed:,}")
    rules: dict[str, list[str]] = {}
    kept |= accepted.pairs.keys()
    for word, other in sorted(kept | _inflected(kept, forms, stops)):
        rules.setdefault(word, []).append(other)
    if not rules:
        log.warning("No pair qualifies. Try a lower --min-score, a higher --max-rank, or --no-mutual.")
    return rules


def _near_pairs(connection: Connection, space: Space, values: Row) -> Pairs:
    build = thesaurus_to_read(connection, space, values["max_rank"])
    found = sqlfile.load(__file__, "synonym_pairs").run(
        connection, values | {"space": space.id, "name": space.name, "build": build}
    )
    if found and values["min_score"] is None:
        log.info("--min-score is %.4g, the median of the words' best scores.", found[0]["floor"])
    return {(_as_typed(space, row["word"]), _as_typed(space, row["neighbour"])) for row in found}


def _as_typed(space: Space, word: str) -> str:
    """Return the word as a user would type it in a search.

    Imported vector files join a phrase with underscores, which become spaces. In a word from a corpus, an
    underscore is the author's own and stays.
    """
    return spelling_of(word if space.corpus else word.replace("_", " "))


def _safe_pairs(pairs: Pairs, stops: Collection[str]) -> Pairs:
    """Drop the pairs with a term that an analyser would damage, or with one term inside the other."""
    unsafe = {term for term in set(chain(*pairs)) if not solr.survives_analysis(term, stops)}
    if unsafe:
        examples = some_of([repr(term) for term in sorted(unsafe)], 5)
        log.info("Left out %s that an analyser may drop or cut: %s.", counted(len(unsafe), "term"), examples)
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
    own = {term: _as_typed(space, word) for term, word in own_spellings(connection, space, terms).items()}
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
