"""Define the commands of `distil`."""

from wordstill.distil.cli import meanings, running, steps, upkeep  # noqa: F401 (they add the commands)
from wordstill.distil.cli.shared import app as app
