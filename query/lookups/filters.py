"""Check and apply the options that limit which words a look-up returns, and how many."""

from collections.abc import Callable, Iterable
from typing import Any, get_args

from wordstill.db.connection import Row, scalar
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError, NotFound
from wordstill.db.relations import Relation
from wordstill.db.spaces import Space, spellings_in
from wordstill.ingest.terms.parts_of_speech import PartOfSpeech, parts_of_speech
from wordstill.query.lookups.forms import terms_of

MOST_ROWS = 10**9
TAGGED_AT_ONCE = 50
LEAST_SEARCHED = 1000  # A rare part of speech may be looked for among this many words, or ten times k.


def check_count(option: str, value: int, least: int = 1) -> int:
    """Return the value, or raise an InputError that names the option if it is out of range."""
    if not least <= value <= MOST_ROWS:
        raise InputError(f"{option} must be between {least} and {MOST_ROWS:,}, not {value:,}.")
    return value


def has_frequencies(space: Space) -> bool:
    """Return whether any word of the space has a corpus frequency."""
    counted = "SELECT true FROM wordstill.space_word WHERE space_id = %s AND frequency IS NOT NULL LIMIT 1"
    return bool(scalar(space.connection, counted, [space.id]))


def check_min_frequency(min_frequency: int | None, *spaces: Space) -> int | None:
    """Return the minimum frequency to apply, or None if it would exclude nothing."""
    if min_frequency is None or check_count("--min-frequency", min_frequency, 0) == 0:
        return None
    if not any(has_frequencies(space) for space in spaces):
        names = " or ".join(space.name for space in spaces)
        raise InputError(f"There are no corpus frequencies in {names}. Leave out --min-frequency.")
    return min_frequency


def require_judged(space: Space, consequence: str = "it has no expansions") -> Space:
    """Return the space, or raise an error that says what follows from its not being judged."""
    if not space.judging:
        raise InputError(
            f"{space.name} is not judged, so {consequence}. This judges it:",
            command=["distil", "judge", "--space", space.name],
        )
    return space


def check_choice(option: str, value: str, choices: Any) -> str:
    """Return the value, or raise an InputError unless it is one of `choices`, a Literal or an enum."""
    if value not in (listed := get_args(choices) or list(choices)):
        raise InputError(f"{option} must be one of {', '.join(listed)}, not {value!r}.")
    return value


def check_relations(space: Space, relations: str | Iterable[str] | None) -> list[str] | None:
    """Return the names of the relations to keep, or None for all. A text may list several, with commas."""
    if not relations:
        return None
    listed = relations if isinstance(relations, str) else ",".join(relations)
    names = [check_choice("A relation", name.strip().lower(), Relation) for name in listed.split(",")]
    if not space.judging:
        command = ["distil", "judge", "--space", space.name]
        raise NotFound(f"The entries of {space.name} have no relations yet. First run:", command=command)
    return names


def filter_values(
    space: Space, among: Iterable[str] | None, min_frequency: int | None, relation: Iterable[str] = ()
) -> Row:
    """Check the filters, and return them and the space as SQL parameters."""
    if isinstance(among, str):
        raise InputError("`among` takes a list of words. Read a file of them with distil.read_words(path).")
    known = None if among is None else spellings_in(space.connection, space, list(among))
    allowed = known and sorted(set(filter(None, known)))
    if allowed == []:
        raise NotFound(f"No word of the --among list is in {space.name}. Check the list, or --space.")
    values: Row = {"space": space.id, "name": space.name, "relations": check_relations(space, relation)}
    return values | {"among": allowed, "min_frequency": check_min_frequency(min_frequency, space)}


def first_with_pos(space: Space, nearest: Callable[[int], list[Row]], k: int, pos: str | None) -> list[Row]:
    """Return the first `k` rows whose neighbour has the part of speech `pos`, ranked afresh.

    `nearest` gives the best rows, as many as it is asked for. They are tagged on demand.
    With no `pos`, every row passes.
    """
    connection, k = space.connection, check_count("-k", k)
    if pos is None:
        return nearest(k)
    check_choice("--pos", pos, PartOfSpeech)
    if space.corpus is None:
        raise InputError(f"{space.name} has no corpus, so there are no sentences to tag. Leave out --pos.")
    corpus = find_corpus(connection, space.corpus)
    kept: list[Row] = []
    seen: set[str] = set()
    for depth in (max(k, space.thesaurus_depth or 0), max(10 * k, LEAST_SEARCHED)):
        rows = [row for row in nearest(depth) if row["neighbour"] not in seen]
        while rows and len(kept) < k:
            batch, rows = rows[:TAGGED_AT_ONCE], rows[TAGGED_AT_ONCE:]
            words = [row["neighbour"] for row in batch]
            tags = parts_of_speech(connection, corpus, terms_of(connection, space, corpus, words))
            kept += [row for row in batch if tags.get(row["neighbour"]) == pos]
            seen.update(words)
        if len(kept) >= k:
            break
    return [row | {"rank": rank} for rank, row in enumerate(kept[:k], 1)]
