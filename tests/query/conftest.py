import math

import pytest

from support import url_with
from wordstill import db
from wordstill.db.drafts import claim_spaces, draft_space
from wordstill.db.lineage import StoredRecipe


@pytest.fixture
def add_counted(store):
    """Add a space from {word: vector}, with the frequencies given."""

    def add(name, vectors, frequencies):
        space = db.add_space(store, name, vectors)
        store.connection.cursor().executemany(
            "UPDATE wordstill.space_word SET frequency = %s WHERE space_id = %s AND word = %s",
            [(frequency, space.id, word) for word, frequency in frequencies.items()],
        )

    return add


@pytest.fixture
def dial(add_counted):
    """Words at known angles, and of different lengths: a cosine is that of the angle between two."""
    degrees = {"car": 0, "auto": 10, "cab": 25, "ship": 90, "boat": 95, "sea otter": 170}
    vectors = {
        word: [length * math.cos(math.radians(angle)), length * math.sin(math.radians(angle))]
        for length, (word, angle) in enumerate(degrees.items(), 1)
    }
    add_counted("dial", vectors, {"car": 90, "auto": 5, "cab": 20, "ship": 70, "boat": 60, "sea otter": 8})


@pytest.fixture
def add_fused(store):
    """Add a space that has only a thesaurus, from {word: {neighbour: score}}."""

    def add(name, entries, frequencies=None):
        connection = store.connection
        with claim_spaces(connection, [name]), draft_space(connection, name, StoredRecipe()) as draft:
            (build,) = connection.execute(
                "INSERT INTO wordstill.thesaurus_build (space_id, depth, is_current) "
                "VALUES (%s, %s, true) RETURNING id",
                [draft.id, max(map(len, entries.values()))],
            ).fetchone()
            for word, entry in entries.items():
                connection.execute(
                    "INSERT INTO wordstill.space_word (space_id, word, frequency) VALUES (%s, %s, %s)",
                    [draft.id, word, (frequencies or {}).get(word)],
                )
                connection.execute(
                    "INSERT INTO wordstill.thesaurus_entry VALUES (%s, %s, %s, %s)",
                    [build, word, list(entry), list(entry.values())],
                )
            draft.publish()

    return add


@pytest.fixture
def reader(store, url, new_role):
    """The same store, through a role that can only read."""
    role = new_role()
    store.connection.execute(f"GRANT pg_read_all_data TO {role}")
    store.connection.execute(f"ALTER ROLE {role} SET default_transaction_read_only = on")
    with db.open_store(url_with(url, user=role)) as opened:
        yield opened
