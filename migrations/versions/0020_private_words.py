"""Record which of a space's spellings only one document has, and which uses of a word do not count."""

import logging
import shlex

from alembic import op

from wordstill.migrations import run_script

revision = "0020"
down_revision = "0019"

_WITH_EXPANSIONS = """
    SELECT name FROM wordstill.space
    WHERE published_at IS NOT NULL AND judging IS NOT NULL AND corpus_id IS NOT NULL ORDER BY name
"""


def upgrade() -> None:
    """Run this revision's SQL, and name the spaces that must be judged again. They answer as before."""
    run_script(__file__)
    for (name,) in op.get_bind().exec_driver_sql(_WITH_EXPANSIONS):
        logging.getLogger("wordstill").warning(
            "The expansions of %s may give away a string that only one document has, such as a password. "
            "To withhold those, run: distil judge --space %s",
            *(name, shlex.quote(name)),
        )
