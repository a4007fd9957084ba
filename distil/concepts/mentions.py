"""Find each word's usual case and its best example, in one pass over the corpus."""

from collections import Counter

import numpy as np

from wordstill.distil.vocabulary.words import CorpusReader, SpellingFinder
from wordstill.ingest.text.blocks import Block, tokens_where
from wordstill.ingest.text.tokens import Tokeniser

IDEAL_TOKENS, FEWEST_OTHER_TOKENS = 18, 4  # In an example.
CAPITAL_WEIGHT = 0.5  # Running text also has capitals where it quotes a heading or a keyword.
DOUBTFUL_WEIGHT = 1e-6  # Of a mention in a heading or at a sentence's start.

_RARE = "id IN (SELECT token_id FROM wordstill.token_count WHERE corpus_id = %s AND occurrences < 3)"


class Mentions:
    """What the corpus's mentions say of each word, by its index in `forms`."""

    def __init__(
        self, reader: CorpusReader, forms: list[list[str]], private: set[str], defining: list[int]
    ) -> None:
        """Pass over the corpus. The `defining` sentences are the last choice for an example."""
        self._reader, self._forms, self._defining = reader, forms, defining
        tests = ["kind = 'word'", "kind = 'code'", "text <> folded", "text IN ('.', ',')"]
        self._masks = [tokens_where(reader.connection, reader.corpus, test) for test in tests]
        self._masks.append(tokens_where(reader.connection, reader.corpus, _RARE, reader.corpus.id))
        self._finder = SpellingFinder(reader, (form for own in forms for form in own))
        self._owners = np.repeat(np.arange(len(forms)), list(map(len, forms)))
        self._is_private = np.array([form in private for own in forms for form in own])
        self._written: Counter[tuple[int, ...]] = Counter()  # By word, doubt about its case, and tokens.
        self._costs = np.full(len(forms), np.iinfo(np.int64).max)
        self.examples: dict[int, int] = {}
        self.withheld: set[int] = set()  # Sentences with a private word, or what may be a password.
        for block in reader.blocks:
            self._add(block)

    def _add(self, block: Block) -> None:
        """Count a block's cases. The best example is a whole sentence of plain words, with the word early."""
        word, code, capital, stop, rare = (mask[block.tokens] for mask in self._masks)
        flags = [code & rare, word & capital, word & ~capital, ~word & ~stop | rare]
        secrets, capitals, lower, odd = np.add.reduceat(flags, block.starts, axis=1, dtype=np.int64)
        matches, longest = list(self._finder.find(block)), np.zeros(len(block.tokens), np.int64)
        for length, places, found in matches:
            secrets[block.sentence_of[places[self._is_private[found]]]] = 1
            longest[places[:, None] + np.arange(length)] = length
        self.withheld.update(block.ids[secrets > 0].tolist())
        is_title = block.is_heading | (capitals > 2 * lower)
        is_whole = capital[block.starts] & stop[block.starts + block.lengths - 1] & (block.kinds == 0)
        is_aside = np.isin(block.ids, self._defining) | self._reader.counted.are_foreign(block)
        faults = np.abs(block.lengths - IDEAL_TOKENS) + 4 * odd + 40 * ~is_whole + 40 * is_aside
        for length, places, found in matches:
            words, sentences = self._owners[found], block.sentence_of[places]
            offsets = places - block.starts[sentences]
            columns = [
                words,
                is_title[sentences] | (offsets == 0),
                *(block.tokens[places + n] for n in range(length)),
            ]
            self._written.update(zip(*(column.tolist() for column in columns), strict=True))
            costs = faults[sentences] + offsets.clip(1, 10) + 25 * (longest[places] > length)
            costs = costs << 40 | block.hashes[sentences] & (2**40 - 1)  # Hashes settle ties.
            is_fit = (secrets == 0)[sentences] & (block.lengths[sentences] >= length + FEWEST_OTHER_TOKENS)
            np.minimum.at(self._costs, words[is_fit], costs[is_fit])
            is_best = is_fit & (costs == self._costs[words])
            self.examples.update(np.column_stack([words, block.ids[sentences]])[is_best].tolist())

    def labels(self, tokeniser: Tokeniser) -> list[str]:
        """Return each headword with the capitals that its forms mostly have: Vertrag, also from Verträge."""
        listed = "SELECT id, text FROM wordstill.token WHERE corpus_id = %s"
        texts = dict(self._reader.connection.execute(listed, [self._reader.corpus.id]).fetchall())
        votes = [{own[0]: 0.0} for own in self._forms]
        for (word, is_doubtful, *ids), count in self._written.items():
            letters = list(headword := self._forms[word][0])
            for span, token in zip(tokeniser.spans(headword), map(texts.__getitem__, ids), strict=False):
                for place, letter in zip(range(*span), token, strict=False):
                    if tokeniser.fold(letter) == letters[place] and not (is_doubtful and token[1:].islower()):
                        letters[place] = letter
            label = "".join(letters)
            weight = DOUBTFUL_WEIGHT**is_doubtful * CAPITAL_WEIGHT ** (label != headword)
            votes[word][label] = votes[word].get(label, 0) + count * weight
        return [max(sorted(own), key=own.__getitem__) for own in votes]
