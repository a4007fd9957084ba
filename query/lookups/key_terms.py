"""List the key terms of a corpus: the words and phrases that are common in it, and rare elsewhere."""

from collections.abc import Mapping

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.ingest.words.blocks import Blocks
from wordstill.ingest.words.content import is_content_word
from wordstill.ingest.words.ngrams import CONTENT, Tokens
from wordstill.ingest.words.phrase_scores import Floats
from wordstill.ingest.words.phrase_uses import Uses
from wordstill.ingest.words.phrases import judge_phrases
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.general_language import GeneralLanguage

LARGE_CORPUS = 1_000_000  # Words.
# The log of a term's uses has the weight 1.
KEYNESS_WEIGHT, TERMHOOD_WEIGHT, PHRASE_BONUS = 2.5, 1.5, 1.0
UNSEEN_USES = 0.5  # Added to the uses in a reference corpus.


def terms(
    store: Store,
    k: int = 20,
    *,
    corpus: str | None = None,
    reference: str | None = None,
    min_frequency: int | None = None,
) -> list[Row]:
    """Return a corpus's key words and phrases, best first, against general language or a `reference` corpus.

    `min_frequency` is 2 by default, or 5 in a corpus of over a million words.
    """
    connection = store.connection
    check_count("-k", k)
    own = find_corpus(connection, corpus)
    other = None if reference is None else _find_reference(connection, own, reference)
    if min_frequency is None:
        min_frequency = 5 if own.words > LARGE_CORPUS else 2
    least = max(1, check_count("--min-frequency", min_frequency, 0))

    words = [
        row for row in _words(connection, own, least) if is_content_word(row["text"], own.language, own.rules)
    ]
    counts = np.array([row["frequency"] for row in words], np.int64)
    word_keyness = np.log(counts / (own.words * _shares_elsewhere(connection, own, other, words)))
    uses = Uses(Tokens(connection, own, least), Blocks(connection, own), least)
    if other is None:
        phrase_keyness = _mean_of_parts(uses, {row["text"]: x for row, x in zip(words, word_keyness, strict=True)})
    else:
        shares = (_count_in(connection, other, uses) + UNSEEN_USES) / other.words
        phrase_keyness = np.log(uses.counts / (own.words * shares))

    counts, keyness = np.append(counts, uses.counts), np.append(word_keyness, phrase_keyness)
    scores = np.log(counts) + KEYNESS_WEIGHT * np.log(keyness, np.full(len(counts), -np.inf), where=keyness > 0)
    scores[len(words) :] += PHRASE_BONUS + TERMHOOD_WEIGHT * judge_phrases(connection, own, uses)
    best: dict[str, int] = {}  # In a script without spaces, two splits may spell one term.
    for place in np.argsort(-scores, kind="stable")[: np.count_nonzero(keyness > 0)].tolist():
        is_word = place < len(words)
        best.setdefault(words[place]["text"] if is_word else uses.tokens.text_of(uses.phrases[place - len(words)]), place)
        if len(best) == k:
            break
    return [
        {"rank": rank, "term": text, "score": float(scores[place]), "frequency": int(counts[place])}
        for rank, (text, place) in enumerate(best.items(), 1)
    ]


def _find_reference(connection: Connection, own: Corpus, name: str) -> Corpus:
    other = find_corpus(connection, name)
    if other.id == own.id:
        raise InputError(f"{name} is both the corpus and the reference. Name the other one with --corpus.")
    if other.language != own.language:
        raise InputError(
            f"{own.name} has the language {own.language}, and {name} has {other.language}. "
            "Choose a --reference in the same language, or leave it out."
        )
    if not other.words:
        raise InputError(f"{name} has no words to compare with. Choose another --reference, or leave it out.")
    return other


def _words(connection: Connection, corpus: Corpus, least: int) -> list[Row]:
    return sqlfile.load(__file__, "word_counts").run(connection, {"corpus": corpus.id, "least": least})


def _shares_elsewhere(connection: Connection, own: Corpus, other: Corpus | None, words: list[Row]) -> Floats:
    """Return the share of each word in the `other` corpus, or without one in general language."""
    if other is None:
        general = GeneralLanguage(own.language)
        return np.array([general.share([row["text"], *row["plurals"]]) for row in words])
    # A plural is a word of its own in a corpus that lacks the singular.
    uses = {
        spelling: row["frequency"]
        for row in _words(connection, other, 1)
        for spelling in [row["text"], *row["plurals"]]
    }
    counts = [max(uses.get(spelling, 0) for spelling in [row["text"], *row["plurals"]]) for row in words]
    return (np.array(counts) + UNSEEN_USES) / other.words


def _mean_of_parts(uses: Uses, keyness: Mapping[str, float]) -> Floats:
    """Return the mean keyness of each phrase's content words, since general lists have no phrases."""
    of_tokens = np.array([keyness.get(word, 0.0) for word in uses.tokens.words])
    means: Floats = of_tokens[uses.phrases].mean(axis=1, where=uses.tokens.roles[uses.phrases] == CONTENT)
    return means


def _count_in(connection: Connection, other: Corpus, uses: Uses) -> Floats:
    """Count the phrases of `uses` in another corpus."""
    tokens, counts = Tokens(connection, other, 1), np.zeros(len(uses.keys))
    for block in Blocks(connection, other):
        for _, _, keys in tokens.ngrams(tokens.in_block(block)):
            np.add.at(counts, uses.index.find(keys)[1], 1.0)
    return counts
