"""Time each text strategy, on 20 mentions for 10,000 words, beside masked encoding of as many mentions.

Run: python benchmarks/selection.py STORE
The store needs a large corpus with topics, definitions and generics. Its PMI tables are discarded first.
"""

import sys
import time

from setting import machine, print_table

from wordstill.db import Store, open_store
from wordstill.db.corpora import find_corpus
from wordstill.distil import Recipe
from wordstill.distil.encoder.batches import Encoder
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.pieces import Target
from wordstill.distil.mentions.selection import Mention, Selector
from wordstill.distil.vocabulary.words import CorpusReader, most_frequent_words, resolve_vocabulary
from wordstill.ingest.terms.matching import Matching

WORDS, MENTIONS, TIMED = 10_000, 20, 1500
STRATEGIES = ["random", "pmi", "home", "intro", "start", "enum", "def+home", "generic", "shared", "topic"]


def select(store: Store, strategy: str) -> tuple[float, list[Mention]]:
    """From the list of words to spans in sentences, padding included."""
    began, corpus = time.perf_counter(), find_corpus(store.connection)
    selector = Selector(corpus, Recipe(strategy=strategy, n=MENTIONS))
    words = most_frequent_words(CorpusReader(store.connection, corpus), WORDS)
    terms = resolve_vocabulary(store.connection, corpus, words, Matching()).terms
    mentions: list[Mention] = []
    selector.select(store, terms, lambda _, batch: mentions.extend(batch))
    return time.perf_counter() - began, mentions


def seconds_a_mention(mentions: list[Mention]) -> float:
    model = find_model("google-bert/bert-base-uncased")
    encoder = Encoder(model, parse_encoding("mask", model.layers))
    targets = [Target(m.sentence, m.start, m.end) for m in mentions[:: len(mentions) // TIMED]]
    began = time.perf_counter()
    list(encoder.encode(targets))
    return (time.perf_counter() - began) / len(targets)


def main(db: str, *strategies: str) -> None:
    rows = []
    with open_store(db, create=False) as store:
        store.connection.execute("TRUNCATE wordstill.term CASCADE")
        encoding = seconds_a_mention(select(store, "random")[1]) * WORDS * MENTIONS
        for strategy in strategies or STRATEGIES:
            seconds, mentions = select(store, strategy)
            padding = sum(mention.padding for mention in mentions) / len(mentions)
            sentences = len({mention.sentence_hash for mention in mentions})
            rows.append(
                [
                    f"`{strategy}`",
                    f"{seconds:.0f}",
                    f"{seconds / encoding:.3f}",
                    f"{padding:.0%}",
                    f"{sentences:,}",
                ]
            )
            print(*rows[-1], file=sys.stderr)
    print(f"{machine()}; masked encoding would take {encoding:.0f} s\n")
    print_table(["strategy", "seconds", "of the encoding time", "padding", "distinct sentences"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
