"""Fold a word that is looked up as its corpus did, and tell names from plurals."""

from wordstill.migrations import run_script

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
