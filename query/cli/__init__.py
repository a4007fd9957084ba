"""Define the commands of `query`."""

from wordstill.query.cli import evaluating, exporting, in_corpus, visual  # noqa: F401 (they add commands)
from wordstill.query.cli.looking_up import app as app
