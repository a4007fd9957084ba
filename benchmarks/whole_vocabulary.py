"""Time the way from text to a thesaurus of every word beside gensim's, and an update after 1% more text.

Run: python benchmarks/whole_vocabulary.py [PART...] --text FILE.jsonl.xz...
The parts are the recipes fast and default, each in a new store, and the update of the last of them.
"""

import re
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from articles import read_articles, write_articles
from gensim.models import Word2Vec
from setting import (
    cost,
    machine,
    new_parser,
    parse_with_parts,
    print_table,
    scratch_store,
    seconds,
    store_bytes,
)

from wordstill import db
from wordstill.db.connection import column
from wordstill.db.spaces import find_space, spellings_in
from wordstill.db.store import usable_cores
from wordstill.db.vectors import read_vectors, unit
from wordstill.ingest.text.languages import stop_words

WORDS_SAMPLED, DEPTH = 1000, 100
STRIDE = 10  # gensim takes as long for any word, so one in so many is timed.
RECIPES = ["fast", "default"]
HEADER = ["run", "ingest + distil", "entries", "coverage", "recall", "client's peak", "store"]


def run_gensim(articles: Sequence[dict[str, str]]) -> tuple[str, list[str]]:
    """Return its times and its words. It reads a tokenised file, which is its fastest way."""
    began = time.perf_counter()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as tokens:
        for article in articles:
            for paragraph in article["text"].lower().splitlines():
                print(*re.findall(r"\w+", paragraph), file=tokens)
        tokens.flush()
        vectors = Word2Vec(corpus_file=tokens.name, sg=1, vector_size=300, workers=usable_cores()).wv
    vectors.fill_norms()
    training = time.perf_counter() - began
    timed = vectors.index_to_key[::STRIDE]
    listing = seconds(lambda: [vectors.most_similar(word, topn=DEPTH) for word in timed])
    listing *= len(vectors) / len(timed)
    return f"{training:,.0f} + {listing:,.0f} s", vectors.index_to_key


def recall(store: db.Store) -> float:
    """Return the recall of the default space's stored entries, against an exact search."""
    words, values = read_vectors(store.connection, space := find_space(store.connection))
    values, found = unit(values), 0
    sample = np.random.default_rng(0).choice(len(words), WORDS_SAMPLED, replace=False)
    listed = "SELECT neighbour FROM wordstill.thesaurus WHERE space = %s AND word = %s"
    for row, cosines in zip(sample, values[sample] @ values.T, strict=True):
        true = {words[other] for other in np.argpartition(-cosines, DEPTH + 1)[: DEPTH + 1]}
        found += len(true.intersection(column(store.connection, listed, [space.name, words[row]])))
    return found / (DEPTH * WORDS_SAMPLED)


def build(
    folder: Path, articles: Sequence[dict[str, str]], peer_words: list[str], *command: str
) -> list[str]:
    """Ingest the articles, run a command of `distil`, and return the figures for a row of the table."""
    content = [word for word in peer_words if word.isalpha() and word not in stop_words("en")]
    path = write_articles(articles, folder / f"{command[0]}.jsonl")
    costs = cost(folder, "ingest", "text", path, "--corpus", "wiki"), cost(folder, "distil", *command)
    with db.open_store(folder) as store:
        space = find_space(store.connection)
        covered = np.mean([word is not None for word in spellings_in(store.connection, space, content)])
        return [
            " + ".join(f"{one.seconds:,.0f}" for one in costs) + " s",
            f"{space.words:,}",
            f"{covered:.1%}",
            f"{recall(store):.3f}",
            f"{max(one.peak_bytes for one in costs) / 1e9:.1f} GB",
            f"{store_bytes(store) / 1e6:,.0f} MB",
        ]


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--text", nargs="+", type=Path, required=True)
    given = parse_with_parts(parser, [*RECIPES, "update"])
    parts = given.parts or [*RECIPES, "update"]
    recipes = [recipe for recipe in RECIPES if recipe in parts] or ["default"]
    articles = read_articles(given.text)
    first, more = [one for number, one in enumerate(articles) if number % 101], articles[::101]
    times, peer_words = run_gensim(first)
    table = [["gensim: training + lists", times, f"{len(peer_words):,}", "", "", "", ""]]
    for recipe in recipes:
        with scratch_store() as folder:  # Its own, so that it reuses no token vector.
            table.append([f"`{recipe}`", *build(folder, first, peer_words, "run", "--recipe", recipe)])
            if "update" in parts and recipe == recipes[-1]:
                table.append(["its update", *build(folder, more, peer_words, "update")])
    print(f"{machine()}\n")
    print_table(HEADER, table)


if __name__ == "__main__":
    main()
