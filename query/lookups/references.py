"""Compare a corpus's terms with general language, or with another corpus.

A term's keyness is the log of how many times commoner it is in the corpus than in the reference.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.errors import InputError
from wordstill.distil.vocabulary.counting import CountedText
from wordstill.ingest.terms.ngrams import CONTENT, Tokens
from wordstill.ingest.terms.phrase_scores import Floats
from wordstill.ingest.terms.phrase_uses import Uses
from wordstill.ingest.text.blocks import Block, Blocks
from wordstill.ingest.text.general import GeneralFrequencies, has_general_frequencies

UNSEEN_USES = 0.5  # Added to the uses in another corpus.


class Word(NamedTuple):
    """A word, with the folded spellings that count as its uses."""

    text: str
    spellings: list[str]
    frequency: int
    uses: int  # Those that count: not in repeated or foreign sentences.


def read_words(connection: Connection, corpus: Corpus, uncounted: Counter[str]) -> list[Word]:
    """Return all the words of a corpus, in order of spelling."""
    found = sqlfile.load(__file__, "word_counts").run(connection, {"corpus": corpus.id})
    return [Word(**row, uses=max(row["frequency"] - uncounted[row["text"]], 0)) for row in found]


def count_phrases(tokens: Tokens, blocks: Iterable[Block], uses: Uses) -> Integers:
    """Count the phrases of `uses` in other text."""
    counts = np.zeros(len(uses.keys), np.int64)
    for block in blocks:
        for _, _, keys in tokens.ngrams(tokens.in_block(block)):
            np.add.at(counts, uses.index.find(keys)[1], 1)
    return counts


class GeneralLanguage:
    """Measures keyness against wordfreq's list for the corpus's language."""

    def __init__(self, corpus: Corpus) -> None:
        if not has_general_frequencies(corpus.language):
            raise InputError(
                f"There are no general word frequencies for the language {corpus.language}. "
                "Ingest some general text in it, and name that corpus with --reference."
            )
        self._general = GeneralFrequencies(corpus.language)

    def keyness(self, words: Sequence[Word], uses: Uses, size: int) -> tuple[Floats, Floats]:
        """Return the keyness of words and of phrases, among `size` words. A phrase has its words' mean."""
        expected = size * np.array([self._general.share(word.spellings) for word in words])
        of_words = np.log([word.uses for word in words] / expected)
        by_spelling = {text: of_words[place] for place, word in enumerate(words) for text in word.spellings}
        of_tokens = np.array([by_spelling.get(word, 0.0) for word in uses.tokens.words])
        return of_words, of_tokens[uses.phrases].mean(
            axis=1, where=uses.tokens.roles[uses.phrases] == CONTENT
        )


class OtherCorpus:
    """Measures keyness against the corpus called `name`."""

    def __init__(self, connection: Connection, corpus: Corpus, name: str) -> None:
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
        self._connection, self._other = connection, other

    def keyness(self, words: Sequence[Word], uses: Uses, size: int) -> tuple[Floats, Floats]:
        """Return the keyness of words and of phrases in a text of `size` words."""
        connection, other = self._connection, self._other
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
        of_phrases = count_phrases(Tokens(connection, other, 1), counted, uses)
        return (
            np.log([word.uses for word in words] / (scale * np.add(of_words, UNSEEN_USES))),
            np.log(uses.counts / (scale * (of_phrases + UNSEEN_USES))),
        )
