"""An update after 1% more documents beside the first run, and `distil add` beside loading the model.

Run: python benchmarks/upkeep.py FILE.jsonl.xz... [--jobs N] [--store NEW_FOLDER]
"""

import argparse
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from quality_data import WORDNET
from setting import Cost, cost, machine, measure, print_table, scratch_store
from varied import read_articles, write_articles

from wordstill import db, query
from wordstill.db.corpora import find_corpus
from wordstill.distil.encoder.defaults import ENGLISH_MODEL, PINNED_REVISIONS
from wordstill.distil.vocabulary.words import CorpusReader, most_frequent_words

LOAD_MODEL = f"""
from transformers import AutoModel, AutoTokenizer
options = dict(revision={PINNED_REVISIONS[ENGLISH_MODEL]!r}, local_files_only=True)
AutoTokenizer.from_pretrained({ENGLISH_MODEL!r}, **options)
AutoModel.from_pretrained({ENGLISH_MODEL!r}, **options)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--store", type=Path, help="Build the store here, and keep it.")
    given = parser.parse_args()
    jobs, articles = ["--jobs", given.jobs] if given.jobs else [], read_articles(given.files)
    costs = {}
    place = nullcontext(given.store) if given.store else scratch_store()
    with tempfile.TemporaryDirectory() as work, place as folder:
        write_articles([one for n, one in enumerate(articles) if n % 101], first := Path(work, "a.jsonl"), 1)
        write_articles(articles[::101], more := Path(work, "b.jsonl"), 1)
        commands: dict[str, list[object]] = {
            "first ingest": ["ingest", "text", first, "--corpus", "wiki"],
            "first run": ["distil", "run", "--name", "main"],
            "ingest of 1% more": ["ingest", "text", more, "--corpus", "wiki"],
            "update": ["distil", "update", "main"],
            "fresh build": ["distil", "run", "--name", "fresh"],
        }
        for name, (program, *arguments) in commands.items():
            costs[name] = cost(folder, str(program), *arguments, *jobs)
            print(name, costs[name], file=sys.stderr)
        with db.open_store(folder) as store:
            scores = query.evaluate(store, "thesaurus", ["fresh", "main"], data=WORDNET)
            size = query.spaces(store, "main")[0]["words"]
            words = most_frequent_words(
                CorpusReader(store.connection, find_corpus(store.connection)), size + 500
            )
        loads: list[Cost] = []
        adds: list[Cost] = []
        for word in words[-3:]:
            loads.append(measure(sys.executable, "-c", LOAD_MODEL))
            adds.append(cost(folder, "distil", "add", word, "--space", "main", *jobs))
        for name, runs in [("loading the model", loads), ("add of one word", adds)]:
            costs[name] = sorted(runs)[len(runs) // 2]
    print(f"{machine()}; {size:,} words\n")
    print_table(
        ["", "seconds", "CPU seconds", "peak MB"],
        [[name, *(f"{part:.1f}" for part in spent)] for name, spent in costs.items()],
    )
    for row in scores:
        if (row["group"], row["metric"]) == ("synonym", "map"):
            print(f"MAP of {row['space']}: {row['value']:.2f} on {row['items']:,} nouns")


if __name__ == "__main__":
    main()
