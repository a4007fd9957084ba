"""Check the prose taken from documents: the share of an independent extractor's words that is stored.

Run: python benchmarks/formats.py EXTRACTORS_PYTHON FILE...
EXTRACTORS_PYTHON is the interpreter of the environment that extractors.py describes. For a workbook, write
FILE::FIELD::FIELD to name its text fields. A seeded sample of each format's sentences is printed, to be read.
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from setting import print_table, scratch_store

from wordstill import db, ingest

SENTENCES_READ = 100


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def prose_words(python: str, file: Path) -> Counter[str]:
    """Count the words in the extractor's paragraphs of over five words."""
    command = [python, str(Path(__file__).with_name("extractors.py")), str(file)]
    paragraphs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return Counter(word for text in paragraphs if len(text.split()) > 5 for word in words_of(text))


def main(python: str, *files: str) -> None:
    kept, sentences = defaultdict(list), defaultdict(list)
    with scratch_store() as folder, db.open_store(folder) as store:
        for number, (name, *fields) in enumerate(file.split("::") for file in files):
            file, corpus = Path(name), f"file{number}"
            try:
                ingest.ingest_text(store, file, corpus=corpus, text_fields=fields)
            except db.InputError as error:
                print(error, file=sys.stderr)
            select = "SELECT kind, text FROM wordstill.sentences WHERE corpus = %s ORDER BY sentence_id"
            rows = store.connection.execute(select, [corpus]).fetchall()
            wanted = prose_words(python, file)
            found = wanted & Counter(word for _, text in rows for word in words_of(text))
            kept[file.suffix].append((found.total(), wanted.total()))
            sentences[file.suffix].append([text for kind, text in rows if kind == "sentence"])
            missed = " ".join(word for word, _ in (wanted - found).most_common(12))
            print(f"{file.name}: {found.total() / wanted.total():.1%}; missed {missed}", file=sys.stderr)
    rng, table = random.Random(0), []
    for suffix, counts in kept.items():
        # The same number from each file, so that no long one drowns the rest.
        for texts in sentences[suffix]:
            for text in rng.sample(texts, min(len(texts), SENTENCES_READ // len(counts))):
                print(suffix, text, file=sys.stderr)
        stored, total = map(sum, zip(*counts, strict=True))
        least = min(some / whole for some, whole in counts)
        table.append([suffix, str(len(counts)), f"{total:,}", f"{stored / total:.1%}", f"{least:.1%}"])
    print_table(["format", "files", "words of prose", "stored", "in the worst file"], table)


if __name__ == "__main__":
    main(*sys.argv[1:])
