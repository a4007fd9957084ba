"""Store the facts about a judged space's words, and assemble its concepts from them."""

import numpy as np

from wordstill.db import bulk
from wordstill.db.concepts.assembly import assemble_concepts
from wordstill.db.lineage import SEARCH_INDEX
from wordstill.db.verdicts import lock_verdicts
from wordstill.distil.concepts.definitions import find_definitions
from wordstill.distil.concepts.mentions import Mentions
from wordstill.distil.relations.context import JudgingContext
from wordstill.ingest.text.content import is_content_word

MOST_TERMS = 20_000  # Each verdict assembles them anew.


def score_terms(reader: object, words: list[str]) -> np.ndarray:
    """Count every word as a term, the most frequent first."""
    return np.linspace(1, 0.5, len(words))


def store_concepts(context: JudgingContext) -> None:
    """Replace the concepts of a space or a draft that has been judged. A private word gets no facts."""
    connection, space, words = context.run.connection, context.space, context.entries.words
    if space.recipe.source == SEARCH_INDEX:
        return
    labels, definitions, examples = list(words), {}, {}
    if reader := context.reader:
        forms, scores = context.forms(), score_terms(reader, words)
        defining = find_definitions(reader, forms)
        mentions = Mentions(reader, forms, context.private, [id_ for ids in defining.values() for id_ in ids])
        definitions = {
            word: id_ for word, ids in defining.items() for id_ in ids[::-1] if id_ not in mentions.withheld
        }
        examples = mentions.examples
        own = dict(zip(words, mentions.labels(context.tokeniser), strict=True))
        labels = [own.get(reader.lemmas.get(word, word), own[word]) for word in words]
    else:  # Nothing tells a term from another word, and such vectors list the commonest words first.
        language = context.tokeniser.language
        is_content = [" " in word or is_content_word(word.lower(), language) for word in words]
        scores = np.array(is_content) * np.linspace(1, 0.5, len(words))
    is_term = (scores > 0) & (np.argsort(np.argsort(-scores, kind="stable")) < MOST_TERMS)
    facts = [
        (space.id, word, label, *ranking, definitions.get(index), examples.get(index))
        for index, (word, label, *ranking) in enumerate(
            zip(words, labels, is_term.tolist(), scores.tolist(), strict=True)
        )
        if word not in context.private
    ]
    with connection.transaction():
        lock_verdicts(connection, space.name)
        connection.execute("DELETE FROM wordstill.word_fact WHERE space_id = %s", [space.id])
        bulk.copy_rows(connection, "wordstill.word_fact", None, facts)
        connection.execute("ANALYZE (SKIP_LOCKED) wordstill.word_fact (space_id, word, is_term)")
        assemble_concepts(connection, space.name, space.id)
    connection.execute("ANALYZE (SKIP_LOCKED) wordstill.concept (space_id, id), wordstill.concept_link")
