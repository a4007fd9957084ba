"""Let a space record which edition of a named recipe built it."""

from wordstill.migrations import run_script

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
