"""Record who gave each verdict, the history of verdicts, and which pairs reviewers are looking at."""

from wordstill.migrations import run_script

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
