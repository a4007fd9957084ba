"""Record the precision of the entailment model's answers."""

from wordstill.migrations import run_script

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
