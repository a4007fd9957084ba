"""Check the prose that ingest takes from documents and dumps, against extractors that share no code with it.

Run: python benchmarks/reading.py PYTHON [PART...] [--documents FILE...] [--dumps DUMP...]
PYTHON is the interpreter of the environment that extractors.py describes. Sentences to be read go to stderr:
a seeded sample of each format's, and those of the dumps that look damaged.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from setting import new_parser, print_table, run_parts, scratch_store

from wordstill import db, ingest
from wordstill.ingest.files.streams import read_blocks

SENTENCES_READ = 100
# Wider than what ingest drops, so that it can find something. Every match is printed, to be read.
SUSPECT = re.compile(
    r"[{}|]|\[\[|\]\]|<[a-z/]|''|&#?\w+;|\d ?px\b|\b(?:thumb\||nbsp|colspan)|[a-z]{3}=[a-z\"]"
    r"|\([ ,;:]*\)|\( | \)| [,.;](?: |$)|,,|\"\"|\b(?:File|Image|Category|Datei|Kategorie|Categoria):"
    r"|\s(?:the|an|of|about|approximately|than) [,.;)](?!\d)|\s(?:the|an) (?:of|is|and|was) "
)


def extract(python: Path, file: Path) -> list[str]:
    """Return the other extractor's paragraphs."""
    command = [python, Path(__file__).with_name("extractors.py"), file]
    return list(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def stored(store: db.Store, corpus: str) -> list[tuple[str, str]]:
    """Return the kind and the text of each of a corpus's sentences."""
    select = "SELECT kind, text FROM wordstill.sentences WHERE corpus = %s ORDER BY sentence_id"
    return store.connection.execute(select, [corpus]).fetchall()


def count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in re.findall(r"[^\W\d_]+", text.casefold()))


def formats(python: Path, documents: list[str]) -> None:
    """Print the share that is stored of the words in the other extractor's paragraphs of over five words."""
    kept, sentences = defaultdict(list), defaultdict(list)
    with scratch_store() as folder, db.open_store(folder) as store:
        for number, (name, *fields) in enumerate(file.split("::") for file in documents):
            file, corpus = Path(name), f"file{number}"
            try:
                ingest.ingest_text(store, file, corpus=corpus, text_fields=fields)
            except db.InputError as error:
                print(error, file=sys.stderr)
            rows = stored(store, corpus)
            wanted = count_words(text for text in extract(python, file) if len(text.split()) > 5)
            found = wanted & count_words(text for _, text in rows)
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
        matched, total = map(sum, zip(*counts, strict=True))
        least = min(some / whole for some, whole in counts)
        table.append([suffix, str(len(counts)), f"{total:,}", f"{matched / total:.1%}", f"{least:.1%}"])
    print_table(["format", "files", "words of prose", "stored", "in the worst file"], table)


def length(text: str) -> int:
    """Count the tokens between spaces that have a letter or a digit."""
    return sum(any(map(str.isalnum, word)) for word in text.split())


def wikipedia(python: Path, dumps: list[Path]) -> None:
    """Print how many sentences look damaged, and the words stored beside wikiextractor's."""
    rows = []
    with scratch_store() as folder, db.open_store(folder) as store, tempfile.TemporaryDirectory() as work:
        for dump in dumps:
            with suppress(db.InputError):  # A truncated dump keeps its whole pages.
                ingest.ingest_wikipedia(store, dump, corpus=dump.name)
            sentences = [text for _, text in stored(store, dump.name)]
            suspects = [(found, text) for text in sentences if (found := SUSPECT.search(text))]
            for found, text in suspects:
                print(dump.name[:12], text[max(found.start() - 50, 0) : found.end() + 50], file=sys.stderr)
            (plain := Path(work, "dump.xml")).write_bytes(b"".join(read_blocks(dump)))
            # It writes headings as short lines, and those are not prose.
            theirs = sum(words for words in map(length, extract(python, plain)) if words > 5)
            shares = (
                f"{1000 * len(suspects) / len(sentences):.2f}",
                f"{sum(map(length, sentences)) / theirs:.0%}",
            )
            rows.append([dump.name, f"{len(sentences):,}", *shares])
    print_table(["dump", "sentences", "suspect, in 1,000", "words, to wikiextractor's"], rows)


if __name__ == "__main__":
    parser = new_parser(__doc__, "python")
    parser.add_argument(
        "--documents", nargs="+", help="a workbook's text fields follow it: FILE::FIELD::FIELD"
    )
    parser.add_argument("--dumps", nargs="+", type=Path)
    run_parts(parser, formats, wikipedia)
