"""Store the facts about a judged space's words, and assemble its concepts from them."""

import numpy as np

from wordstill.db import bulk
from wordstill.db.concepts.assembly import assemble_concepts
from wordstill.db.lineage import SEARCH_INDEX
from wordstill.db.verdicts import lock_verdicts
from wordstill.distil.concepts.definitions import find_definitions
from wordstill.distil.concepts.mentions import read_mentions
from wordstill.distil.relations.context import JudgingContext
from wordstill.ingest.text.content import function_words

MOST_TERMS = 20_000  # Each verdict assembles them anew.


def store_concepts(context: JudgingContext) -> None:
    """Replace a space's concepts, in the transaction that judges it. A private word gets no facts."""
    connection, space, words = context.run.connection, context.space, context.entries.words
    if space.recipe.source == SEARCH_INDEX:
        return
    if (reader := context.reader) and (scores := context.term_scores) is not None:
        forms = context.forms
        defining = find_definitions(reader, forms)
        cased, examples, withheld = read_mentions(
            reader, forms, context.private, [id_ for _, id_ in defining]
        )
        definitions = {word: id_ for word, id_ in reversed(defining) if id_ not in withheld}
        labels = [cased.get(reader.lemmas.get(word, word), cased[word]) for word in words]
    else:  # Nothing tells a term from another word, and such vectors list the commonest words first.
        general, labels, definitions, examples = function_words(context.tokeniser.language), words, {}, {}
        scores = np.linspace(1, 0.5, len(words)) * [word.lower() not in general for word in words]
    is_term = (scores > 0) & (np.argsort(np.argsort(-scores, kind="stable")) < MOST_TERMS)
    facts = [
        (space.id, word, labels[n], bool(is_term[n]), float(scores[n]), definitions.get(n), examples.get(n))
        for n, word in enumerate(words)
        if word not in context.private
    ]
    lock_verdicts(connection, space.name)
    connection.execute("DELETE FROM wordstill.word_fact WHERE space_id = %s", [space.id])
    bulk.copy_rows(connection, "wordstill.word_fact", None, facts)
    connection.execute("ANALYZE (SKIP_LOCKED) wordstill.word_fact (space_id, word, is_term)")
    assemble_concepts(connection, space.name, space.id)
    connection.execute("ANALYZE (SKIP_LOCKED) wordstill.concept (space_id, id), wordstill.concept_link")
