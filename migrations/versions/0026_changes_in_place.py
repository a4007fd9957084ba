"""Keep what lets an ingest and an update write only their changes, and let entries be compressed."""

from wordstill.migrations import run_script

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
