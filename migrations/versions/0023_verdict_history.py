"""Hand the functions over to `db/schema/`, and add the history of verdicts and the keys for searches."""

import logging

from alembic import op

from wordstill.migrations import run_script

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    """Run this revision's SQL, and name the corpora whose counts may be too low."""
    run_script(__file__)
    for (name,) in op.get_bind().exec_driver_sql("SELECT name FROM wordstill.corpus WHERE needs_recount"):
        logging.getLogger("wordstill").warning(
            "The counts of the corpus %s may lack plurals with capitals. `distil update` mends them.", name
        )
