"""Spaces made from other spaces, with what they learned; and the order of imported words."""

from wordstill.migrations import run_script

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_script(__file__)
