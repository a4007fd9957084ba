"""Order the entries of a whole vocabulary so that rare words do not crowd them."""

from wordstill.migrations import run_script

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
