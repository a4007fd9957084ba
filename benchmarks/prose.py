"""Check the prose taken from XML dumps: words kept beside wikiextractor, and sentences that look damaged.

Run: python benchmarks/prose.py WIKIEXTRACTOR_PYTHON DUMP...
WIKIEXTRACTOR_PYTHON is the interpreter of an environment that has wikiextractor.
"""

import html
import json
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from setting import print_table, scratch_store

from wordstill import db, ingest
from wordstill.ingest.files.streams import read_blocks

# Wider than what ingest drops, so that it can find something. Every match is printed, to be read.
SUSPECT = re.compile(
    r"[{}|]|\[\[|\]\]|<[a-z/]|''|&#?\w+;|\d ?px\b|\b(?:thumb\||nbsp|colspan)|[a-z]{3}=[a-z\"]"
    r"|\([ ,;:]*\)|\( | \)| [,.;](?: |$)|,,|\"\"|\b(?:File|Image|Category|Datei|Kategorie|Categoria):"
    r"|\s(?:the|an|of|about|approximately|than) [,.;)](?!\d)|\s(?:the|an) (?:of|is|and|was) "
)


def wikiextractor_words(python: str, dump: Path) -> int:
    """Words of its paragraphs. Headings, which it writes as short lines, are not prose."""
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "dump.xml")
        xml = b"".join(read_blocks(dump))
        if b"</siteinfo>" not in xml[:20_000]:  # It cannot start without one.
            header = b'<siteinfo>\n<namespace key="10">Template</namespace>\n</siteinfo>\n'
            xml = header + xml[xml.index(b"<page>") :]
        plain.write_bytes(xml)
        command = [
            python,
            "-m",
            "wikiextractor.WikiExtractor",
            "--json",
            "--no-templates",
            "-q",
            "-o",
            "-",
            str(plain),
        ]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    texts = [html.unescape(json.loads(line)["text"]) for line in output.split("\n") if line.startswith("{")]
    return sum(words for text in texts for line in text.split("\n") if (words := count_words(line)) > 5)


def count_words(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def main(python: str, *dumps: str) -> None:
    rows = []
    with scratch_store() as folder, db.open_store(folder) as store:
        for dump in map(Path, dumps):
            with suppress(db.InputError):  # A truncated dump keeps its whole pages.
                ingest.ingest_wikipedia(store, dump, corpus=dump.name)
            stored = store.connection.execute(
                "SELECT text FROM wordstill.sentences WHERE corpus = %s", [dump.name]
            )
            sentences = [text for (text,) in stored]
            suspects = [(found, text) for text in sentences if (found := SUSPECT.search(text))]
            for found, text in suspects:
                print(dump.name[:12], text[max(found.start() - 50, 0) : found.end() + 50], file=sys.stderr)
            kept = sum(map(count_words, sentences)) / wikiextractor_words(python, dump)
            rows.append(
                [
                    dump.name,
                    f"{len(sentences):,}",
                    f"{1000 * len(suspects) / len(sentences):.2f}",
                    f"{kept:.0%}",
                ]
            )
    print_table(["dump", "sentences", "suspect, in 1,000", "words, to wikiextractor's"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
