"""Keep the stored verdicts of a name in step with the space that has that name."""

from wordstill.db import sqlfile
from wordstill.db.concepts.assembly import assemble_concepts
from wordstill.db.connection import Connection, scalar
from wordstill.db.vector_tables import VectorTable


def has_verdicts(connection: Connection, name: str | None = None) -> bool:
    """Tell whether a name has any verdicts or, with no name, whether any has."""
    first = "SELECT true FROM wordstill.verdict WHERE space = coalesce(%s, space) LIMIT 1"
    return bool(scalar(connection, first, [name]))


def lock_verdicts(connection: Connection, name: str) -> None:
    """Be the only writer of a name's verdicts until the transaction ends. This works through a pooler."""
    connection.execute(
        "SELECT pg_advisory_xact_lock(hashtextextended('wordstill verdicts ' || %s, 0))", [name]
    )


def attach_verdicts(
    connection: Connection, name: str, space_id: int, *, has_vectors: bool, first_action: int = 0
) -> None:
    """Set the verdicts of a name from their history, and match them to the words of a space.

    An accepted pair gets its cosine, since its entry may not list it. The concepts follow.
    """
    lock_verdicts(connection, name)
    connection.execute("SELECT wordstill.replay_verdicts(%s, %s, %s)", [name, space_id, first_action])
    if has_vectors:
        values = {"name": name, "vectors": VectorTable(space_id).identifier}
        sqlfile.load(__file__, "score_verdicts").run(connection, values)
    assemble_concepts(connection, name, space_id, match_labels=not first_action)


def attach_counterpart_verdicts(connection: Connection) -> None:
    """Match the verdicts on counterparts to their spaces' words, and lock them for this transaction."""
    connection.execute("LOCK wordstill.counterpart_verdict IN EXCLUSIVE MODE")
    sqlfile.load(__file__, "match_counterpart_verdicts").run(connection, {})
