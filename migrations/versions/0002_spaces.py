"""Spaces: token vectors, selections, word vectors and thesauri."""

from wordstill.migrations import run_script

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    run_script(__file__)
