"""Define the commands of `query`."""

# These add the commands.
from wordstill.query.cli import evaluating, exporting, in_corpus, meanings, visual  # noqa: F401
from wordstill.query.cli.looking_up import app as app
