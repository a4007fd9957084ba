"""Score how much each word and phrase of a corpus is a term of its field. A term has a positive score.

A term's keyness is the log of how many times commoner it is in the corpus than in the reference, which is
general language or another corpus.
"""

from collections.abc import Sequence

import numpy as np

from wordstill.distil.vocabulary.candidates import Candidates
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.ngrams import CONTENT
from wordstill.ingest.terms.phrase_scores import Floats, termhood
from wordstill.ingest.text.general import GeneralFrequencies, has_general_frequencies

# For a word and for a phrase. Rounded from logistic regressions: docs/reference/words.md explains each sign.
WEIGHTS = {
    "bias": (-2.8, -2.4),
    "uses": (0.0, 0.6),
    "keyness": (1.2, 0.5),
    "termhood": (0.0, 0.9),
    "defined": (1.3, 0.8),
    "heading": (0.5, 0.0),
    "recurs": (0.6, 1.1),
    "first_word_recurs": (0.0, 2.0),
    "vague": (0.0, -2.5),
    "governed": (0.0, 0.7),
    "closed": (0.0, 0.7),
    "noun": (1.7, 0.0),
    "plural": (0.8, 0.0),
    "verb": (-2.5, -0.7),
    "pointed_at": (-2.0, -0.3),
    "numbered": (-1.8, 0.0),
    "listed": (0.0, -1.4),
    "name": (-1.6, -1.4),
    "lower_case": (-3.2, -4.1),
    "identifier": (0.6, 0.0),
}
PART_WEIGHT = 1.2  # For a noun that terms are built on.
UNSEEN_USES = 0.5  # Added to the uses in another corpus.
UNKNOWN_KEYNESS = 3.0  # That of a usual headword, for a language with no list of general frequencies.


def score_terms(candidates: Candidates, words: Sequence[str]) -> Floats:
    """Return the score of each of a space's headwords. Any that is too rare to judge is a term if defined."""
    defined = _defined(candidates.reader)
    places, scores = candidates.places_of(words), np.append(score_candidates(candidates), 0)
    return np.where(places >= 0, scores[places].clip(-10), [0.1 if one in defined else -1 for one in words])


def score_candidates(candidates: Candidates, reference: CorpusReader | None = None) -> Floats:
    """Return the scores. One that is no commoner in the corpus than in the reference has minus infinity."""
    reader, words = candidates.reader, len(candidates.words)
    uses, signs = candidates.uses.clip(UNSEEN_USES), candidates.signs
    keyness, parts = _keyness(candidates, uses, reference), candidates.parts
    signs = signs | {
        "bias": np.ones(len(uses)),
        "uses": np.log(uses),
        "keyness": np.log(keyness.clip(0.1)),
        "termhood": np.append(np.zeros(words), termhood(candidates.phrases, reader.long_forms).clip(-20)),
        "defined": np.isin(np.arange(len(uses)), candidates.places_of(list(_defined(reader)))) * 1.0,
        "first_word_recurs": np.append(np.zeros(words), signs["recurs"][parts[:, 0]] * (parts[:, 0] >= 0)),
    }
    is_phrase = (np.arange(len(uses)) >= words).astype(int)
    odds = np.sum([np.array(own)[is_phrase] * signs[name] for name, own in WEIGHTS.items()], axis=0)
    built_on = np.bincount(parts[odds[words:] > 0].ravel() + 1, minlength=len(uses) + 1)[1:]
    odds += PART_WEIGHT * np.log1p(built_on) * signs["noun"]
    # Among terms, the frequent come first.
    return np.select([keyness <= 0, odds > 0], [-np.inf, np.tanh(odds / 2) * np.log1p(uses)], odds)


def _defined(reader: CorpusReader) -> set[str]:
    return {text for one in reader.equivalents for text in (one.term, one.other)}


def _keyness(candidates: Candidates, uses: Floats, reference: CorpusReader | None) -> Floats:
    """Return each candidate's keyness. Against general language, a phrase has its words' mean."""
    size, language = candidates.reader.counted_words, candidates.reader.corpus.language
    if reference:
        theirs = candidates.count(candidates.tokens_of(reference, 1), reference.counted) + UNSEEN_USES
        return np.log(uses / size * reference.counted_words / theirs)
    if not has_general_frequencies(language):
        return np.full(len(uses), UNKNOWN_KEYNESS)
    shares = list(map(GeneralFrequencies(language).share, candidates.words.values()))
    of_words = np.log(uses[: len(shares)] / size / shares)
    is_content = candidates.tokens.roles[candidates.phrases.phrases] == CONTENT
    return np.append(of_words, np.append(of_words, 0)[candidates.parts].mean(axis=1, where=is_content))
