"""Store users' verdicts, make entries and expansions obey them, and date the proposed pairs."""

from wordstill.migrations import run_script

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
