"""Keep the results of an evaluation in the store."""

import logging
from collections.abc import Mapping, Sequence

from psycopg import errors
from psycopg.types.json import Jsonb

from wordstill.db.connection import Connection, Row, scalar

log = logging.getLogger(__name__)

_EVALUATION = (
    "INSERT INTO wordstill.evaluation (task, space, settings, recipe) VALUES (%s, %s, %s, %s) RETURNING id"
)
_SCORE = """
    INSERT INTO wordstill.evaluation_score
        (evaluation_id, dataset, "group", metric, value, low, high, items, coverage, p, note)
    VALUES (%(id)s, %(dataset)s, %(group)s, %(metric)s, %(value)s, %(low)s, %(high)s, %(items)s,
            %(coverage)s, %(p)s, %(note)s)
"""


def save(
    connection: Connection, task: str, settings: Row, recipes: Mapping[str, Row], rows: Sequence[Row]
) -> None:
    """`recipes` are by space."""
    try:
        with connection.transaction(), connection.cursor() as cursor:
            for space, recipe in recipes.items():
                id_ = scalar(connection, _EVALUATION, [task, space, Jsonb(settings), Jsonb(recipe)])
                cursor.executemany(_SCORE, [row | {"id": id_} for row in rows if row["space"] == space])
    except (errors.InsufficientPrivilege, errors.ReadOnlySqlTransaction):
        log.info("This role cannot write to the store, so the results are not saved.")
