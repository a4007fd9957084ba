"""Find a corpus's multi-word terms, such as "foreign data wrapper" and "speed of light"."""

from collections.abc import Iterable

import numpy as np

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.terms.phrase_scores import termhood
from wordstill.ingest.terms.phrase_uses import Uses
from wordstill.ingest.text.data import table_in

LOWEST_SCORE = 1.0


def best_phrases(uses: Uses, long_forms: Iterable[str], most: int, kept: Iterable[str] = ()) -> list[str]:
    """Return the `most` best phrases, folded and best first, and any of `kept` that still has its uses.

    Phrases that show little sign of being terms are left out, so a small corpus has few.
    """
    scores = np.log(uses.counts) + termhood(uses, long_forms)
    order = np.argsort(-scores, kind="stable")
    is_best = (np.arange(len(order)) < most) & (scores[order] >= LOWEST_SCORE)
    best = order[is_best | np.isin(order, uses.places_of(kept))]
    # In a script without spaces, two splits may spell one phrase.
    return list(dict.fromkeys(map(uses.tokens.text_of, uses.phrases[best].tolist())))


def phrasal_verb_forms(
    connection: Connection, corpus: Corpus, phrases: Iterable[str], matching: Matching
) -> dict[str, str]:
    """Map each form of the phrasal verbs among `phrases` to its lemma: rolled back to roll back.

    In any other phrase, another form is another term: referenced table, referencing table.
    """
    particles = table_in("grammar").get(corpus.language, {}).get("particles", "").split()
    pairs = [pair for phrase in phrases if len(pair := phrase.split()) == 2 and pair[1] in particles]
    verbs = find_terms(connection, corpus, [verb for verb, _ in pairs], matching)
    # "rolls" leads to "roll" as its plural, and only that has the other forms.
    heads = {verb: term.text for verb, term in verbs.items() if term}
    lemmas = find_terms(connection, corpus, heads.values(), matching)
    return {
        f"{form} {particle}": f"{lemma.text} {particle}"
        for verb, particle in pairs
        if verb in heads and (lemma := lemmas[heads[verb]])
        for form in lemma.aliases
    }
