"""Count the patterns that join words in a corpus, such as "X or Y" and "X such as Y"."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.console.progress import progress
from wordstill.distil.relations.pairs import Links, Pairs
from wordstill.distil.vocabulary.words import CorpusReader, SpellingFinder
from wordstill.ingest.text.blocks import Block, token_mask
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.tokens import MARK

LINKS = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text(encoding="utf-8"))
PATTERNS = [name for name in (*LINKS["any"], *LINKS["en"]) if name != "articles"]
MOST_LISTED, MOST_MODIFIERS = 5, 2  # After "such as", and after "is a".


class Usage:
    """Holds, for each pattern, links from the word before it to the word after it."""

    def __init__(self, reader: CorpusReader, forms: Sequence[Sequence[str]]) -> None:
        """Pass over the corpus. `forms` has the spellings of each word."""
        corpus = reader.corpus
        self._words = SpellingFinder(reader, (text for own in forms for text in own))
        self._word_of = np.repeat(np.arange(len(forms)), [len(own) for own in forms])
        links, patterns = zip(*_links_of(corpus.language), strict=True)
        self._links, self._patterns = SpellingFinder(reader, links), np.array(patterns)
        self._is_function = token_mask(reader.connection, corpus, function_words(corpus.language), MARK)
        seen: dict[str, list[Integers]] = {pattern: [np.empty((3, 0), np.int64)] for pattern in PATTERNS}
        with progress("Counting patterns", corpus.sentences, "sentences") as advance:
            for block in reader.blocks:
                for pattern, found in self._find(block):
                    seen[pattern].append(found)
                advance(len(block.ids))
        self.counts: dict[str, Links] = {}
        self.sentence_ids: dict[str, Links] = {}  # Of the first sentence that shows it.
        for pattern in PATTERNS:
            first, second, ids = np.hstack(seen.pop(pattern))
            pairs = Pairs(first, second)
            _, kept, counts = np.unique(pairs.keys, return_index=True, return_counts=True)
            self.counts[pattern] = pairs[kept].as_links(counts.astype(np.float32), len(forms))
            self.sentence_ids[pattern] = pairs[kept].as_links(ids[kept], len(forms))

    def _find(self, block: Block) -> Iterator[tuple[str, Integers]]:
        """Yield a pattern with three rows: the first word, the second word and the sentence of each use."""
        # At each place: the longest word that starts there, where that ends, and the longest that ends there.
        starting, ends, ending = np.full((3, len(block.tokens) + 1), -1)
        for length, places, found in self._words.find(block):
            starting[places] = ending[places + length] = self._word_of[found]
            ends[places] = places + length
        opens = block.opens
        starting[opens] = ending[opens] = -1  # No pattern joins two sentences.
        for pattern, places, partners in self._gaps(block, ends):
            first, second = ending[places], starting[partners]
            found = np.array([first, second, block.ids[block.sentence_of[places]]])
            yield pattern, found[:, (first >= 0) & (second >= 0) & (first != second)]

    def _gaps(self, block: Block, ends: Integers) -> Iterator[tuple[str, Integers, Integers]]:
        """Yield a pattern, the places where its first word would end, and where its second would start."""
        everywhere = np.arange(len(block.tokens))
        yield "adjacent", everywhere, everywhere
        opens = block.opens
        is_boundary = np.append(self._is_function[block.tokens], True) | opens
        # The place 0 opens a sentence, so it stands for nowhere.
        next_item = np.zeros(len(opens), np.int64)
        gaps = [
            (pattern, own, own + length)
            for length, places, found in self._links.find(block)
            for number, pattern in enumerate(PATTERNS)
            if len(own := places[self._patterns[found] == number])
        ]
        for pattern, places, partners in gaps:
            if pattern in ("comma", "and", "or"):
                next_item[places] = partners * ~opens[places]
        for pattern, places, partners in gaps:
            yield pattern, places, partners
            for _ in range({"example": MOST_LISTED - 1, "class": MOST_MODIFIERS}.get(pattern, 0)):
                after = np.maximum(ends[partners], partners + 1) * ~is_boundary[partners]
                partners = next_item[after] if pattern == "example" else after
                yield pattern, places, partners


def _links_of(language: str) -> Iterable[tuple[str, int]]:
    """Yield every text that may join two words, with the index of its pattern."""
    own = LINKS["any"] | LINKS.get(language, {})
    articles = own.pop("articles", [])
    # Whole links come first, so that they keep their own pattern.
    for before, after in [(comma, article) for article in ["", *articles] for comma in ("", ",")]:
        for pattern, links in own.items():
            yield from ((f"{before} {link} {after}", PATTERNS.index(pattern)) for link in links if link)
