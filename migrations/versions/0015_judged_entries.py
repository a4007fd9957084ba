"""Store judged entries beside those by cosine, and the entailment model's answers."""

from wordstill.migrations import run_script

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
