"""Add the functions for concordances and collocates, and mark where paragraphs start."""

from wordstill.migrations import run_script

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
