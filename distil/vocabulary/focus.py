"""Choose the words of a whole vocabulary on which the model's costlier encodings are spent."""

import math

import numpy as np

from wordstill.distil.vocabulary.candidates import Candidates
from wordstill.distil.vocabulary.key_terms import score_terms
from wordstill.ingest.terms.term import Term

FEWEST_FREQUENT = 500
FEWEST_KEY_TERMS, MOST_KEY_TERMS = 1_000, 20_000


def frequent_words(terms: list[Term], corpus_words: int) -> set[str]:
    """Return the most frequent terms, whose number grows with the root of the corpus's size."""
    count = max(round(math.sqrt(corpus_words) / 4), FEWEST_FREQUENT)
    return {term.text for term in sorted(terms, key=lambda term: (-term.frequency, term.text))[:count]}


def key_words(terms: list[Term], candidates: Candidates) -> set[str]:
    """Return the terms of the corpus's field, made up with the next best if there are few."""
    words = sorted(term.text for term in terms)
    scores = score_terms(candidates, words)
    count = np.clip((scores > 0).sum(), FEWEST_KEY_TERMS, MOST_KEY_TERMS)
    return {words[index] for index in np.argsort(-scores, kind="stable")[:count]}
