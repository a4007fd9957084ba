"""Give sentences a kind, and record the rules by which a corpus was read."""

from wordstill.migrations import run_script

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
