"""Add concepts and imported thesauri."""

from wordstill.migrations import run_script

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
