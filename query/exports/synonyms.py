"""Make the rules of a plain synonyms file from the proposed pairs and the users' verdicts."""

import logging
from typing import Any

from psycopg.types.json import Jsonb

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row, column
from wordstill.db.console.progress import counted
from wordstill.db.spaces import Space, spellings_in
from wordstill.db.store import Store
from wordstill.ingest.text.engine_tokens import engine_stems
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.pairs import Pair, as_typed, is_by_rank, proposed_pairs
from wordstill.query.exports.rules import Rules, make_rules
from wordstill.query.lookups.forms import inflections_of
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.searching import language_of
from wordstill.query.review.loading import File, match_files

_TERMS = ("word", "neighbour", "headword", "neighbour_headword")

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
    accept: File = None,
    reject: File = None,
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
    connection = store.connection
    keep_forms |= ExportFormat(form) is ExportFormat.MEILISEARCH  # It has no stemmer.
    with reading(connection, space) as found:
        in_files = match_files(connection, found, accept, reject)
        choice: dict[str, Any] = {"max_rank": max_rank, "min_score": min_score, "mutual": mutual}
        own = proposed_pairs(
            connection, found, min_confidence=min_confidence, keep_forms=keep_forms, **choice
        )
        proposed, by_rank = set(own.values()), is_by_rank(found, **choice)
        kept, added = _after_verdicts(connection, found, proposed, in_files)
        if not (keep_forms or by_rank):  # A rejected pair must not give way to one with the same stems.
            stems = engine_stems(connection, language_of(connection, found), {pair[1] for pair in proposed})
            gone = {(word, stems[other]) for word, other in proposed - kept}
            kept -= {(word, other) for word, other in proposed - added if (word, stems[other]) in gone}
        if added or kept != proposed or accept or reject:
            more, fewer = len(added - proposed), len(proposed - kept)
            log.info("Your verdicts add %s and remove %s.", counted(more, "one-way pair"), f"{fewer:,}")
        forms = inflections_of(connection, found, wanted=inflections)
        for word, other in proposed - kept:  # As a form of `timezone`, `time-zone` would restore a rule.
            forms[other] = [one for one in forms.get(other, ()) if one.replace("-", " ") != word]
        weights = dict.fromkeys(kept | added, 1)
        rules = make_rules(connection, found, form, weights, added, forms, keep_forms or by_rank)
    if not rules:
        remedy = "--min-score, a higher --max-rank, or --no-mutual" if by_rank else "--min-confidence"
        log.warning("No pair qualifies. Try a lower %s.", remedy)
    return rules


def _after_verdicts(
    connection: Connection, space: Space, proposed: set[Pair], in_files: list[Row]
) -> tuple[set[Pair], set[Pair]]:
    """Apply the stored verdicts and then those of files. Return all the pairs left, and the accepted ones."""
    listed = "SELECT to_jsonb(verdict) FROM wordstill.verdict WHERE space = %s"
    stored = column(connection, listed, [space.name])
    terms = list({row[name] for row in stored + in_files for name in _TERMS})
    known = zip(terms, spellings_in(connection, space, terms), strict=True)
    typed = {term: as_typed(space, term) if own else term for term, own in known}
    for row in stored + in_files:
        row.update({name: typed[row[name]] for name in _TERMS})
        if row["headword"] == row["neighbour_headword"]:  # An engine may not know mice from mouse.
            row.update(headword=row["word"], neighbour_headword=row["neighbour"])
    kept, accepted = proposed, set[Pair]()
    for verdicts in filter(None, (stored, in_files)):
        values = {"pairs": Jsonb(list(kept)), "verdicts": Jsonb(verdicts)}
        followed = sqlfile.load(__file__, "followed_pairs").run(connection, values)
        kept = {(row["word"], row["neighbour"]) for row in followed}
        accepted &= kept
        accepted |= {(row["word"], row["neighbour"]) for row in followed if row["is_accepted"]}
    # Only a space of lemmas lists forms, so the form that was typed needs a rule of its own.
    spaced = {(word, other.replace("-", " ")) for word, other in accepted}
    return kept, accepted | {
        (row["word"], row["neighbour_headword"])
        for row in stored + in_files
        if row["is_accepted"] and (row["headword"], row["neighbour_headword"].replace("-", " ")) in spaced
    }
