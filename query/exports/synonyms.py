"""Make the rules of a synonyms file, from the proposed pairs and the verdicts, or from the expansions."""

from functools import cache, partial

from psycopg.types.json import Jsonb

from wordstill.db import sqlfile
from wordstill.db.connection import Row, column
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted
from wordstill.db.spaces import Space, spellings_in
from wordstill.db.store import Store
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.pairs import Pair, as_typed, proposed_pairs
from wordstill.query.exports.rules import Rules, make_rules, spaced
from wordstill.query.lookups.filters import require_judged
from wordstill.query.lookups.forms import forms_of, inflections_of
from wordstill.query.lookups.headwords import reading
from wordstill.query.review.loading import File, match_files

_TERMS = ("word", "neighbour", "headword", "neighbour_headword")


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

    The options are those of `query export`: see docs/reference/export.md. Words are lower-case and sorted.
    Pairs that the engine of the format `form` cannot hold are in the result's attribute `left_out`.
    """
    keep_forms |= ExportFormat(form) is ExportFormat.MEILISEARCH  # It has no stemmer.
    options = {"max_rank": max_rank, "min_score": min_score, "mutual": None if mutual else False}
    nearest = {name: value for name, value in options.items() if value is not None}
    with reading(store.connection, space) as found:
        by_rank = bool(nearest) or not found.judging
        in_files = match_files(store.connection, found, accept, reject)
        proposed = set(proposed_pairs(found, min_confidence, keep_forms, nearest).values())
        kept, added = _after_verdicts(found, proposed, in_files)
        if added or kept != proposed or accept or reject:
            more, fewer = len(added - proposed), len(proposed - kept)
            log.info("Your verdicts add %s and remove %s.", counted(more, "one-way pair"), f"{fewer:,}")
        forms = inflections_of(store.connection, found, wanted=inflections)
        weights = dict.fromkeys(kept | added, 1)
        rules = make_rules(found, form, weights, added, forms, proposed - kept, keep_forms or by_rank)
    if not rules:
        remedy = "--min-score, a higher --max-rank, or --no-mutual" if by_rank else "--min-confidence"
        log.warning("No pair qualifies. Try a lower %s.", remedy)
    return rules


def weighted_rules(space: Space) -> Rules:
    """Map each form of each term to its expansions, heaviest first."""
    values, typed = {"space": require_judged(space).id, "name": space.name}, cache(partial(as_typed, space))
    weights = {
        (typed(row["word"]), typed(row["expansion"])): row["weight"]
        for row in sqlfile.load(__file__, "expansions").run(space.connection, values)
    }
    names = {pair for pair, weight in weights.items() if weight == 1}  # The accepted pairs are among them.
    return make_rules(space, ExportFormat.SOLR_WEIGHTED, weights, names, forms_of(space.connection, space))


def _after_verdicts(space: Space, proposed: set[Pair], in_files: list[Row]) -> tuple[set[Pair], set[Pair]]:
    """Apply the stored verdicts and then those of files. Return all the pairs left, and the accepted ones."""
    listed = "SELECT to_jsonb(verdict) FROM wordstill.verdict WHERE space = %s"
    stored = column(space.connection, listed, [space.name])
    terms = list({row[name] for row in stored + in_files for name in _TERMS})
    known = zip(terms, spellings_in(space.connection, space, terms), strict=True)
    typed = {term: as_typed(space, term) if own else term for term, own in known}
    for row in stored + in_files:
        row.update({name: typed[row[name]] for name in _TERMS})
        if row["headword"] == row["neighbour_headword"]:  # An engine may not know mice from mouse.
            row.update(headword=row["word"], neighbour_headword=row["neighbour"])
    kept, accepted = proposed, set[Pair]()
    for verdicts in filter(None, (stored, in_files)):
        values = {"pairs": Jsonb(list(kept)), "verdicts": Jsonb(verdicts)}
        followed = sqlfile.load(__file__, "followed_pairs").run(space.connection, values)
        kept = {(row["word"], row["neighbour"]) for row in followed}
        accepted &= kept
        accepted |= {(row["word"], row["neighbour"]) for row in followed if row["is_accepted"]}
    # Only a space of lemmas lists forms, so the form that was typed needs a rule of its own.
    held = {(word, spaced(other)) for word, other in accepted}
    return kept, accepted | {
        (row["word"], row["neighbour_headword"])
        for row in stored + in_files
        if row["is_accepted"] and (row["headword"], spaced(row["neighbour_headword"])) in held
    }
