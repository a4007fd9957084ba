"""Time each stage beside its fastest peer, and print the table of docs/background/performance.md.

Run: python benchmarks/stages.py [--xml DUMP...] [--text FILE.jsonl.xz...] [--only STAGE...]
The dumps, or else the sample, are repeated with variations up to 200 MB. Without --text, their articles serve
as the corpus too. Skip-gram vectors of the corpus are trained on the first run, and kept in .bench.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import encoder
import search
import torch
from large_vectors import skipgram_vectors
from setting import Figure, machine, print_table, scratch_store, seconds, store_bytes
from varied import read_articles, write_articles, write_dump

from wordstill import db, distil, ingest
from wordstill.db.connection import rows
from wordstill.db.spaces import words_in
from wordstill.db.store import usable_cores
from wordstill.distil.encoder.hardware import cpu_is_faster_in_bf16
from wordstill.distil.encoder.pieces import Target
from wordstill.distil.encoder.stock import StockEncoder
from wordstill.ingest.corpus.documents import digest
from wordstill.ingest.sources.wikipedia import sample_dump

STAGES = ["ingest", "store", "distil", "encoder", "thesaurus", "update", "neighbours"]
XML_BYTES = 200_000_000
WORDS, MENTIONS, WORDS_TIMED = 5000, 10, 32
KEPT = Path(__file__).parent.parent / ".bench"


def ingest_dump(dump: Path, folder: Path) -> Figure:
    extract = [sys.executable, "-m", "wikiextractor.WikiExtractor", "--no-templates", "--quiet"]
    extract += ["--processes", str(usable_cores()), "-o", str(dump.with_name("extracted")), str(dump)]
    theirs = seconds(lambda: subprocess.run(extract, check=True))
    load = [str(Path(sys.executable).with_name("ingest")), "wikipedia", str(dump), "--db", str(folder)]
    ours = seconds(lambda: subprocess.run(load, check=True, stdout=sys.stderr))
    return Figure(
        f"{dump.stat().st_size / 1e6:.0f} MB of XML to indexed sentences",
        f"{ours:.1f} s",
        f"wikiextractor, to plain text: {theirs:.1f} s",
        f"{ours / theirs:.2f}× its time",
        "≤ 2×",
        ours <= 2 * theirs,
    )


def articles_in(folder: Path) -> list[dict[str, str]]:
    with db.open_store(folder) as store:
        return rows(
            store.connection,
            "SELECT document_id AS id, title, string_agg(text, E'\\n' ORDER BY position) AS text "
            "FROM wordstill.sentences GROUP BY 1, 2 ORDER BY 1",
        )


def store_size(store: db.Store, articles: list[dict[str, str]]) -> Figure:
    ours, raw = store_bytes(store), sum(len(article["text"].encode()) for article in articles)
    sizes = f"{ours / 1e6:.0f} MB", f"the raw text: {raw / 1e6:.0f} MB", f"{ours / raw:.2f}× its size"
    return Figure("store before vectors", *sizes, "≤ 4×", ours <= 4 * raw)


def word_vectors(store: db.Store) -> Figure:
    recipe = distil.Recipe(strategy="shared", model=encoder.MODEL, encoding="layer:5", top=WORDS, n=MENTIONS)
    began = time.perf_counter()
    report = distil.run(store, recipe, device="cpu")
    ours = time.perf_counter() - began - report.seconds["thesaurus"]
    print(json.dumps(report.seconds), file=sys.stderr)
    targets = [
        Target(row["sentence"], row["start"], row["end"])
        for word in random.Random(0).sample(words_in(store.connection, report.space), WORDS_TIMED)
        for row in distil.select(store, word, distil.Recipe(strategy="random", n=MENTIONS))
    ]
    plain = StockEncoder(encoder.MODEL, torch.float32)
    theirs = seconds(lambda: plain.encode(targets, masked=False, batch_size=32, sort=False))
    theirs *= report.mentions / len(targets)
    least = 20 if cpu_is_faster_in_bf16() else 7
    return Figure(
        f"BERT layer 5, {MENTIONS} `shared` mentions of {report.words:,} words",
        f"{ours:.0f} s",
        f"a plain transformers script: {theirs:.0f} s, scaled up",
        f"{theirs / ours:.1f}× as fast",
        f"≥ {least}×",
        theirs >= least * ours,
    )


def figures(given: argparse.Namespace, work: Path) -> Iterator[Figure]:
    stages, articles = set(given.only), read_articles(given.text)
    if "ingest" in stages or (not articles and stages != {"encoder"}):
        write_dump(given.xml or [sample_dump()], dump := work / "dump.xml", XML_BYTES)
        with scratch_store() as folder:
            yield ingest_dump(dump, folder)
            articles = articles or articles_in(folder)
    if stages & {"store", "distil"}:
        write_articles(articles, text := work / "corpus.jsonl", copies=1)
        with scratch_store() as folder, db.open_store(folder) as store:
            ingest.ingest_text(store, text)
            yield store_size(store, articles)
            if "distil" in stages:
                yield word_vectors(store)
    if "encoder" in stages:
        yield from encoder.figures()
    if stages & {"thesaurus", "update", "neighbours"}:
        texts = [article["text"] for article in articles]
        KEPT.mkdir(exist_ok=True)
        vectors = skipgram_vectors(texts, KEPT / f"skipgram-{digest(*texts).hex()[:12]}.bin")
        if "thesaurus" in stages:
            yield search.thesaurus(vectors, 10_000, least_recall=0.99, most_ratio=2)
            yield search.thesaurus(vectors, 100_000, least_recall=0.97, most_ratio=0.5)
        if "update" in stages:
            yield search.update(vectors, 100_000)
        if "neighbours" in stages:
            yield search.look_up(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--xml", nargs="*", type=Path, default=[])
    parser.add_argument("--text", nargs="*", type=Path, default=[])
    parser.add_argument("--only", nargs="+", choices=STAGES, default=STAGES)
    began, table = time.perf_counter(), []
    with tempfile.TemporaryDirectory() as work:
        for figure in figures(parser.parse_args(), Path(work)):
            table.append([*figure[:-1], "yes" if figure.met else "**no**"])
            print(*table[-1], sep=" | ", file=sys.stderr)
    print(f"\n{machine()}; {(time.perf_counter() - began) / 60:.1f} minutes\n")
    print_table(["stage", "Wordstill", "peer", "ratio", "target", "met"], table)


if __name__ == "__main__":
    main()
