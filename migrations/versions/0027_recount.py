"""Mark the corpora in which a plural with capitals may have been taken for a name."""

from wordstill.migrations import run_script

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
