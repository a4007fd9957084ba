"""Let readers keep a replaced space's vectors, and record how token vectors were made."""

from wordstill.migrations import run_script

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
