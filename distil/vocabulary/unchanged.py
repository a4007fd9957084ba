"""Find the words whose earlier work an update keeps, because their frequency has hardly changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wordstill.db import sqlfile
from wordstill.db.drafts import Draft
from wordstill.db.lineage import StoredRecipe
from wordstill.db.spaces import Space
from wordstill.ingest.terms.term import Term

MOST_DRIFT = 0.25  # Of a word's frequency, since its mentions were last read.
FEWEST_UNCHANGED = 0.7  # With a smaller share of its words unchanged, a step is fitted anew.

_MAY_DIFFER = {"top", "words", "include", "support", "phrases", "min_count", "multiword", "pos", "focus"}


@dataclass(frozen=True)
class Unchanged:
    """The words that keep their mentions or counts from the space `earlier`."""

    earlier: Space | None = None
    words: dict[str, int] = field(default_factory=dict)  # With their frequency when they were read.

    def mark(self, draft: Draft) -> None:
        """Record each kept word's frequency when it was read, so that small changes add up over updates."""
        if self.words:
            draft.connection.execute(
                "UPDATE wordstill.space_word SET frequency_when_read = kept.frequency "
                "FROM unnest(%b::text[], %b::bigint[]) AS kept (word, frequency) "
                "WHERE space_id = %s AND space_word.word = kept.word "
                "AND space_word.frequency <> kept.frequency",
                [list(self.words), list(self.words.values()), draft.id],
            )


def find_unchanged(draft: Draft, terms: Sequence[Term], reuse: bool) -> Unchanged:
    """Find the terms for which the draft can keep what the previous space has. Without `reuse`, none can."""
    earlier, recipe = draft.previous if reuse else None, draft.recipe
    if not earlier or not earlier.corpus or recipe.strategy_sql or _method(earlier.recipe) != _method(recipe):
        return Unchanged()
    read = sqlfile.load(__file__, "frequencies_when_read").run(earlier.connection, {"space": earlier.id})
    before = {row["word"]: row["frequency"] for row in read}
    kept = {
        term.text: frequency
        for term in terms
        if (frequency := before.get(term.text)) and abs(term.frequency - frequency) < MOST_DRIFT * frequency
    }
    return Unchanged(earlier, kept)


def _method(recipe: StoredRecipe) -> StoredRecipe:
    """Return the recipe without its vocabulary and its corpus's revision."""
    settings = {name: value for name, value in recipe.settings.items() if name not in _MAY_DIFFER}
    return replace(recipe, settings=settings, corpus_revision=None)
