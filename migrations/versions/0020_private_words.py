"""Record which of a space's spellings only one document has, and which uses of a word do not count."""

from wordstill.migrations import run_script

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    """Run this revision's SQL."""
    run_script(__file__)
