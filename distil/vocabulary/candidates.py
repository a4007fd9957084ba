"""List the words and phrases of a corpus that may be key terms, and measure how the text uses each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.ngrams import BREAK, LINKER, Tokens, find_keys
from wordstill.ingest.terms.phrase_scores import Floats
from wordstill.ingest.terms.phrase_uses import Uses
from wordstill.ingest.text.blocks import Block
from wordstill.ingest.text.content import is_content_word
from wordstill.ingest.text.data import table_in

LARGE_CORPUS = 1_000_000  # Words.
NEAR = 5  # Sentences.


class Candidates:
    """The content words of a corpus, as lemmas, and then its possible phrases. Arrays have a row for each."""

    def __init__(self, reader: CorpusReader, min_count: int | None = None) -> None:
        self.reader, corpus = reader, reader.corpus
        self.min_count = min_count or (5 if corpus.words > LARGE_CORPUS else 2)
        self.tokens = self.tokens_of(reader, self.min_count)
        self.phrases = Uses(self.tokens, reader.counted, self.min_count)
        spellings = defaultdict[str, set[str]](set)
        for spelling, word in zip(self.tokens.spellings, self.tokens.words, strict=True):
            # A single Chinese character is often a piece of a name, or of a Japanese verb.
            if len(word) > 1 and is_content_word(lemma := reader.lemmas.get(word, word), corpus.language):
                spellings[lemma] |= {spelling, word, lemma}
        self.words = {word: sorted(own) for word, own in sorted(spellings.items())}
        self._place_of = {text: place for place, own in enumerate(self.words.values()) for text in own}
        self._size = len(self.words) + len(self.phrases.keys)
        self.parts = self._word_places(self.tokens.spellings)[self.phrases.phrases]  # Each phrase's words.
        self.uses, self.signs = self._measure()

    def tokens_of(self, reader: CorpusReader, min_count: int) -> Tokens:
        """Describe the tokens of this corpus, or those of another with this one's inflections."""
        forms = [*self.reader.lemmas, *self.reader.lemmas.values()]
        return Tokens(reader.connection, reader.corpus, min_count, self.reader.inflections.roots, forms)

    def places_of(self, texts: Sequence[str]) -> Integers:
        """Return the row of each word or phrase, or -1."""
        phrases = self.phrases.places_of(texts)
        return np.where(phrases >= 0, phrases + len(self.words), self._word_places(texts))

    def count(self, tokens: Tokens, blocks: Iterable[Block]) -> Integers:
        """Count the uses in any text."""
        counts = (np.bincount(found[0], minlength=self._size) for *_, found in self._mentions(tokens, blocks))
        return sum(counts, np.zeros(self._size, np.int64))

    def _word_places(self, texts: Sequence[str]) -> Integers:
        return np.array([self._place_of.get(text, -1) for text in texts], np.int64)

    def _mentions(
        self, tokens: Tokens, blocks: Iterable[Block]
    ) -> Iterator[tuple[Block, Integers, Integers]]:
        """Yield each block, its tokens' numbers, and the mentions' rows, starts and ends, by row."""
        place_of = self._word_places(tokens.spellings)
        for block in blocks:
            starts: Integers = np.flatnonzero(place_of[numbers := tokens.in_block(block)] >= 0)
            found = [np.stack([place_of[numbers[starts]], starts, starts + 1])]
            for length, starts, keys in tokens.ngrams(numbers):
                which, phrases = find_keys(self.phrases.keys, keys)
                found.append(np.stack([phrases + len(self.words), starts[which], starts[which] + length]))
            mentions = np.hstack(found)
            yield block, numbers, mentions[:, mentions[0].argsort(kind="stable")]

    def _measure(self) -> tuple[Floats, dict[str, Floats]]:
        """Return the uses that count, and the signs that these give. Most signs are shares of the uses."""
        tokens, grammar = self.tokens, table_in("grammar").get(self.reader.corpus.language, {})
        is_determiner, is_preposition, precedes_verb, points = (
            np.isin(np.array(tokens.spellings, object), grammar.get(key, "").split())
            for key in ("determiners", "prepositions", "before_verbs", "demonstratives")
        )
        is_mark, is_linker = tokens.roles == BREAK, tokens.roles == LINKER
        is_label = np.array([bool(re.fullmatch(r"[a-z]\d+", text)) for text in tokens.spellings])  # B10
        governs = is_determiner | is_preposition if grammar else is_linker
        closes = (is_mark | is_linker) & ~is_determiner
        totals: dict[str, Floats] = defaultdict(lambda: np.zeros(self._size))
        for block, numbers, (places, starts, ends) in self._mentions(tokens, self.reader.counted):
            before, last, after = numbers[starts - 1], numbers[ends - 1], numbers[ends]
            sentences = np.cumsum(numbers == 1)[starts] - 1
            gaps = np.diff(sentences, prepend=0) * (np.diff(places, prepend=-1) == 0)
            shows_case = (before != 1) | (ends - starts > 1)
            for name, flags in {
                "uses": places >= 0,
                "heading": block.is_heading[sentences],
                "recurs": (gaps > 0) & (gaps <= NEAR),
                "governed": governs[before],
                "closed": closes[after],
                "noun": governs[before] & closes[after],
                "plural": tokens.is_plural[last],
                "verb": precedes_verb[before],
                "pointed_at": points[before],
                "numbered": tokens.may_number[after] | is_label[last],
                "listed": is_mark[before] & is_mark[after] & (before != 1),
                "identifier": tokens.is_identifier[last],
                "title_case": shows_case & tokens.has_capital[last] & ~tokens.is_identifier[last],
                "lower_case": shows_case & ~tokens.has_capital[last] & ~tokens.is_identifier[last],
            }.items():
                totals[name] += np.bincount(places, flags, self._size)
        uses, signs = totals["uses"], defaultdict[str, Floats](lambda: np.zeros(self._size))
        signs |= {name: total / (uses + 1) for name, total in totals.items()}
        signs |= {name: np.sqrt(signs[name]) for name in ("governed", "noun", "plural", "verb")}
        by_chance = -np.expm1(-NEAR * uses / max(self.reader.corpus.sentences, 1))
        signs["recurs"] = ((signs["recurs"] - by_chance) / (1.01 - by_chance)).clip(0)
        vague = re.compile(grammar.get("vague", "(?!)"), re.VERBOSE)
        is_vague = np.array([bool(vague.fullmatch(text)) for text in tokens.spellings])
        signs["vague"][len(self.words) :] = is_vague[self.phrases.phrases].any(axis=1)
        signs["heading"] = np.sign(signs["heading"])
        # German writes every noun with a capital, and so does a catalogue. Elsewhere that marks a name.
        nouns_have_capitals = totals["noun"] @ signs["title_case"] > totals["noun"] @ signs["lower_case"]
        signs["name"] = signs["title_case"] * (not nouns_have_capitals)
        signs["lower_case"] *= nouns_have_capitals
        return uses, signs
