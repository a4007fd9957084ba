"""Store each word's weighted expansions, and add the functions that expand and embed a text."""

from wordstill.migrations import run_script

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
