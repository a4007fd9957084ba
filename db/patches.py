"""Put a draft's changes into the space that it would replace, which keeps its other vectors and its index."""

from typing import NamedTuple

from wordstill.db import sqlfile
from wordstill.db.bulk import replace_rows
from wordstill.db.connection import column, scalar
from wordstill.db.drafts import Draft, count_words, update_space
from wordstill.db.spaces import Space

# Each table's key within a space, and its other columns.
_COLUMNS = {
    "space_word": ("word", "frequency, position, is_support, frequency_when_read, is_private"),
    "space_alias": ("alias", "word, is_private, is_listed"),
    "selection": (
        "word, rank",
        "sentence_id, sentence_hash, span_start, span_end, topic, share, padding, strategy, prompt",
    ),
}


class Changes(NamedTuple):
    """How a patch has changed a space's words."""

    placed: list[str]  # They have a new vector.
    stale: list[str]  # Their old vector is gone.
    respelt: list[str]  # Their forms have changed, or which of those are private.


def patch_space(draft: Draft, space: Space, *, only_adds: bool) -> Changes:
    """Change a space in the caller's transaction.

    The draft lists all the words that it is to have or, with `only_adds`, further ones.
    """
    connection, ids = draft.connection, {"space": space.id, "draft": draft.id}
    own, placed = space.vectors.name, sorted(draft.words_with_vectors())
    stale, respelt = [], []
    if not only_adds:
        unwanted = f"DELETE FROM {own} WHERE word <> ALL (%b::text[]) RETURNING word"
        stale = column(connection, unwanted, [list(draft.kept)])
        respelt = [row["word"] for row in sqlfile.load(__file__, "list_respelt").run(connection, ids)]
        sqlfile.load(__file__, "follow_draft").run(connection, ids)
    for table, (key, others) in _COLUMNS.items():
        drafted = sqlfile.Statement(f"SELECT {key}, {others} FROM wordstill.{table} WHERE space_id = :draft")
        replace_rows(connection, table, {"space_id": space.id}, key, drafted, ids, keep=only_adds)
    if placed:
        connection.execute(
            f"INSERT INTO {own} (word, embedding) SELECT word, embedding FROM {draft.vectors.name}"
        )
    lowest = "SELECT min(precision_bits) FROM wordstill.space WHERE id IN (%(space)s, %(draft)s)"
    facts = {"precision_bits": scalar(connection, lowest, ids), "words": count_words(connection, space.id)}
    update_space(connection, space.id, recipe=draft.recipe.to_json(), **facts)
    return Changes(placed, stale, respelt)
