"""Add the search index."""

from wordstill.migrations import run_script

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
