"""Count the patterns that join pairs of words, such as "X or Y", and find a sentence for each word."""

import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.console.progress import progress
from wordstill.distil.relations.pairs import Pairs
from wordstill.distil.vocabulary.words import CorpusReader, SpellingFinder
from wordstill.ingest.text.blocks import Block

LINKS = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text(encoding="utf-8"))
PATTERNS = [name for name in (*LINKS["any"], *LINKS["en"]) if name != "articles"]
IDEAL_TOKENS = 11  # In an example: enough to show a sense, and quick for a model to read.


class Usage:
    """What one pass over a corpus finds: words, and the links between them."""

    def __init__(self, reader: CorpusReader, forms: Sequence[Sequence[str]], pairs: Pairs) -> None:
        """Pass over the corpus. `forms` has the spellings of each word, with its own first."""
        self._pairs = pairs
        self._words = SpellingFinder(reader, (text for own in forms for text in own))
        self._word_labels = np.array(
            [(word, rank > 0) for word, own in enumerate(forms) for rank in range(len(own))]
        )
        links, patterns = zip(*_links_of(reader.corpus.language), strict=True)
        self._links, self._patterns = SpellingFinder(reader, links), np.array(patterns)
        self._costs = np.full(len(forms), np.iinfo(np.int64).max)
        shape = len(pairs), len(PATTERNS)
        # By pair, by pattern, and by which of the pair's words comes first in the text.
        self.counts = np.zeros((*shape, 2), np.int32)
        self.sentence_ids = np.zeros(shape, np.int64)  # By pair and pattern: a sentence that shows it, or 0.
        # For each word: a sentence's id or 0, the word's first token, and the one after it.
        self.examples = np.zeros((len(forms), 3), np.int64)
        with progress("Counting patterns", reader.corpus.sentences, "sentences") as advance:
            for block in reader.blocks:
                self._add(block)
                advance(len(block.ids))

    def _add(self, block: Block) -> None:
        """Count a block's patterns, and keep any better examples that it has."""
        # The longest word that starts at each place, and that ends before it.
        starting, ending = np.full((2, len(block.tokens) + 1), -1)
        for length, places, found in self._words.find(block):
            words, is_inflected = self._word_labels[found].T
            starting[places] = ending[places + length] = words
            self._keep_examples(block, words, is_inflected, places, length)
        starting[block.starts] = ending[block.starts] = -1  # No pattern joins two sentences.
        everywhere = np.arange(len(block.tokens))
        self._count(block, Pairs(ending[:-1], starting[:-1]), everywhere, np.zeros_like(everywhere))
        for length, places, found in self._links.find(block):
            joined = Pairs(ending[places], starting[places + length])
            self._count(block, joined, places, self._patterns[found])

    def _count(self, block: Block, joined: Pairs, places: Integers, patterns: Integers) -> None:
        are_words = np.flatnonzero((joined.first >= 0) & (joined.second >= 0))
        for direction, seen in enumerate([joined[are_words], joined[are_words].swapped]):
            pairs = self._pairs.indices_of(seen)
            wanted, pairs = are_words[pairs >= 0], pairs[pairs >= 0]
            np.add.at(self.counts[:, :, direction], (pairs, patterns[wanted]), 1)
            self.sentence_ids[pairs, patterns[wanted]] = block.ids[block.sentence_of[places[wanted]]]

    def _keep_examples(
        self, block: Block, words: Integers, is_inflected: Integers, places: Integers, length: int
    ) -> None:
        """Prefer a real sentence of the ideal length, with the word uninflected. Hashes settle ties."""
        sentences = block.sentence_of[places]
        first_tokens = places - block.starts[sentences]
        faults = np.abs(block.lengths[sentences] - length - IDEAL_TOKENS)
        faults += 5 * (first_tokens == 0) + 30 * is_inflected + 50 * (block.kinds[sentences] > 0)
        costs = faults << 40 | block.hashes[sentences] & (2**40 - 1)
        np.minimum.at(self._costs, words, costs)
        best = np.flatnonzero(costs == self._costs[words])
        found = block.ids[sentences[best]], first_tokens[best], first_tokens[best] + length
        self.examples[words[best]] = np.column_stack(found)


def _links_of(language: str) -> Iterable[tuple[str, int]]:
    """Yield every text that may join two words, with the index of its pattern."""
    own = LINKS["any"] | LINKS.get(language, {})
    articles = own.pop("articles", [])
    # Whole links come first, so that they keep their own pattern.
    for before, after in [(comma, article) for article in ["", *articles] for comma in ("", ",")]:
        for pattern, links in own.items():
            yield from ((f"{before} {link} {after}", PATTERNS.index(pattern)) for link in links if link)
