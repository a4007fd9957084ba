"""Time single stages beside their fastest peers, and measure the store.

Run: python benchmarks/stages.py [PART...] [--xml DUMP...] [--text FILE.jsonl.xz...] [--copies N]
The dumps, or else the sample, are repeated with variations up to 200 MB. Without --text, their articles serve
as the corpus too. Skip-gram vectors of the corpus are trained on the first run, and kept in .bench.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from articles import read_articles, write_articles, write_dump
from gensim.models import KeyedVectors, Word2Vec
from setting import cost, machine, new_parser, print_table, run_parts, scratch_store, seconds, store_bytes

from wordstill import db, distil, ingest
from wordstill.db.connection import column, rows, scalar
from wordstill.db.spaces import words_in
from wordstill.db.store import usable_cores
from wordstill.distil.encoder.pieces import Target
from wordstill.distil.encoder.stock import StockModel
from wordstill.ingest.corpus.documents import key_of
from wordstill.ingest.sources.wikipedia import sample_dump

XML_BYTES = 200_000_000
MODEL, WORDS, MENTIONS, WORDS_TIMED = "google-bert/bert-base-uncased", 5000, 10, 32
VECTORS, DIMENSIONS, LOOK_UPS = 200_000, 300, 1000
KEPT = Path(__file__).parent.parent / ".bench"
ARTICLES = """
    SELECT document_id AS id, title, string_agg(text, E'\\n' ORDER BY position) AS text
    FROM wordstill.sentences GROUP BY 1, 2 ORDER BY 1
"""


@contextmanager
def large_dump(xml: list[Path]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as work:
        write_dump(xml or [sample_dump()], dump := Path(work, "dump.xml"), XML_BYTES)
        yield dump


def corpus_articles(xml: list[Path], text: list[Path]) -> list[dict[str, str]]:
    if text:
        return read_articles(text)
    with large_dump(xml) as dump, scratch_store() as folder, db.open_store(folder) as store:
        ingest.ingest_wikipedia(store, dump)
        return rows(store.connection, ARTICLES)


def print_comparison(*row: str) -> None:
    print_table(["stage", "Wordstill", "peer", "ratio"], [row])


def dump(xml: list[Path]) -> None:
    with large_dump(xml) as path, scratch_store() as folder:
        extract = [sys.executable, "-m", "wikiextractor.WikiExtractor", "--no-templates", "--quiet"]
        extract += ["--processes", str(usable_cores()), "-o", str(path.with_name("extracted")), str(path)]
        theirs = seconds(lambda: subprocess.run(extract, check=True))
        ours = cost(folder, "ingest", "wikipedia", path).seconds
        print_comparison(
            f"{path.stat().st_size / 1e6:.0f} MB of XML to indexed sentences",
            f"{ours:.1f} s",
            f"wikiextractor, to plain text: {theirs:.1f} s",
            f"{ours / theirs:.2f}× its time",
        )


def size(xml: list[Path], text: list[Path], copies: int) -> None:
    """Ingest the corpus, or so many varied copies of it."""
    with scratch_store() as folder:
        path = write_articles(corpus_articles(xml, text), folder / "corpus.jsonl", copies)
        spent = cost(folder, "ingest", "text", path)
        with db.open_store(folder) as store:
            row = {
                "words": f"{ingest.list_corpora(store)[0]['words']:,}",
                "distinct words": f"{scalar(store.connection, 'SELECT count(*) FROM wordstill.words'):,}",
                "text": f"{path.stat().st_size / 1e6:,.0f} MB",
                "store before vectors": f"{store_bytes(store) / 1e6:,.0f} MB",
                "ingest": f"{spent.seconds:.0f} s",
                "client's peak": f"{spent.peak_bytes / 1e6:,.0f} MB",
            }
    print_table(list(row), [list(row.values())])


def vectors(xml: list[Path], text: list[Path]) -> None:
    recipe = distil.Recipe(strategy="shared", model=MODEL, encoding="layer:5", top=WORDS, n=MENTIONS)
    with scratch_store() as folder, db.open_store(folder) as store:
        ingest.ingest_text(store, write_articles(corpus_articles(xml, text), folder / "corpus.jsonl"))
        began = time.perf_counter()
        report = distil.run(store, recipe, device="cpu")
        ours = time.perf_counter() - began - report.seconds["thesaurus"]
        targets = [
            Target(row["sentence"], row["start"], row["end"])
            for word in random.Random(0).sample(words_in(store.connection, report.space), WORDS_TIMED)
            for row in distil.select(store, word, distil.Recipe(strategy="random", n=MENTIONS))
        ]
    plain = StockModel(MODEL, torch.float32)
    theirs = seconds(lambda: plain.encode(targets, batch_size=32, sort=False))
    theirs *= report.mentions / len(targets)
    print_comparison(
        f"BERT layer 5, {MENTIONS} `shared` mentions of {report.words:,} words",
        f"{ours:.0f} s",
        f"a plain transformers script: {theirs:,.0f} s",
        f"{theirs / ours:.0f}× as fast",
    )


def train_skipgram(texts: Sequence[str], target: Path) -> None:
    """Write the vectors of the most frequent words."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as lines:
        for text in texts:
            lines.writelines(" ".join(re.findall(r"\w+(?:-\w+)*", line)) + "\n" for line in text.split("\n"))
        lines.flush()
        trained = Word2Vec(
            corpus_file=lines.name,
            sg=1,
            vector_size=DIMENSIONS,
            min_count=1,
            alpha=0.05,
            sample=1e-4,
            epochs=1,
            max_final_vocab=2 * VECTORS,
            workers=usable_cores(),
        ).wv
    if len(trained) < VECTORS:
        raise SystemExit(f"The text has only {len(trained):,} words, and {VECTORS:,} are needed.")
    chosen = KeyedVectors(DIMENSIONS)
    chosen.add_vectors(trained.index_to_key[:VECTORS], trained.vectors[:VECTORS])
    target.parent.mkdir(exist_ok=True)
    chosen.save_word2vec_format(unfinished := target.with_suffix(".part"), binary=True)
    unfinished.rename(target)


