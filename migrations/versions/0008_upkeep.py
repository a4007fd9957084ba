"""What an update needs to know of a space."""

from wordstill.migrations import run_script

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    run_script(__file__)
