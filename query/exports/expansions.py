"""Turn a space's weighted expansions into rules for Solr."""

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.spaces import Space
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.pairs import as_typed
from wordstill.query.exports.rules import Rules, make_rules
from wordstill.query.lookups.forms import forms_of
from wordstill.query.lookups.searching import require_expansions


def weighted_rules(connection: Connection, space: Space) -> Rules:
    """Map each form of each term to its expansions, heaviest first."""
    values = {"space": require_expansions(space).id, "name": space.name}
    weights = {
        (as_typed(space, row["word"]), as_typed(space, other)): weight
        for row in sqlfile.load(__file__, "expansions").run(connection, values)
        for other, weight in zip(row["expansions"], row["weights"], strict=True)
    }
    names = {pair for pair, weight in weights.items() if weight == 1}  # The accepted pairs are among them.
    return make_rules(
        connection, space, ExportFormat.SOLR_WEIGHTED, weights, names, forms_of(connection, space)
    )