def timed(ask: Callable[[str], list[str]], words: Sequence[str], seed: int) -> tuple[list[list[str]], float]:
    """Ask about a sample of the words. Return the answers, and the mean seconds of one."""
    sample = [words[row] for row in np.random.default_rng(seed).choice(len(words), LOOK_UPS, replace=False)]
    began = time.perf_counter()
    return [ask(word) for word in sample], (time.perf_counter() - began) / LOOK_UPS


def neighbours(xml: list[Path], text: list[Path]) -> None:
    texts = [article["text"] for article in corpus_articles(xml, text)]
    if not (kept := KEPT / f"skipgram-{key_of(*texts).hex[:12]}.bin").exists():
        train_skipgram(texts, kept)
    keyed = KeyedVectors.load_word2vec_format(kept, binary=True)
    keyed.fill_norms()
    words = keyed.index_to_key
    true, theirs = timed(
        lambda word: [other for other, _ in keyed.most_similar(word, topn=10)], words, seed=0
    )
    with scratch_store() as folder, db.open_store(folder) as store:
        ingest.ingest_vectors(store, kept)

        def ask(word: str) -> list[str]:
            return column(store.connection, "SELECT neighbour FROM wordstill.neighbours(%s, 10)", [word])

        timed(ask, words, seed=1)  # Other words warm the server's cache, as gensim is in memory.
        found, ours = timed(ask, words, seed=0)
    recall = np.mean([len(set(some) & set(all_)) / len(all_) for some, all_ in zip(found, true, strict=True)])
    print_comparison(
        f"one `wordstill.neighbours` call, {len(words):,} words",
        f"{1000 * ours:.1f} ms, recall {recall:.3f}",
        f"gensim: {1000 * theirs:.1f} ms",
        f"{theirs / ours:.1f}× as fast",
    )


if __name__ == "__main__":
    parser = new_parser(__doc__)
    parser.add_argument("--xml", nargs="*", type=Path, default=[])
    parser.add_argument("--text", nargs="*", type=Path, default=[])
    parser.add_argument("--copies", type=int, default=1, help="of the corpus, in the part `size`")
    run_parts(parser, dump, size, vectors, neighbours)
    print(machine())
