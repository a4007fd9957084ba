"""Keep some neighbours beyond a thesaurus's depth, so that an update can mend its entries."""

from wordstill.migrations import run_script

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
