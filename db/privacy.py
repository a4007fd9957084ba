"""Read which of a space's spellings must stay out of expansions and synonyms files."""

from wordstill.db.connection import Connection, column

_PRIVATE = """
    SELECT word FROM wordstill.space_word WHERE space_id = %(space)s AND is_private
    UNION ALL
    SELECT alias FROM wordstill.space_alias WHERE space_id = %(space)s AND is_private
"""


def private_spellings(connection: Connection, space_id: int) -> set[str]:
    """Return the words and forms that only one document of many has, as judging marked them."""
    return set(column(connection, _PRIVATE, {"space": space_id}))
