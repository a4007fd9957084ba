"""Take words that have left the store out of the recipes that past evaluations keep."""

from dataclasses import replace

from psycopg.types.json import Jsonb

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.lineage import Input, StoredRecipe

_WORD_LISTS = ("words", "include")
_PAST = """
    SELECT array_agg(id), recipe FROM wordstill.evaluation
    WHERE recipe NOT IN (SELECT recipe FROM wordstill.space WHERE published_at IS NOT NULL) GROUP BY recipe
"""


def forget_departed_words(connection: Connection, *, dry_run: bool) -> int:
    """Delete the listed words that no space or corpus has any more, and count them. The scores stay."""
    past = [(ids, StoredRecipe.from_json(stored)) for ids, stored in connection.execute(_PAST)]
    steps = (step for _, recipe in past for step in recipe.steps())
    listed = {word for step in steps for key in _WORD_LISTS for word in step.settings.get(key) or ()}
    found = sqlfile.load(__file__, "departed_words").run(connection, {"words": list(listed)})
    departed = {row["listed"] for row in found}
    if departed and not dry_run:
        for ids, recipe in past:
            kept = Jsonb(_without(recipe, departed).to_json())
            connection.execute("UPDATE wordstill.evaluation SET recipe = %s WHERE id = ANY (%s)", [kept, ids])
    return len(departed)


def _without(recipe: StoredRecipe, words: set[str]) -> StoredRecipe:
    settings = {
        key: [word for word in value if word not in words] if key in _WORD_LISTS and value else value
        for key, value in recipe.settings.items()
    }
    inputs = tuple(Input(name, _without(earlier, words)) for name, earlier in recipe.inputs)
    return replace(recipe, settings=settings, inputs=inputs)
