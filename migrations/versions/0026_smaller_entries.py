"""Let entries be compressed, and keep what orders a judged one."""

from wordstill.migrations import run_script

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
