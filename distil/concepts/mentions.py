"""Find each word's usual case and its best example, in one pass over the corpus."""

from collections import Counter

import numpy as np

from wordstill.distil.vocabulary.words import CorpusReader, SpellingFinder
from wordstill.ingest.terms.sequences import count_rows
from wordstill.ingest.text.blocks import tokens_where
from wordstill.ingest.text.tokens import tokeniser

IDEAL_TOKENS, FEWEST_OTHER_TOKENS = 18, 4  # In an example.
CAPITAL_WEIGHT = 0.5  # Running text also has capitals where it quotes a heading or a keyword.
DOUBTFUL_WEIGHT = 1e-6  # Of a mention in a heading or at a sentence's start.
_RARE = "(corpus_id, id) IN (SELECT corpus_id, token_id FROM wordstill.token_count WHERE occurrences < 3)"
_TESTS = ["kind = 'word'", "kind = 'code'", "text <> folded", "text IN ('.', ',')", _RARE]


def read_mentions(
    reader: CorpusReader, forms: list[list[str]], private: set[str], defining: list[int]
) -> tuple[dict[str, str], dict[int, int], set[int]]:
    """Return labels, examples by index in `forms`, and the sentences with a private word or a password.

    The best example is a whole sentence of plain words, with the word early, and not a `defining` one.
    """
    masks = [tokens_where(reader.connection, reader.corpus, test) for test in _TESTS]
    finder = SpellingFinder(reader, spellings := [form for own in forms for form in own])
    owners, is_private = np.repeat(range(len(forms)), list(map(len, forms))), np.isin(spellings, [*private])
    written, examples, withheld = Counter[tuple[int, ...]](), dict[int, int](), set[int]()
    least = np.full(len(forms), np.iinfo(np.int64).max)
    for block in reader.blocks:
        word, code, capital, stop, rare = (mask[block.tokens] for mask in masks)
        flags = [code & rare, word & capital, word & ~capital, ~word & ~stop | rare]
        secrets, capitals, lower, odd = np.add.reduceat(flags, block.starts, axis=1, dtype=np.int64)
        matches, longest = list(finder.find(block)), np.zeros(len(block.tokens), np.int64)
        for length, places, found in matches:
            secrets[block.sentence_of[places[is_private[found]]]] = 1
            longest[places[:, None] + np.arange(length)] = length
        withheld.update(block.ids[secrets > 0].tolist())
        is_whole = capital[block.starts] & stop[block.starts + block.lengths - 1] & (block.kinds == 0)
        is_whole &= ~stop.take(block.starts + 1, mode="clip")  # "However," leans on the last sentence.
        is_aside = np.isin(block.ids, defining) | block.is_heading | reader.counted.are_foreign(block)
        faults = np.abs(block.lengths - IDEAL_TOKENS) + 4 * odd + 40 * ~is_whole + 40 * is_aside
        before = np.append(0, np.cumsum(word | code))
        for length, places, found in matches:
            words, sentences = owners[found], block.sentence_of[places]
            offsets = before[places] - before[block.starts[sentences]]
            is_doubtful = (block.is_heading | (capitals > 2 * lower))[sentences] | (offsets == 0)
            written.update(
                count_rows([words, is_doubtful, *(block.tokens[places + n] for n in range(length))])
            )
            costs = faults[sentences] + offsets.clip(1, 10) + 25 * (longest[places] > length)
            costs = costs << 40 | block.hashes[sentences] & (2**40 - 1)  # Hashes settle ties.
            is_fit = ((secrets == 0) & (block.lengths >= length + FEWEST_OTHER_TOKENS))[sentences]
            np.minimum.at(least, words[is_fit], costs[is_fit])
            is_best = is_fit & (costs == least[words])
            examples.update(np.column_stack([words, block.ids[sentences]])[is_best].tolist())
    return _cased(reader, [own[0] for own in forms], written), examples, withheld


def _cased(reader: CorpusReader, words: list[str], written: Counter[tuple[int, ...]]) -> dict[str, str]:
    """Give each word the capitals that its forms mostly have: Vertrag, also from Verträge."""
    listed = "SELECT id, text FROM wordstill.token WHERE corpus_id = %s"
    texts = dict(reader.connection.execute(listed, [reader.corpus.id]).fetchall())
    own, votes = tokeniser(reader.corpus.language, reader.corpus.rules), [{word: 0.0} for word in words]
    for (word, is_doubtful, *ids), count in written.items():
        letters = list(words[word])
        tokens = list(map(texts.__getitem__, ids))
        spans = () if "".join(tokens).islower() else own.spans(words[word])  # Most have no capital to give.
        for span, token in zip(spans, tokens, strict=False):
            for place, letter in zip(range(*span), token, strict=False):
                if own.fold(letter) == letters[place] and not (is_doubtful and token[1:].islower()):
                    letters[place] = letter
        weight = DOUBTFUL_WEIGHT**is_doubtful * CAPITAL_WEIGHT ** ((label := "".join(letters)) != words[word])
        votes[word][label] = votes[word].get(label, 0) + count * weight
    return {word: max(sorted(cast), key=cast.__getitem__) for word, cast in zip(words, votes, strict=True)}
