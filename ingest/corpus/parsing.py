"""Parse documents into sentences and tokens. This is the work that runs in parallel."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.corpora import Corpus
from wordstill.db.store import Store
from wordstill.db.workers.cluster import Cluster
from wordstill.db.workers.local import map_in_order
from wordstill.ingest import limits
from wordstill.ingest.corpus.accounting import LONG_TOKEN, UNDECODABLE, Ledger
from wordstill.ingest.corpus.documents import Document, Extractor, Kind, Sentence, sentence_hash
from wordstill.ingest.text.tokens import MARK, kind_of, tokeniser

# Takes pairs of a label and the arguments of `parse_batch`, and yields the labels and results in order.
Parser = Callable[[Iterable[tuple[Any, tuple[Any, ...]]]], Iterator[tuple[Any, "ParsedBatch"]]]


@dataclass
class ParsedBatch:
    """Holds the sentences and tokens of a batch of documents.

    Token ids here are indices into `vocabulary`. The loader replaces them with the corpus's own ids.
    """

    sentence_counts: list[int]  # for each document
    skipped: list[Counter[str]]  # for each document
    ledger: Ledger
    # Each has a hash, words, in_intro, opens_paragraph, kind and text. Plain tuples pickle fastest.
    sentences: list[tuple[int, int, bool, bool, str, str]]
    vocabulary: list[str]
    tokens: Integers
    bounds: Integers  # sentence i is tokens[bounds[i]:bounds[i + 1]]


def parser_for(store: Store) -> Parser:
    """Return a function that runs `parse_batch` on tasks, here or on Ray. A wrong address fails at once."""
    if store.ray:
        return partial(Cluster(store.ray).map_in_order, parse_batch)
    return partial(map_in_order, parse_batch, jobs=store.jobs)


def parse_batch(documents: list[Document], extract: Extractor, corpus: Corpus) -> ParsedBatch:
    """Split documents into sentences and tokens, and count the words of whatever is left out."""
    tokenise = tokeniser(corpus.language, corpus.rules).tokens
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    ledger, sentence_counts, all_skipped, bounds = Ledger(), [], [], [0]
    kept: list[Sentence] = []
    token_ids: list[int] = []
    for document in documents:
        before = len(kept)
        skipped: Counter[str] = Counter()
        for sentence in extract(document, corpus.language, skipped):
            tokens = tokenise(sentence.text)
            if reason := sentence.left_out or _fault(sentence, tokens):
                skipped[reason] += 1
                ledger.leave_out(document.file, reason, sentence.text, _count_words(tokens))
            else:
                kept.append(sentence)
                token_ids.extend(map(vocabulary.__getitem__, tokens))
                bounds.append(len(token_ids))
        if (unread := document.unread) and unread.left_out:
            ledger.leave_out(document.file, unread.left_out, unread.text, _count_words(tokenise(unread.text)))
        sentence_counts.append(len(kept) - before)
        all_skipped.append(skipped)
    ids = np.array(token_ids, np.int32)
    is_word = np.array([token.isalpha() or kind_of(token) != MARK for token in vocabulary], dtype=bool)
    words_before = np.append(0, is_word[ids].cumsum())[bounds]
    stored = np.diff(words_before[np.cumsum([0, *sentence_counts])]).tolist()
    for document, words in zip(documents, stored, strict=True):
        ledger.stored[document.file] += words
    sentences = [
        (sentence_hash(text), words, in_intro, opens, str(kind), text)
        for (text, in_intro, kind, _, opens), words in zip(kept, np.diff(words_before).tolist(), strict=True)
    ]
    return ParsedBatch(
        sentence_counts, all_skipped, ledger, sentences, list(vocabulary), ids, np.array(bounds)
    )


def _fault(sentence: Sentence, tokens: list[str]) -> str | None:
    """Return the reason why a sentence cannot be stored, if there is one."""
    text = sentence.text
    if len(text) > limits.SENTENCE_CHARACTERS:
        return "sentences over the length limit"
    if "\ufffd" in text:
        return UNDECODABLE
    opens_with_words = len(tokens) > 1 and tokens[0].isalpha() and tokens[1].isalpha()  # A quick way out.
    if not opens_with_words and _count_words(tokens) < (2 if sentence.kind is Kind.SENTENCE else 1):
        return "sentences of one word or none"
    if len(text) > limits.TOKEN_CHARACTERS and max(map(len, tokens)) > limits.TOKEN_CHARACTERS:
        return LONG_TOKEN
    return None


def _count_words(tokens: list[str]) -> int:
    return sum(kind_of(token) != MARK for token in tokens)
