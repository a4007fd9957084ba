"""Check the options that limit which words a look-up returns, and how many."""

from collections.abc import Iterable
from typing import Any, get_args

from wordstill.db.connection import Connection, Row, scalar
from wordstill.db.errors import InputError, NotFound
from wordstill.db.relations import Relation
from wordstill.db.spaces import Space, spellings_in

MOST_ROWS = 10**9


def check_count(option: str, value: int, least: int = 1) -> int:
    """Return the value, or raise an InputError that names the option if it is out of range."""
    if not least <= value <= MOST_ROWS:
        raise InputError(f"{option} must be between {least} and {MOST_ROWS:,}, not {value:,}.")
    return value


def has_frequencies(connection: Connection, space: Space) -> bool:
    """Return whether any word of the space has a corpus frequency."""
    counted = "SELECT true FROM wordstill.space_word WHERE space_id = %s AND frequency IS NOT NULL LIMIT 1"
    return bool(scalar(connection, counted, [space.id]))


def check_min_frequency(connection: Connection, min_frequency: int | None, *spaces: Space) -> int | None:
    """Return the minimum frequency to apply, or None if it would exclude nothing.

    It is an error to give one when none of the spaces has frequencies.
    """
    if min_frequency is None or check_count("--min-frequency", min_frequency, 0) == 0:
        return None
    if not any(has_frequencies(connection, space) for space in spaces):
        names = " or ".join(space.name for space in spaces)
        raise InputError(f"There are no corpus frequencies in {names}. Leave out --min-frequency.")
    return min_frequency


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
    connection: Connection,
    space: Space,
    among: Iterable[str] | None = None,
    min_frequency: int | None = None,
    relation: Iterable[str] | None = None,
) -> Row:
    """Check the filters, and return them and the space as SQL parameters."""
    if isinstance(among, str):
        raise InputError("`among` takes a list of words. Read a file of them with distil.read_words(path).")
    allowed = (
        None if among is None else sorted(set(filter(None, spellings_in(connection, space, list(among)))))
    )
    if allowed == []:
        raise NotFound(f"No word of the --among list is in {space.name}. Check the list, or --space.")
    values: Row = {"space": space.id, "name": space.name, "relations": check_relations(space, relation)}
    return values | {"among": allowed, "min_frequency": check_min_frequency(connection, min_frequency, space)}
