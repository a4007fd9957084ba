"""A public way to join users' own text to a space's words."""

from wordstill.migrations import run_script

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    run_script(__file__)
