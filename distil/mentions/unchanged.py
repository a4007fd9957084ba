"""The words whose earlier work an update keeps, because the corpus has hardly changed for them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from wordstill.db.connection import Connection
from wordstill.db.spaces import Draft, Space
from wordstill.distil.outputs import Output, Role
from wordstill.ingest.words.terms import Term

MOST_DRIFT = 0.05  # Of a word's frequency, since its mentions were last read.

_MAY_DIFFER = {"corpus_revision", "top", "words", "include", "support", "phrases"}


@dataclass(frozen=True)
class Unchanged:
    earlier: Space | None = None
    words: dict[str, int] = field(default_factory=dict)  # With their frequency when they were read.

    def mark(self, draft: Draft) -> None:
        """Small changes must add up over many updates."""
        if self.words:
            draft.connection.execute(
                "UPDATE wordstill.space_word SET frequency_when_read = kept.frequency "
                "FROM unnest(%b::text[], %b::bigint[]) AS kept (word, frequency) "
                "WHERE space_id = %s AND space_word.word = kept.word AND space_word.frequency <> "
                "kept.frequency",
                [list(self.words), list(self.words.values()), draft.id],
            )


def find_unchanged(connection: Connection, output: Output, terms: Sequence[Term]) -> Unchanged:
    earlier = output.stored(connection) if Role.UNCHANGED_WORDS in output.role else None
    if (
        earlier is None
        or earlier.corpus is None
        or "strategy_sql" in output.resolved
        or _method(earlier.recipe) != _method(output.resolved)
    ):
        return Unchanged()
    read = connection.execute(
        """
        SELECT word, coalesce(frequency_when_read, frequency) FROM wordstill.space_word
        WHERE space_id = %(space)s AND word NOT IN (
            SELECT word FROM wordstill.selection
            WHERE space_id = %(space)s AND (SELECT retired FROM wordstill.sentence WHERE id = sentence_id)
        )
        """,
        {"space": earlier.id},
    )
    before = dict(read.fetchall())
    return Unchanged(
        earlier,
        {
            term.text: frequency
            for term in terms
            if (frequency := before.get(term.text))
            and abs(term.frequency - frequency) < MOST_DRIFT * frequency
        },
    )


def _method(recipe: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in recipe.items() if key not in _MAY_DIFFER}
