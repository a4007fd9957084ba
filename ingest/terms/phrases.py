"""Find a corpus's multi-word terms, such as "foreign data wrapper" and "speed of light"."""

from collections.abc import Iterable

import numpy as np

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.terms.abbreviations import abbreviations_in
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.terms.ngrams import Tokens
from wordstill.ingest.terms.phrase_scores import Floats, termhood
from wordstill.ingest.terms.phrase_uses import Uses
from wordstill.ingest.text.blocks import Block
from wordstill.ingest.text.data import table_in
from wordstill.ingest.text.tokens import tokeniser

LOWEST_SCORE = 1.0

_TEXTS = "SELECT text FROM wordstill.sentence WHERE id = ANY (%s::bigint[])"


def find_phrases(
    connection: Connection, corpus: Corpus, blocks: Iterable[Block], min_count: int, most: int
) -> list[str]:
    """Return at most `most` terms of two to four words with at least `min_count` uses, folded, best first.

    Phrases that show little sign of being terms are left out, so a small corpus has few.
    """
    uses = Uses(Tokens(connection, corpus, min_count), blocks, min_count)
    scores = np.log(uses.counts) + judge_phrases(connection, corpus, uses)
    best = np.argsort(-scores, kind="stable")[:most]
    best = best[scores[best] >= LOWEST_SCORE]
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


def judge_phrases(connection: Connection, corpus: Corpus, uses: Uses) -> Floats:
    """Return the `termhood` of each phrase, given the abbreviations that the corpus defines."""
    if not len(uses.keys):
        return np.zeros(0)
    own = tokeniser(corpus.language, corpus.rules)
    sentences = connection.execute(_TEXTS, [sorted(uses.defining_sentences)])
    long_forms = {long for (text,) in sentences for _, long in abbreviations_in(text)}
    defined = uses.tokens.keys_of([own.fold(token) for token in own.tokens(text)] for text in long_forms)
    return termhood(uses, np.isin(uses.keys, defined))
