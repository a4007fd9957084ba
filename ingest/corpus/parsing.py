"""Parse documents into sentences and tokens. This is the work that runs in parallel."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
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
from wordstill.ingest.corpus.documents import Document, Extractor, Kind, sentence_hash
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
    is_word = cache(lambda token: kind_of(token) != MARK)
    ledger, sentence_counts, all_skipped, bounds = Ledger(), [], [], [0]
    kept: list[tuple[int, int, bool, bool, str, str]] = []
    token_ids: list[int] = []
    for document in documents:
        before = len(kept)
        skipped: Counter[str] = Counter()
        for text, in_intro, kind, left_out, opens in extract(document, corpus.language, skipped):
            words = sum(map(is_word, tokens := tokenise(text)))
            if reason := left_out or _fault(text, kind, tokens, words):
                skipped[reason] += 1
                ledger.leave_out(document.file, reason, text, words)
            else:
                ledger.stored[document.file] += words
                kept.append((sentence_hash(text), words, in_intro, opens, str(kind), text))
                token_ids.extend(map(vocabulary.__getitem__, tokens))
                bounds.append(len(token_ids))
        if (unread := document.unread) and unread.left_out:
            words = sum(map(is_word, tokenise(unread.text)))
            ledger.leave_out(document.file, unread.left_out, unread.text, words)
        sentence_counts.append(len(kept) - before)
        all_skipped.append(skipped)
    ids = np.array(token_ids, np.int32)
    return ParsedBatch(sentence_counts, all_skipped, ledger, kept, list(vocabulary), ids, np.array(bounds))


def _fault(text: str, kind: Kind, tokens: list[str], words: int) -> str | None:
    """Return the reason why a sentence cannot be stored, if there is one."""
    if len(text) > limits.SENTENCE_CHARACTERS:
        return "sentences over the length limit"
    if "\ufffd" in text:
        return UNDECODABLE
    if words < (2 if kind is Kind.SENTENCE else 1):
        return "sentences of one word or none"
    if len(text) > limits.TOKEN_CHARACTERS and max(map(len, tokens)) > limits.TOKEN_CHARACTERS:
        return LONG_TOKEN
    return None
