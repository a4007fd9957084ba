"""Store words' senses, and the maps and counterparts between two spaces."""

from wordstill.migrations import run_script

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
