"""Time the way from text to a thesaurus of every word beside gensim's, and then its upkeep.

Run: python benchmarks/whole_vocabulary.py [PART...] --text FILE.jsonl.xz...
The parts are the recipes fast and default, each in a new store; `update`, which gives the last of those ten
more articles and then one more word; and `imported`, a thesaurus of gensim's own vectors.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from articles import read_articles, write_articles
from gensim.models import KeyedVectors, Word2Vec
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

from wordstill import db, distil, ingest
from wordstill.db.bulk import batched
from wordstill.db.connection import column, scalar
from wordstill.db.spaces import find_space, spellings_in
from wordstill.db.store import usable_cores
from wordstill.db.vectors import Matrix, read_vectors, unit
from wordstill.distil.encoder.defaults import ENGLISH_MODEL
from wordstill.ingest.text.languages import stop_words

WORDS_SAMPLED, DEPTH = 1000, 100
ROWS_AT_ONCE, IMPORTED_WORDS = 1000, 10_000
RECIPES = ["fast", "default"]
PARTS = [*RECIPES, "update", "imported"]
LOAD_MODEL = f"""
from transformers import AutoModel, AutoTokenizer
AutoTokenizer.from_pretrained({ENGLISH_MODEL!r}), AutoModel.from_pretrained({ENGLISH_MODEL!r})
"""
ABSENT_WORD = """
    SELECT word FROM wordstill.words WHERE is_content AND frequency = 4 AND wordstill.word_of(word) IS NULL
    ORDER BY md5(word) LIMIT 1
"""
HEADER = ["run", "ingest + distil", "ratio", "entries", "coverage", "recall", "client's peak", "store"]


def run_gensim(articles: Sequence[dict[str, str]]) -> tuple[tuple[float, float], KeyedVectors]:
    """Return its times and its vectors. It reads a tokenised file, which is its fastest way."""
    began = time.perf_counter()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as tokens:
        for article in articles:
            for paragraph in article["text"].lower().splitlines():
                print(*re.findall(r"\w+", paragraph), file=tokens)
        tokens.flush()
        vectors = Word2Vec(corpus_file=tokens.name, sg=1, vector_size=300, workers=usable_cores()).wv
    training = time.perf_counter() - began
    listing = seconds(lambda: nearest_by_product(vectors.get_normed_vectors()))
    return (training, listing), vectors


def nearest_by_product(values: Matrix) -> None:
    """Find each row's neighbours in order, by one matrix product that is taken in slices."""
    for some in batched(values, ROWS_AT_ONCE):
        cosines = some @ values.T
        nearest = np.argpartition(cosines, -DEPTH - 1)[:, -DEPTH - 1 :]
        np.take_along_axis(nearest, np.take_along_axis(cosines, nearest, 1).argsort(), 1)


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
    folder: Path, articles: Sequence[dict[str, str]], peer: KeyedVectors, against: float, *command: str
) -> tuple[float, list[str]]:
    """Ingest the articles and run a command of `distil`. Return the seconds, and a row of the table."""
    content = [word for word in peer.index_to_key if word.isalpha() and word not in stop_words("en")]
    path = write_articles(articles, folder / f"{command[0]}.jsonl")
    costs = cost(folder, "ingest", "text", path, "--corpus", "wiki"), cost(folder, "distil", *command)
    total = sum(one.seconds for one in costs)
    with db.open_store(folder) as store:
        space, size = find_space(store.connection), store_bytes(store)
        covered = np.mean([word is not None for word in spellings_in(store.connection, space, content)])
        return total, [
            " + ".join(f"{one.seconds:,.0f}" for one in costs) + " s",
            f"{total / against:.2f}",
            f"{space.words:,}",
            f"{covered:.1%}",
            f"{recall(store):.3f}",
            f"{max(one.peak_bytes for one in costs) / 1e9:.1f} GB",
            f"{size / 1e6:,.0f} MB, {size / sum(one.stat().st_size for one in folder.glob('*.jsonl')):.1f}×",
        ]


def add(folder: Path) -> list[str]:
    """Add one word that has too few uses for an entry, beside a program that only loads the model."""
    with db.open_store(folder) as store:
        word = scalar(store.connection, ABSENT_WORD)
    loading = seconds(lambda: subprocess.run([sys.executable, "-c", LOAD_MODEL], check=True))
    own = cost(folder, "distil", "add", word).seconds
    return [f"`distil add`; loading the model takes {loading:.1f} s", f"{own:.0f} s", f"{own / loading:.2f}"]


def imported(peer: KeyedVectors) -> list[str]:
    """Build the thesaurus of the peer's first words, beside its own loop over `most_similar`."""
    some = peer.vectors_for_all(peer.index_to_key[:IMPORTED_WORDS])
    some.fill_norms()
    theirs = seconds(lambda: [some.most_similar(word, topn=DEPTH) for word in some.index_to_key])
    with scratch_store() as folder, db.open_store(folder) as store:
        some.save_word2vec_format(file := folder / "vectors.bin", binary=True)
        ingest.ingest_vectors(store, file)
        own = seconds(lambda: distil.build_thesaurus(store, k=DEPTH))
        name = f"`distil thesaurus` of imported vectors; gensim's loop takes {theirs:.1f} s"
        return [name, f"{own:.1f} s", f"{own / theirs:.2f}", f"{len(some):,}", "", f"{recall(store):.3f}"]


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--text", nargs="+", type=Path, required=True)
    given = parse_with_parts(parser, PARTS)
    parts = given.parts or PARTS
    recipes = [recipe for recipe in RECIPES if recipe in parts]
    first = read_articles(given.text)
    more = [first.pop(place) for place in sorted(random.Random(0).sample(range(len(first)), 10))[::-1]]
    times, peer = run_gensim(first)
    table = [["gensim: training + lists", "{:,.0f} + {:,.0f} s".format(*times), "", f"{len(peer):,}"]]
    for recipe in recipes:
        with scratch_store() as folder:  # Its own, so that it reuses no token vector.
            own, row = build(folder, first, peer, sum(times), "run", "--recipe", recipe)
            table.append([f"`{recipe}`", *row])
            if "update" in parts and recipe == recipes[-1]:
                table += [["its update", *build(folder, more, peer, own, "update")[1]], add(folder)]
    if "imported" in parts:
        table.append(imported(peer))
    print(f"{machine()}\n")
    print_table(HEADER, [row + [""] * (len(HEADER) - len(row)) for row in table])


if __name__ == "__main__":
    main()
