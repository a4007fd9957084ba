"""Choose the pairs that a synonyms file proposes: from judged entries, or else the nearest neighbours."""

import logging
import re

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.errors import InputError
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, SAME_MEANING
from wordstill.db.spaces import Space, private_spellings
from wordstill.ingest.terms.matching import spelling_of
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.engine_tokens import engine_stems, engine_tokens
from wordstill.query.exports.formats import DEFAULT_MAX_RANK
from wordstill.query.exports.thesaurus_files import thesaurus_to_read
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.searching import language_of

Pair = tuple[str, str]  # A term of a search, and one that it should also find.

# Also matches the singular endings that a plural replaces, so that `body` and `bodies` have one stem.
_PLURAL_ENDING = re.compile(r"(?<=...)(?:ies|es|s|e|y)$")

log = logging.getLogger(__name__)


def proposed_pairs(
    connection: Connection,
    space: Space,
    *,
    min_confidence: float | None = None,
    keep_forms: bool = False,
    max_rank: int | None = None,
    min_score: float | None = None,
    mutual: bool = True,
) -> dict[Pair, Pair]:
    """Map one-way pairs of the space's words to the same as typed. `synonyms` has the options."""
    if min_score is not None and not abs(min_score) < 1e9:
        raise InputError(f"--min-score cannot be {min_score}. Give a score as `query neighbours` shows them.")
    rank = check_count("--max-rank", DEFAULT_MAX_RANK if max_rank is None else max_rank)
    by_rank = is_by_rank(space, max_rank, min_score, mutual)
    floor, language = _confidence_floor(space, min_confidence, by_rank), language_of(connection, space)
    if by_rank:
        found = _near_pairs(connection, space, {"max_rank": rank, "min_score": min_score, "mutual": mutual})
    else:
        found = _judged_pairs(connection, space, floor, keep_forms)
    private = private_spellings(connection, space.id)
    pairs = filter(private.isdisjoint, ((row["word"], row["neighbour"]) for row in found))
    typed = {pair: (as_typed(space, pair[0]), as_typed(space, pair[1])) for pair in pairs}
    unwanted = function_words(language)
    return {pair: own for pair, own in typed.items() if unwanted.isdisjoint(own) and not _is_nested(*own)}


def is_by_rank(space: Space, max_rank: int | None, min_score: float | None, mutual: bool) -> bool:
    """Tell whether the pairs are to be the nearest neighbours, and not the judged synonyms."""
    return not space.judging or max_rank is not None or min_score is not None or not mutual


def as_typed(space: Space, word: str) -> str:
    """Return the word as a user would type it in a search.

    Imported vector files join a phrase with underscores, which become spaces. In a word from a corpus, an
    underscore is the author's own and stays.
    """
    return spelling_of(word if space.corpus else word.replace("_", " "))


def _judged_pairs(connection: Connection, space: Space, min_confidence: float, keep_forms: bool) -> list[Row]:
    """Return the synonyms, variants and abbreviations that reach a confidence, and that no stemmer joins.

    With `keep_forms`, return also the pairs that it joins, of those and of each word's family.
    """
    values = {"space": space.id, "min_confidence": min_confidence, "with_family": keep_forms}
    found = sqlfile.load(__file__, "judged_pairs").run(connection, values | {"relations": list(SAME_MEANING)})
    typed = {word: as_typed(space, word) for row in found for word in (row["word"], row["neighbour"])}
    stems = engine_stems(connection, language_of(connection, space), typed.values())
    return [
        row
        for row in found
        if (
            keep_forms
            if stems[typed[row["word"]]] == stems[typed[row["neighbour"]]]
            else not row["is_family"]
        )
    ]


def _near_pairs(connection: Connection, space: Space, values: Row) -> list[Row]:
    """Return the pairs of near neighbours, given `max_rank`, `min_score` and `mutual`."""
    build = thesaurus_to_read(connection, space, values["max_rank"])
    found = sqlfile.load(__file__, "synonym_pairs").run(
        connection, values | {"space": space.id, "name": space.name, "build": build}
    )
    if found and values["min_score"] is None:
        log.info("--min-score is %.4g, the median of the words' best scores.", found[0]["floor"])
    return found


def _confidence_floor(space: Space, given: float | None, by_rank: bool) -> float:
    if given is None:
        return DEFAULT_MIN_CONFIDENCE
    if not 0 <= given <= 1:
        raise InputError(f"--min-confidence must be from 0 to 1, not {given}.")
    if not space.judging:
        raise InputError(
            f"{space.name} is not judged, so its pairs have no confidence. This judges it:",
            command=["distil", "judge", "--space", space.name],
        )
    if by_rank:
        raise InputError(
            "--min-confidence chooses judged pairs, and --max-rank, --min-score and --no-mutual choose the "
            "nearest. Give only one kind."
        )
    return given


def _is_nested(word: str, other: str) -> bool:
    """Return whether all the words of one term are also in the other.

    Such rules are no use: `new york => york` would flood a search, and `york => new york` finds nothing new.
    """
    first, second = set(engine_tokens(word.replace("_", " "))), set(engine_tokens(other.replace("_", " ")))
    if len(first) + len(second) > 2:  # Only phrases are stored with plurals, as in `blood cells`.
        first, second = ({_PLURAL_ENDING.sub("", part) for part in parts} for parts in (first, second))
    return first <= second or second <= first
