"""Hand the views and functions over to `db/schema/`."""

from wordstill.migrations import run_script

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
