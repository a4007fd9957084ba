"""From text to a thesaurus of every word, beside gensim; then an update, and a tenth of the corpus.

Run: python benchmarks/whole_vocabulary.py FILE.jsonl.xz... [--recipes fast default] [--keep NEW_FOLDER]
"""

import argparse
import json
import re
import shutil
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from setting import Cost, cost, machine, seconds, store_bytes
from varied import read_articles, write_articles

from wordstill import db
from wordstill.db.connection import column
from wordstill.db.spaces import find_space, spellings_in
from wordstill.db.store import usable_cores
from wordstill.db.vectors import read_vectors, unit
from wordstill.ingest.text.languages import stop_words

WORDS_SAMPLED, DEPTH = 1000, 100
STRIDE = 10  # gensim takes as long for any word, so one in so many is timed.


def run_gensim(articles: Path) -> tuple[float, list[str]]:
    """Its seconds and its words. It reads a tokenised file, which is its fastest way."""
    began = time.perf_counter()
    with articles.open(encoding="utf-8") as lines, (tokens := articles.with_suffix(".txt")).open("w") as out:
        for line in lines:
            for paragraph in json.loads(line)["text"].lower().splitlines():
                print(*re.findall(r"\w+", paragraph), file=out)
    vectors = Word2Vec(corpus_file=str(tokens), sg=1, vector_size=300, workers=usable_cores()).wv
    vectors.fill_norms()
    training = time.perf_counter() - began
    timed = vectors.index_to_key[::STRIDE]
    listing = seconds(lambda: [vectors.most_similar(word, topn=DEPTH) for word in timed])
    listing *= len(vectors) / len(timed)
    report(f"gensim: {training:.0f} s to train, {listing:.0f} s to list {len(vectors):,} words, scaled up")
    return training + listing, vectors.index_to_key


def recall(store: db.Store) -> float:
    """Of the default space's stored entries, against an exact search."""
    words, values = read_vectors(store.connection, space := find_space(store.connection))
    values, found = unit(values), 0
    sample = np.random.default_rng(0).choice(len(words), WORDS_SAMPLED, replace=False)
    listed = "SELECT neighbour FROM wordstill.thesaurus WHERE space = %s AND word = %s"
    for row, cosines in zip(sample, values[sample] @ values.T, strict=True):
        true = {words[other] for other in np.argpartition(-cosines, DEPTH + 1)[: DEPTH + 1]}
        found += len(true.intersection(column(store.connection, listed, [space.name, words[row]])))
    return found / (DEPTH * WORDS_SAMPLED)


def describe(folder: Path, peer_words: list[str]) -> str:
    content = [word for word in peer_words if word.isalpha() and word not in stop_words("en")]
    with db.open_store(folder) as store:
        space = find_space(store.connection)
        covered = np.mean([word is not None for word in spellings_in(store.connection, space, content)])
        return (
            f"{space.words:,} entries, {covered:.1%} of gensim's {len(content):,} content words, "
            f"recall {recall(store):.3f}, store of {store_bytes(store) / 1e6:,.0f} MB"
        )


def shown(*costs: Cost) -> str:
    parts = " + ".join(f"{one.seconds:.0f}" for one in costs)
    return f"{parts} s, client's peak {max(one.peak_megabytes for one in costs):,.0f} MB"


def report(line: str) -> None:
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--recipes", nargs="+", default=["fast", "default"])
    parser.add_argument("--keep", type=Path, help="Build the stores here, and keep them.")
    given = parser.parse_args()
    report(machine())
    with nullcontext(given.keep) if given.keep else tempfile.TemporaryDirectory() as place:
        (work := Path(place)).mkdir(mode=0o755, exist_ok=True)
        work.chmod(0o755)  # The server may run as another user.
        articles = read_articles(given.files)
        first = [one for number, one in enumerate(articles) if number % 101]
        for name, part in {"first": first, "more": articles[::101], "tenth": first[::10]}.items():
            write_articles(part, work / f"{name}.jsonl", 1)
        peer_seconds, peer_words = run_gensim(work / "first.jsonl")

        def ingest(folder: Path, part: str) -> Cost:
            return cost(folder, "ingest", "text", work / f"{part}.jsonl", "--corpus", "wiki")

        # Each recipe has a store of its own, so that it reuses no token vector.
        for recipe in given.recipes:
            folder = work / recipe
            built = ingest(folder, "first"), cost(folder, "distil", "run", "--recipe", recipe)
            whole = sum(one.seconds for one in built)
            report(f"{recipe}: {shown(*built)}, {whole / peer_seconds:.2f}× gensim's time")
            report(f"  {describe(folder, peer_words)}")
            if recipe == given.recipes[0]:
                small = work / "tenth"
                tenth = ingest(small, "tenth"), cost(small, "distil", "run", "--recipe", recipe)
                with db.open_store(folder) as large_store, db.open_store(small) as small_store:
                    disk = store_bytes(large_store) / store_bytes(small_store)
                times = whole / sum(one.seconds for one in tenth)
                report(
                    f"  a tenth: {shown(*tenth)}. The whole takes {times:.1f}× the time, {disk:.1f}× the disk"
                )
                db.stop(small)
                shutil.rmtree(small)
            if recipe == given.recipes[-1]:
                updated = ingest(folder, "more"), cost(folder, "distil", "update")
                shares = updated[1].seconds / built[1].seconds, sum(one.seconds for one in updated) / whole
                report(f"  after 1% more: {shown(*updated)}, {shares[0]:.2f}×; {shares[1]:.2f}× with ingest")
                report(f"  {describe(folder, peer_words)}")
            db.stop(folder)


if __name__ == "__main__":
    main()
