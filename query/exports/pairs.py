"""Choose the pairs that a synonyms file proposes: from judged entries, or else the nearest neighbours."""

import re

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.db.relations import SAME_MEANING
from wordstill.db.spaces import Space, current_thesaurus, private_spellings
from wordstill.ingest.terms.matching import spelling_of
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.engine_tokens import engine_stems, engine_tokens
from wordstill.query.exports.formats import DEFAULT_MAX_RANK
from wordstill.query.lookups.filters import check_count, require_judged

Pair = tuple[str, str]  # A term of a search, and one that it should also find.

# Also matches the singular endings that a plural replaces, so that `body` and `bodies` have one stem.
_PLURAL_ENDING = re.compile(r"(?<=...)(?:ies|es|s|e|y)$")


def proposed_pairs(
    space: Space, min_confidence: float | None, keep_forms: bool = False, nearest: Row | None = None
) -> dict[Pair, Pair]:
    """Map one-way pairs of the space's words to the same as typed. `nearest` goes to `_near_pairs`."""
    if min_confidence is not None:
        _check_confidence(space, min_confidence, by_rank=bool(nearest))
    if nearest or not space.judging:
        found = _near_pairs(space, **nearest or {})
    else:
        found = _judged_pairs(space, min_confidence, keep_forms)
    pairs = filter(private_spellings(space.connection, space.id).isdisjoint, found)
    typed = {pair: (as_typed(space, pair[0]), as_typed(space, pair[1])) for pair in pairs}
    unwanted = function_words(space.language)
    return {pair: own for pair, own in typed.items() if unwanted.isdisjoint(own) and not _is_nested(*own)}


def as_typed(space: Space, word: str) -> str:
    """Return the word as a user would type it in a search.

    Imported vector files join a phrase with underscores, which become spaces. In a word from a corpus, an
    underscore is the author's own and stays.
    """
    return spelling_of(word if space.corpus else word.replace("_", " "))


def thesaurus_to_read(space: Space, k: int) -> int | None:
    """Return the id of the stored thesaurus if it is `k` deep. If not, tell the user what to expect."""
    if (space.thesaurus_depth or 0) >= min(k, space.words - 1):
        return current_thesaurus(space.connection, space.id)
    if space.dimensions is None:
        log.warning("%s holds only %s neighbours for each word.", space.name, space.thesaurus_depth)
    else:
        log.info(
            "%s has no stored thesaurus %d deep, so each word is searched for. "
            "`distil thesaurus` stores one, on every core.",
            space.name,
            k,
        )
    return None


def _judged_pairs(space: Space, min_confidence: float | None, keep_forms: bool) -> list[Pair]:
    """Return the synonyms, variants and abbreviations that reach a confidence, and that no stemmer joins.

    With `keep_forms`, return also the pairs that it joins, of those and of each word's family.
    """
    floor = space.min_confidence if min_confidence is None else min_confidence
    values = {"space": space.id, "floor": floor, "with_family": keep_forms, "relations": list(SAME_MEANING)}
    found = sqlfile.load(__file__, "judged_pairs").run(space.connection, values)
    is_family = {(row["word"], row["neighbour"]): row["is_family"] for row in found}
    typed = {word: as_typed(space, word) for pair in is_family for word in pair}
    stems = engine_stems(space.connection, space.language, typed.values())
    joined = {pair for pair in is_family if stems[typed[pair[0]]] == stems[typed[pair[1]]]}
    return [pair for pair in is_family if (keep_forms if pair in joined else not is_family[pair])]


def _near_pairs(
    space: Space, max_rank: int = DEFAULT_MAX_RANK, min_score: float | None = None, mutual: bool = True
) -> list[Pair]:
    """Return the pairs of near neighbours. With `mutual`, each word must be near the other."""
    if min_score is not None and not abs(min_score) < 1e9:
        raise InputError(f"--min-score cannot be {min_score}. Give a score as `query neighbours` shows them.")
    build = thesaurus_to_read(space, check_count("--max-rank", max_rank))
    values = {"space": space.id, "name": space.name, "build": build, "max_rank": max_rank, "mutual": mutual}
    found = sqlfile.load(__file__, "synonym_pairs").run(space.connection, values | {"min_score": min_score})
    if found and min_score is None:
        log.info("--min-score is %.4g, the median of the words' best scores.", found[0]["floor"])
    return [(row["word"], row["neighbour"]) for row in found]


def _check_confidence(space: Space, given: float, by_rank: bool) -> None:
    if not 0 <= given <= 1:
        raise InputError(f"--min-confidence must be from 0 to 1, not {given}.")
    require_judged(space, "its pairs have no confidence")
    if by_rank:
        raise InputError(
            "--min-confidence chooses judged pairs, and --max-rank, --min-score and --no-mutual choose the "
            "nearest. Give only one kind."
        )


def _is_nested(word: str, other: str) -> bool:
    """Return whether all the words of one term are also in the other.

    Such rules are no use: `new york => york` would flood a search, and `york => new york` finds nothing new.
    """
    first, second = set(engine_tokens(word.replace("_", " "))), set(engine_tokens(other.replace("_", " ")))
    if len(first) + len(second) > 2:  # Only phrases are stored with plurals, as in `blood cells`.
        first, second = ({_PLURAL_ENDING.sub("", part) for part in parts} for parts in (first, second))
    return first <= second or second <= first
