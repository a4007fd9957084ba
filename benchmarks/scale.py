"""The main job on a corpus and on ten varied copies of it, then readers under pgbench during a rebuild.

Run: python benchmarks/scale.py FILE.jsonl.xz... [--jobs N]
It needs free disk of about 80 times the text's size.
"""

import argparse
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from setting import cost, machine, print_table, scratch_store, server_cpu_seconds, store_bytes
from varied import read_articles, write_articles

from wordstill import db, distil, ingest
from wordstill.db.connection import scalar
from wordstill.db.corpora import find_corpus
from wordstill.db.server.binaries import postgres_programs
from wordstill.distil.vocabulary.words import CorpusReader, most_frequent_words

WORDS, COPIES, CLIENTS, QUERIES_A_SECOND = 1000, 10, 32, 500

# Dividing by zero fails the client if an answer is short.
_QUERY = f"""
\\set place random(1, {WORDS // 2})
SELECT 1 / (count(*) = 10)::integer
FROM wordstill.neighbours((SELECT words[ :place ] FROM keyword), 10);
"""


def main_job(folder: Path, text: Path, words: Path, jobs: list[object]) -> dict[str, float]:
    """`words` is written on the first call: the most frequent, which are all above the PMI cap."""
    loading = cost(folder, "ingest", "text", text, "--corpus", "wiki", *jobs)
    with db.open_store(folder, jobs=1) as store:
        connection, stored = store.connection, store_bytes(store)
        if not words.exists():
            words.write_text(
                "\n".join(most_frequent_words(CorpusReader(connection, find_corpus(connection)), WORDS))
            )
        sizes = (
            ingest.list_corpora(store)[0]["words"],
            scalar(connection, "SELECT count(*) FROM wordstill.words"),
        )
    before = server_cpu_seconds(folder)
    with db.open_store(folder, jobs=1) as store:
        recipe = distil.Recipe(words=words.read_text().split("\n"), encoding="layer:0")
        selected = distil.run(store, recipe, name="selection").seconds["select"]
        rarest = scalar(store.connection, "SELECT min(frequency) FROM wordstill.terms")
        store.connection.execute("DELETE FROM wordstill.pmi_table")  # The whole run must pay for it again.
    selecting = server_cpu_seconds(folder) - before
    building = cost(folder, "distil", "run", "--strategy", "pmi", "--words", words, *jobs)
    with db.open_store(folder) as store:
        whole = store_bytes(store)
    return {
        "words, millions": sizes[0] / 1e6,
        "distinct words, thousands": sizes[1] / 1e3,
        "text, MB": text.stat().st_size / 1e6,
        "mentions of the rarest chosen word": rarest,
        "ingest, seconds": loading[0],
        "ingest, CPU seconds": loading[1],
        "`pmi` selection, seconds": selected,
        "`pmi` selection, server's CPU seconds": selecting,
        "`distil run`, seconds": building[0],
        "`distil run`, CPU seconds": building[1],
        "store before vectors, MB": stored / 1e6,
        "store with the space, MB": whole / 1e6,
        "client's peak in ingest, MB": loading[2],
        "client's peak in the run, MB": building[2],
    }


def readers_during_a_rebuild(folder: Path, words: Path) -> str:
    kept, script = words.read_text().split("\n")[: WORDS - 10], folder / "query.sql"
    script.write_text(_QUERY)
    (fewer := folder / "fewer.txt").write_text("\n".join(kept))
    with db.open_store(folder) as store:
        store.connection.execute("CREATE TABLE keyword AS SELECT %s::text[] AS words", [kept])
    options = ["-n", "-c", CLIENTS, "-T", 36_000, "-R", QUERIES_A_SECOND, "-f", script, db.url(folder)]
    command = [str(part) for part in (postgres_programs() / "pgbench", *options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as pgbench:
        try:
            seconds, _, _ = cost(folder, "distil", "run", "--strategy", "pmi", "--words", fewer, "--replace")
        finally:
            pgbench.send_signal(signal.SIGALRM)  # As if its time were up.
        report = pgbench.communicate()[0]
    counts = re.findall(
        r"^(?:number of (?:transactions actually|failed).*|latency av.*|.*aborted.*)", report, re.M
    )
    return "; ".join(
        [f"{CLIENTS} clients during a run of {seconds:.0f} s", f"exit {pgbench.returncode}", *counts]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    print(f"{machine()}\n")
    columns = []
    with tempfile.TemporaryDirectory() as work:
        text, words = Path(work, "corpus.jsonl"), Path(work, "words.txt")
        for copies in (1, COPIES):
            write_articles(read_articles(given.files), text, copies)
            with scratch_store() as folder:
                columns.append(main_job(folder, text, words, ["--jobs", given.jobs] if given.jobs else []))
                print(columns[-1], file=sys.stderr)
                if copies == 1:
                    print(readers_during_a_rebuild(folder, words) + "\n")
    small, large = columns
    rows = [
        [name, f"{small[name]:,.0f}", f"{large[name]:,.0f}", f"{large[name] / small[name]:.2f}×"]
        for name in small
    ]
    print_table(["", "the corpus", f"{COPIES} copies", "ratio"], rows)


if __name__ == "__main__":
    main()
