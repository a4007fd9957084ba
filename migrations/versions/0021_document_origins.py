"""Record the file of each document, and which document took over the text of another."""

from wordstill.migrations import run_script

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
