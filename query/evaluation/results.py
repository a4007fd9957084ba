"""Keep the results of an evaluation in the store."""

import logging
from collections.abc import Mapping, Sequence

from psycopg import errors

from wordstill.db.catalogue import execute
from wordstill.db.connection import Connection, Row
from wordstill.db.lineage import StoredRecipe
from wordstill.db.tables import evaluation, evaluation_score
from wordstill.query.evaluation.tasks import LISTS

log = logging.getLogger(__name__)


def save(
    connection: Connection, task: str, settings: Row, recipes: Mapping[str, StoredRecipe], rows: Sequence[Row]
) -> None:
    """Store each space's rows of one evaluation with its recipe, unless the role may only read."""
    try:
        with connection.transaction():
            for space, recipe in recipes.items():
                if not (own := [row for row in rows if row["space"] == space and row["group"] not in LISTS]):
                    continue
                new = evaluation.insert().values(
                    task=task, space=space, settings=settings, recipe=recipe.to_json()
                )
                saved = execute(connection, new.returning(evaluation.c.id))[0]
                execute(
                    connection, evaluation_score.insert(), [row | {"evaluation_id": saved.id} for row in own]
                )
    except (errors.InsufficientPrivilege, errors.ReadOnlySqlTransaction):
        log.info("This role cannot write to the store, so the results are not saved.")
