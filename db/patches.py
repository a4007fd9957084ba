"""Put a draft's changes into the space that it would replace, which keeps its other vectors and its index."""

from typing import NamedTuple

from wordstill.db.bulk import replace_rows
from wordstill.db.connection import column
from wordstill.db.drafts import Draft, count_words, update_space
from wordstill.db.spaces import Space
from wordstill.db.sqlfile import Statement

# Each table's key within a space, and its other columns.
_COLUMNS = {
    "space_word": ("word", "frequency, position, is_support, frequency_when_read, is_private"),
    "space_alias": ("alias", "word, is_private, is_listed"),
    "selection": (
        "word, rank",
        "sentence_id, sentence_hash, span_start, span_end, topic, share, padding, strategy, prompt",
    ),
}
_RESPELT = """
    SELECT word FROM (
        SELECT space_id, word, word AS spelling, is_private, true AS is_listed FROM wordstill.space_word
        UNION ALL SELECT space_id, word, alias, is_private, is_listed FROM wordstill.space_alias
    ) AS spelt
    WHERE space_id IN (%(space)s, %(draft)s)
    GROUP BY word, spelling, is_private, is_listed HAVING count(*) = 1
"""
_FOLLOW_DRAFT = """
    UPDATE wordstill.space SET precision_bits = least(space.precision_bits, draft.precision_bits)
    FROM wordstill.space AS draft WHERE space.id = %(space)s AND draft.id = %(draft)s
"""
_REPLACE_DRAFT = """
    WITH own_inputs AS (
        UPDATE wordstill.space_parent AS own SET parent_id = new.parent_id FROM wordstill.space_parent AS new
        WHERE (own.space_id, new.space_id, own.position) = (%(space)s, %(draft)s, new.position)
    ), outdated AS (
        UPDATE wordstill.space_parent SET parent_id = NULL WHERE parent_id = %(space)s
    ), arrays AS (
        INSERT INTO wordstill.transform
        SELECT %(space)s, name, content FROM wordstill.transform WHERE space_id = %(draft)s
        ON CONFLICT (space_id, name) DO UPDATE SET content = excluded.content
    )
    UPDATE wordstill.space SET (published_at, corpus_words, encoder_id, language, rules) = (
        SELECT clock_timestamp(), corpus_words, encoder_id, language, rules
        FROM wordstill.space WHERE id = %(draft)s)
    WHERE id = %(space)s
"""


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
        stale, respelt = column(connection, unwanted, [list(draft.kept)]), column(connection, _RESPELT, ids)
        connection.execute(_REPLACE_DRAFT, ids)
    for table, (key, others) in _COLUMNS.items():
        drafted = Statement(f"SELECT {key}, {others} FROM wordstill.{table} WHERE space_id = :draft")
        replace_rows(connection, table, {"space_id": space.id}, key, drafted, ids, keep=only_adds)
    if placed:
        connection.execute(
            f"INSERT INTO {own} (word, embedding) SELECT word, embedding FROM {draft.vectors.name}"
        )
    if set(stale) - set(placed):  # The planner's statistics may quote a word that was erased.
        connection.execute(f"ANALYZE (SKIP_LOCKED) {own} (word), wordstill.space_word, wordstill.space_alias")
    connection.execute(_FOLLOW_DRAFT, ids)
    update_space(connection, space.id, recipe=draft.recipe.to_json(), words=count_words(connection, space.id))
    return Changes(placed, stale, respelt)
