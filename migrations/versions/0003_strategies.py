"""Topics, prompts in place of sentences, and the functions that strategies build on."""

from wordstill.migrations import run_script

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run_script(__file__)
