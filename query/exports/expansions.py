"""Turn a space's weighted expansions into rules for a search engine, in the engine's own tokens."""

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.spaces import Space
from wordstill.ingest.text.engine_tokens import Tokens, engine_stems, engine_tokens
from wordstill.query.exports import solr
from wordstill.query.exports.pairs import as_typed
from wordstill.query.lookups.forms import forms_of, without_private
from wordstill.query.lookups.searching import language_of, require_expansions

WeightedRules = dict[Tokens, dict[Tokens, float]]

PHRASE_FACTOR = 0.3  # About what BM25 adds for a second occurrence of a word.


def weighted_rules(connection: Connection, space: Space) -> WeightedRules:
    """Map each form of each term to itself and its expansions, with their weights.

    No two of a rule's alternatives have the same stems, since the engine would count those twice.
    """
    language = language_of(connection, require_expansions(space))
    forms = without_private(connection, space, forms_of(connection, space))
    entries = [
        tuple(row.values())
        for row in sqlfile.load(__file__, "expansions").run(
            connection, {"space": space.id, "name": space.name}
        )
    ]
    stops = solr.engine_stop_words(language)
    terms = {term for word, others, _ in entries for term in (*others, *forms.get(word, ()))}
    typed = {term: own for term in terms if solr.survives_analysis(own := as_typed(space, term), stops)}
    tokens = {term: engine_tokens(own) for term, own in typed.items()}
    stems = engine_stems(connection, language, typed.values())
    rules: WeightedRules = {}
    for word, others, weights in entries:
        for form in filter(typed.__contains__, (word, *forms.get(word, ()))):
            by_stem: dict[Tokens, tuple[Tokens, float]] = {}
            for other, weight in [(form, 1.0), *zip(others, weights, strict=True)]:
                if other in typed:
                    by_stem.setdefault(stems[typed[other]], (tokens[other], weight))
            if len(by_stem) > 1:
                rules.setdefault(tokens[form], _for_lucene(tokens[form], dict(by_stem.values())))
    return dict(sorted(rules.items()))


def _for_lucene(term: Tokens, alternatives: dict[Tokens, float]) -> dict[Tokens, float]:
    """Lower the weights of a rule with a phrase, in which Lucene adds up the score of every token.

    Otherwise a document with "write-ahead log (WAL)" would score four times for WAL.
    """
    if all(len(tokens) == 1 for tokens in alternatives):
        return alternatives
    return {
        tokens: 1 if tokens == term else max(round(weight * PHRASE_FACTOR / len(tokens), 2), 0.01)
        for tokens, weight in alternatives.items()
    }
