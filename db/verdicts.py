"""Keep the stored verdicts of a name in step with the space that has that name."""

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.vector_tables import VectorTable


def has_verdicts(connection: Connection, name: str | None = None) -> bool:
    """Tell whether a name has any verdicts or, with no name, whether any has."""
    return bool(
        scalar(
            connection, "SELECT true FROM wordstill.verdict WHERE space = coalesce(%s, space) LIMIT 1", [name]
        )
    )


def lock_verdicts(connection: Connection, name: str) -> None:
    """Be the only writer of a name's verdicts until the transaction ends. This works through a pooler."""
    connection.execute(
        "SELECT pg_advisory_xact_lock(hashtextextended('wordstill verdicts ' || %s, 0))", [name]
    )


def attach_verdicts(connection: Connection, name: str, space_id: int, *, has_vectors: bool) -> None:
    """Match the verdicts of a name to the words of a space that is new, or has just gained words."""
    lock_verdicts(connection, name)
    sqlfile.load(__file__, "attach_verdicts").run(connection, {"name": name, "space": space_id})
    if has_vectors:
        score_verdicts(connection, name, space_id)


def score_verdicts(connection: Connection, name: str, space_id: int) -> None:
    """Give a cosine to each accepted pair that lacks one, since its entry may not list it."""
    values = {"name": name, "vectors": VectorTable(space_id).identifier}
    sqlfile.load(__file__, "score_verdicts").run(connection, values)
