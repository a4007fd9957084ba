"""List the key terms of a corpus: the words and phrases that are common in it, and rare elsewhere.

A term's keyness is the log of how many times commoner it is in the corpus than in the reference, which is
general language or another corpus.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, words_in
from wordstill.db.store import Store
from wordstill.distil.vocabulary.counting import CountedText
from wordstill.distil.vocabulary.keyness import keyness_and_frequencies
from wordstill.ingest.terms.lemmas import find_lemmas
from wordstill.ingest.terms.ngrams import CONTENT, Tokens, find_keys
from wordstill.ingest.terms.phrase_scores import Floats, termhood
from wordstill.ingest.terms.phrase_uses import Uses
from wordstill.ingest.text.blocks import Block, Blocks
from wordstill.ingest.text.content import is_content_word
from wordstill.ingest.text.general import GeneralFrequencies, has_general_frequencies
from wordstill.query.lookups.filters import check_count

LARGE_CORPUS = 1_000_000  # Words.
KEYNESS_WEIGHT = 2.0  # The log of a term's uses has the weight 1.
PHRASE_BONUS = 1.0
HEADWORDS_COMPARED = 3000
UNSEEN_USES = 0.5  # Added to the uses in another corpus.


class Word(NamedTuple):
    """A word, with the folded spellings that count as its uses."""

    text: str
    spellings: list[str]
    frequency: int
    uses: int  # Those that count: not in repeated or foreign sentences.


def terms(
    store: Store,
    k: int = 20,
    *,
    corpus: str | None = None,
    reference: str | None = None,
    min_frequency: int | None = None,
) -> list[Row]:
    """Return a corpus's key words and phrases, best first, against general language or a `reference` corpus.

    `min_frequency` is 2 by default, or 5 in a corpus of over a million words. Repeated and foreign
    sentences count towards `frequency`, but not towards that minimum or the score.
    """
    connection = store.connection
    check_count("-k", k)
    own = find_corpus(connection, corpus)
    if min_frequency is None:
        min_frequency = 5 if own.words > LARGE_CORPUS else 2
    least = max(1, check_count("--min-frequency", min_frequency, 0))
    other = _reference(connection, own, reference)

    blocks = Blocks(connection, own)
    counted = CountedText(connection, own, blocks)
    uncounted = counted.uncounted_uses()
    words = _lemmatised_words(connection, own, blocks, uncounted, least)
    uses = Uses(Tokens(connection, own, least, {}), counted, least)
    counts = np.array([*(word.uses for word in words), *uses.counts], np.int64)
    frequencies = [*(word.frequency for word in words), *count_phrases(uses.tokens, blocks, uses)]
    size = own.words - uncounted.total()
    keyness = _keyness_in(connection, other, words, uses, size) if other else _keyness(own, words, uses, size)
    scores = np.log(counts)
    scores[len(words) :] += PHRASE_BONUS + termhood(uses, [])
    key = np.flatnonzero(keyness > 0)
    scores[key] += KEYNESS_WEIGHT * np.log(keyness[key])

    best: dict[str, int] = {}  # In a script without spaces, two splits may spell one term.
    for place in key[np.argsort(-scores[key], kind="stable")].tolist():
        phrase = place - len(words)
        best.setdefault(words[place].text if phrase < 0 else uses.tokens.text_of(uses.phrases[phrase]), place)
        if len(best) == k:
            break
    return [
        {"rank": rank, "term": text, "score": float(scores[place]), "frequency": int(frequencies[place])}
        for rank, (text, place) in enumerate(best.items(), 1)
    ]


def key_headwords(connection: Connection, space: Space, k: int) -> list[str]:
    """Return the key terms among a space's frequent words, much as `terms` would, but reading no text.

    If there is no corpus, or no list of general frequencies for it, return the most frequent words.
    """
    counted = (
        "SELECT word, frequency - uncounted_uses FROM wordstill.space_word "
        "WHERE space_id = %s AND frequency > uncounted_uses ORDER BY 2 DESC, word LIMIT %s"
    )
    uses = dict(connection.execute(counted, [space.id, HEADWORDS_COMPARED]).fetchall())
    keyness, frequencies = keyness_and_frequencies(connection, space, list(uses))
    keyness += np.log(list(uses.values()) / frequencies)
    scores = {
        word: math.log(uses[word]) + KEYNESS_WEIGHT * math.log(own) + PHRASE_BONUS * (" " in word)
        for word, own in zip(uses, keyness, strict=True)
        if own > 0
    }
    return sorted(scores, key=lambda word: -scores[word])[:k] or words_in(connection, space.name, k)


def _lemmatised_words(
    connection: Connection, corpus: Corpus, blocks: Iterable[Block], uncounted: Counter[str], least: int
) -> list[Word]:
    """Return the content words that have at least `least` uses in all their forms."""
    lemma_of = find_lemmas(connection, corpus, blocks)
    families = defaultdict(list)
    for word in read_words(connection, corpus, uncounted):
        families[lemma_of.get(word.text, word.text)].append(word)
    return [
        Word(
            lemma,
            sorted({lemma, *(text for form in forms for text in form.spellings)}),
            sum(form.frequency for form in forms),
            uses,
        )
        for lemma, forms in families.items()
        if (uses := sum(form.uses for form in forms)) >= least
        and len(lemma) > 1  # A single Chinese character is often a piece of a name, or of a Japanese verb.
        and is_content_word(lemma, corpus.language)
    ]


def read_words(connection: Connection, corpus: Corpus, uncounted: Counter[str]) -> list[Word]:
    """Return all the words of a corpus, in order of spelling."""
    found = sqlfile.load(__file__, "word_counts").run(connection, {"corpus": corpus.id})
    return [Word(**row, uses=max(row["frequency"] - uncounted[row["text"]], 0)) for row in found]


def count_phrases(tokens: Tokens, blocks: Iterable[Block], uses: Uses) -> Integers:
    """Count the phrases of `uses` in other text."""
    counts = np.zeros(len(uses.keys), np.int64)
    for block in blocks:
        for _, _, keys in tokens.ngrams(tokens.in_block(block)):
            np.add.at(counts, find_keys(uses.keys, keys)[1], 1)
    return counts


def _reference(connection: Connection, corpus: Corpus, name: str | None) -> Corpus | None:
    """Return the corpus to compare with, or None for general language. Refuse one that cannot serve."""
    if name is None:
        if has_general_frequencies(corpus.language):
            return None
        raise InputError(
            f"There are no general word frequencies for the language {corpus.language}. "
            "Ingest some general text in it, and name that corpus with --reference."
        )
    other = find_corpus(connection, name)
    if other.id == corpus.id:
        raise InputError(f"{name} is both the corpus and the reference. Name the other with --corpus.")
    if other.language != corpus.language:
        raise InputError(
            f"{corpus.name} has the language {corpus.language}, and {name} has {other.language}. "
            "Choose a --reference in the same language, or leave it out."
        )
    if not other.words:
        raise InputError(f"{name} has no words. Choose another --reference, or leave it out.")
    return other


def _keyness(corpus: Corpus, words: list[Word], uses: Uses, size: int) -> Floats:
    """Return the keyness of words and then phrases against wordfreq's list. A phrase has its words' mean."""
    general = GeneralFrequencies(corpus.language)
    expected = size * np.array([general.share(word.spellings) for word in words])
    of_words = np.log([word.uses for word in words] / expected)
    by_spelling = {text: of_words[place] for place, word in enumerate(words) for text in word.spellings}
    of_tokens = np.array([by_spelling.get(word, 0.0) for word in uses.tokens.words])
    of_phrases = of_tokens[uses.phrases].mean(axis=1, where=uses.tokens.roles[uses.phrases] == CONTENT)
    return np.concatenate([of_words, of_phrases])


def _keyness_in(connection: Connection, other: Corpus, words: list[Word], uses: Uses, size: int) -> Floats:
    """Return the keyness of words and then phrases, in a text of `size` words, against another corpus."""
    counted = CountedText(connection, other, Blocks(connection, other))
    uncounted = counted.uncounted_uses()
    scale = size / max(other.words - uncounted.total(), 1)
    # The other corpus may group spellings differently, so each of its words is counted once.
    theirs = {
        spelling: (word.text, word.uses)
        for word in read_words(connection, other, uncounted)
        for spelling in word.spellings
    }
    of_words = [
        sum(count for _, count in {theirs[text] for text in word.spellings if text in theirs})
        for word in words
    ]
    of_phrases = count_phrases(Tokens(connection, other, 1, {}), counted, uses)
    expected = scale * (np.concatenate([of_words, of_phrases]) + UNSEEN_USES)
    keyness: Floats = np.log([*(word.uses for word in words), *uses.counts] / expected)
    return keyness
